"""Adjective-noun phrases that never occur (Vecchi et al., section 3)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phraselab.corpus.adjacency import ever_adjacent
from phraselab.corpus.grammar import Grammar, grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.design.agreement.inflector import Inflector
from phraselab.design.phrase_settings import PhraseSettings, folded
from phraselab.design.word_lists import ListedWord, WordLists, word_lists
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within

__all__ = ["PhraseSettings", "generate_phrases", "word_lists"]


@dataclass(frozen=True)
class Phrase:
    phrase: str  # as it is shown
    adjective: str  # the lemmas
    noun: str
    expected_count: float  # in this corpus, if adjectives took their nouns at random


@dataclass(frozen=True)
class Generated:
    phrases: list[Phrase]
    lists: WordLists
    available: int  # unattested phrases that the sample was drawn from
    vetoed: int  # phrases that only a further corpus holds
    notes: list[str]
    agreement: str  # what the forms were matched by: features, company, or nothing if uninflected
    without_forms: int  # unattested pairs that were left out, since no agreeing forms are known


def generate_phrases(
    store: TokenStore,
    settings: PhraseSettings | None = None,
    veto: Sequence[TokenStore] = (),
    progress: Progress = silent,
) -> Generated:
    """A uniform sample of the pairs of listed words that neither `store` nor `veto` holds.

    If there are fewer than `settings.count`, it is all of them, with a note. Each pair's place in
    the draw depends only on the seed and its two words, so a strike replaces only its own phrases.
    """
    settings = settings or PhraseSettings()
    lists = word_lists(store, settings, within(progress, 0, 0.4))
    adjectives, nouns = usable(lists.adjectives), usable(lists.nouns)
    texts = [word.text.lower() for word in adjectives], [word.text.lower() for word in nouns]
    if not adjectives or not nouns:
        raise InputError("Every adjective or every noun is struck out or sensitive.")

    grammar = grammar_of(store)
    allowed = ~occurring(store, *texts, within(progress, 0.4, 0.7))
    _exclude(allowed, store, *texts, folded(settings.struck))
    banned = folded([*settings.struck, *settings.sensitive])
    inflector = Inflector(store, [w.text for w in adjectives], [w.text for w in nouns], banned)
    known = inflector.known()
    without_forms = int((allowed & ~known).sum())
    allowed &= known
    unattested = int(allowed.sum())
    for other in veto:
        allowed &= ~occurring(other, *texts, within(progress, 0.7, 1), grammar)
    cells = np.flatnonzero(allowed)
    if not len(cells):
        formless = ", has no known forms that agree" * bool(without_forms)
        raise InputError(
            "The corpus is too small or too uniform: every pair of its listed adjectives and "
            f"nouns occurs{formless} or is struck out."
        )
    lots = _lots(*texts, settings.seed).ravel()[cells]
    drawn = np.argpartition(lots, min(settings.count, len(cells)) - 1)[: settings.count]
    rows, columns = np.divmod(cells[drawn[np.argsort(lots[drawn])]], len(nouns))
    phrases = [
        _phrase(inflector, adjectives[row], nouns[column], lists.phrase_tokens)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]
    notes = lists.notes + inflector.notes(without_forms) + _notes(phrases, settings)
    vetoed = unattested - len(cells)
    return Generated(phrases, lists, len(cells), vetoed, notes, inflector.basis, without_forms)


def usable(words: list[ListedWord]) -> list[ListedWord]:
    """The words that are neither sensitive nor struck out."""
    return [word for word in words if not word.sensitive and not word.struck]


def occurring(
    store: TokenStore,
    adjectives: list[str],
    nouns: list[str],
    progress: Progress = silent,
    grammar: Grammar | None = None,
) -> np.ndarray:
    """Whether each lower-case adjective (rows) ever stands beside each noun.

    Outside English either order counts. The `grammar` is the store's own unless another is given.
    """
    grammar = grammar or grammar_of(store)
    seen = np.zeros((len(adjectives), len(nouns)), bool)
    middle = 1 if grammar.english and not grammar.order.after else 0.5
    if not (grammar.english and grammar.order.after):
        seen |= ever_adjacent(store, adjectives, nouns, within(progress, 0, middle))
    if middle < 1:
        seen |= ever_adjacent(store, nouns, adjectives, within(progress, middle, 1)).T
    return seen


def _exclude(
    allowed: np.ndarray,
    store: TokenStore,
    adjectives: list[str],
    nouns: list[str],
    struck: set[str],
) -> None:
    """Rules out struck phrases in any of their forms, and a word paired with itself."""
    rows = {text: row for row, text in enumerate(adjectives)}
    columns = {text: column for column, text in enumerate(nouns)}
    pairs = filter(None, map(grammar_of(store).reader.split, struck))
    for pair in (*pairs, *((text, text) for text in adjectives)):
        if pair[0] in rows and pair[1] in columns:
            allowed[rows[pair[0]], columns[pair[1]]] = False


def _lots(adjectives: list[str], nouns: list[str], seed: int) -> np.ndarray:
    """A random number for each pair: SplitMix64's finaliser over the two words' hashes."""

    def hashes(role: str, words: list[str]) -> np.ndarray:
        digests = (hashlib.sha256(f"{seed} {role} {word}".encode()).digest()[:8] for word in words)
        return np.frombuffer(b"".join(digests), "<u8")

    lots = hashes("adjective", adjectives)[:, None] + hashes("noun", nouns)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        lots ^= lots >> np.uint64(shift)
        lots *= np.uint64(factor)
    return lots


def _phrase(
    inflector: Inflector, adjective: ListedWord, noun: ListedWord, phrase_tokens: int
) -> Phrase:
    expected = adjective.in_phrases * noun.in_phrases / max(phrase_tokens, 1)
    text = inflector.phrase(adjective.text, noun.text)
    return Phrase(text, adjective.text, noun.text, float(f"{expected:.4g}"))


def _notes(phrases: list[Phrase], settings: PhraseSettings) -> list[str]:
    notes = []
    if len(phrases) < settings.count:
        notes.append(
            f"The corpus is too small for {settings.count:,} phrases: "
            f"these {len(phrases):,} are all that its word lists give."
        )
    unlikely = sum(phrase.expected_count < 1 for phrase in phrases) / len(phrases)
    if unlikely > 0.5:
        notes.append(
            f"{unlikely:.0%} of the phrases would be expected less than once in this corpus even "
            "by chance, so their absence says little. Further corpora can veto those they hold."
        )
    return notes
