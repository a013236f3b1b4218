"""Proposals for forced-choice gold, which the researcher approves. No person has judged them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.design.agreement.inflector import Inflector
from phraselab.design.agreement.observed import UsualForms
from phraselab.design.category_mistakes import CLASHES
from phraselab.design.phrase_settings import PhraseSettings, folded
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.design.unattested import occurring
from phraselab.design.word_lists import WordLists, word_lists
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within

MOST_USES_OF_A_WORD = 3
SMALLEST_LIFT = 4  # an acceptable phrase is this many times more frequent than chance
Pair = tuple[str, str]


@dataclass(frozen=True)
class Proposal:
    phrase: str
    label: str  # acceptable or deviant
    frequency: int


@dataclass(frozen=True)
class Proposals:
    proposals: list[Proposal]
    notes: list[str]


def propose_gold(
    store: TokenStore,
    count: int = 30,
    seed: int = 0,
    avoid: Collection[str] = (),
    sensitive: Collection[str] = SENSITIVE_WORDS,
    progress: Progress = silent,
) -> Proposals:
    """Up to `count` acceptable and `count` deviant phrases, with no word or phrase of `avoid`."""
    lists = word_lists(store, PhraseSettings(), within(progress, 0, 0.6))
    random, banned = np.random.default_rng(abs(seed)), folded([*avoid, *sensitive])
    grammar, notes = grammar_of(store), []
    banned_pairs = set(map(grammar.reader.split, banned))
    adjectives, nouns = ([word.text for word in side] for side in (lists.adjectives, lists.nouns))
    inflector = Inflector(store, adjectives, nouns, banned)

    def choose(pairs: Iterable[Pair], written: Callable[[Pair], str]) -> dict[Pair, str]:
        chosen, uses = {}, Counter[str]()
        for pair in pairs:
            if pair[0] == pair[1] or max(uses[word] for word in pair) >= MOST_USES_OF_A_WORD:
                continue
            lemmas, text = tuple(map(str.lower, pair)), written(pair)
            parts = (*lemmas, text.lower(), *text.lower().split())
            if text and lemmas not in banned_pairs and banned.isdisjoint(parts):
                uses.update(pair)
                chosen[pair] = text
            if len(chosen) >= count:
                break
        return chosen

    frequencies = _collocations(lists, random)
    usual = UsualForms(store, list(frequencies))
    acceptable = choose(frequencies, lambda pair: inflector.attested(*pair, usual[pair]))
    if grammar.english:
        absent: Iterable[Pair] = _category_mistakes(store, random, within(progress, 0.6, 1))
    else:
        absent = _misfits(store, lists, random, within(progress, 0.6, 1))
        notes.append("Outside English, deviant phrases rest on counts alone: read them with care.")
    deviant = choose(absent, lambda pair: inflector.phrase(*pair))
    if not acceptable or not deviant:
        raise InputError(
            "The corpus is too small to propose gold from. Upload gold phrases instead."
        )
    if min(len(acceptable), len(deviant)) < count:
        notes.append(
            f"The corpus gives only {len(acceptable)} clearly acceptable and {len(deviant)} "
            f"clearly deviant phrases, not {count} of each."
        )
    proposals = [Proposal(text, "acceptable", frequencies[p]) for p, text in acceptable.items()]
    return Proposals(proposals + [Proposal(text, "deviant", 0) for text in deviant.values()], notes)


def _collocations(lists: WordLists, random: np.random.Generator) -> dict[Pair, int]:
    """Phrases far more frequent than chance, roughly the most frequent first."""
    pairs = lists.pairs.tocoo()
    adjectives = np.array([word.in_phrases for word in lists.adjectives])[pairs.row]
    nouns = np.array([word.in_phrases for word in lists.nouns])[pairs.col]
    lift = pairs.data * lists.phrase_tokens / (adjectives * nouns)
    kept = np.flatnonzero((lift >= SMALLEST_LIFT) & (pairs.data >= 2))
    order = kept[np.argsort(-pairs.data[kept] * random.uniform(0.4, 1, len(kept)))]
    return {
        (lists.adjectives[row].text, lists.nouns[column].text): int(frequency)
        for row, column, frequency in zip(
            pairs.row[order], pairs.col[order], pairs.data[order], strict=True
        )
    }


def _category_mistakes(
    store: TokenStore, random: np.random.Generator, progress: Progress
) -> list[Pair]:
    """Absent pairs of the corpus's words whose kinds clash, such as `parliamentary potato`."""
    adjectives, nouns = (
        [word for word, at in zip(words, store.lemmas.ids(words), strict=True) if at >= 0]
        for words in (sorted({w for clash in CLASHES for w in clash[side]}) for side in (0, 1))
    )
    clashing = np.zeros((len(adjectives), len(nouns)), bool)
    for modifiers, heads in CLASHES:
        clashing[np.ix_(np.isin(adjectives, modifiers), np.isin(nouns, heads))] = True
    if not clashing.any():
        return []
    cells = np.argwhere(clashing & ~occurring(store, adjectives, nouns, progress))
    return [(adjectives[row], nouns[column]) for row, column in random.permutation(cells)]


def _misfits(
    store: TokenStore, lists: WordLists, random: np.random.Generator, progress: Progress
) -> Iterator[Pair]:
    """Absent pairs whose noun is least like the nouns that a choosy adjective does modify."""
    counts = lists.pairs[:300][:, :1000].toarray()
    adjectives = [word.text for word in lists.adjectives[: len(counts)]]
    nouns = [word.text for word in lists.nouns[: counts.shape[1]]]
    chance = np.outer(counts.sum(1), counts.sum(0)) / max(counts.sum(), 1)
    association = np.log(np.maximum(counts / np.maximum(chance, 1e-9), 1))
    profiles = association / np.maximum(np.linalg.norm(association, axis=0), 1e-9)
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    fit = (shares @ profiles.T @ profiles) / np.maximum(profiles.T @ profiles.mean(1), 1e-9)
    # Ranks, so that a poor fit, choosy words and a telling absence can be added up.
    badness = rankdata(-fit).reshape(fit.shape) / fit.size
    badness += 0.5 * rankdata((shares * association).sum(1))[:, None] / len(adjectives)
    badness += (
        0.5 * rankdata((association * counts).sum(0) / np.maximum(counts.sum(0), 1)) / len(nouns)
    )
    badness += 0.2 * rankdata(chance).reshape(fit.shape) / fit.size
    # A word that lives in one fixed expression (prime minister) only seems choosy.
    badness -= shares.max(1, keepdims=True) > 0.25
    badness -= counts.max(0) > 0.25 * counts.sum(0)
    badness += random.uniform(0, 0.1, fit.shape)
    lower = [word.lower() for word in adjectives], [word.lower() for word in nouns]
    cells = np.argwhere(absent := ~occurring(store, *lower, progress))
    for row, column in cells[np.argsort(-badness[absent])]:
        yield adjectives[row], nouns[column]
