"""The adjectives and nouns that phrases are made from: the most frequent, less mis-tagged junk."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from phraselab.corpus.english.lexicon import english_lexicon
from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import matches
from phraselab.design.phrase_settings import PhraseSettings, folded
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError
from phraselab.progress import Progress, silent

# Tagged as adjectives or nouns, but they count, point or belong to a fixed expression.
FUNCTION_LIKE = """
    other such many much more most less least few several same own first second third fourth fifth
    sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth
    seventeenth eighteenth nineteenth twentieth last next only very enough various numerous
    certain former latter further following respective due able unable past half whole non anti
    pre one lot today tonight tomorrow yesterday sake behalf spite addition order instance midst
    hundred thousand million billion trillion dozen percent cent sir madam thou thee
"""
SMALLEST_SHARE_OF_USES = 0.5  # with this part of speech, rather than another
SMALLEST_SHARE_IN_PHRASES = {Tag.ADJ: 0.15, Tag.NOUN: 0.02}  # "asleep" modifies no noun
SMALLEST_SHARE_UNINFLECTED = 0.15  # nobody says "outskirt"


@dataclass(frozen=True)
class ListedWord:
    text: str
    frequency: int
    in_phrases: int  # times in an adjective-noun phrase
    sensitive: bool
    struck: bool


@dataclass(frozen=True)
class WordLists:
    adjectives: list[ListedWord]
    nouns: list[ListedWord]
    pairs: sparse.csr_array  # how often each adjective is tagged as modifying each noun
    phrase_tokens: int  # all such phrases in the corpus
    notes: list[str]


def word_lists(
    store: TokenStore, settings: PhraseSettings | None = None, progress: Progress = silent
) -> WordLists:
    """Sensitive and struck words keep their place, marked, so that striking moves nothing else."""
    settings = settings or PhraseSettings()
    fewest = int(np.clip(store.tokens // 50_000, 2, 10))
    pairs = _tagged_pairs(store, progress)
    usage = _Usage(store, fewest)
    sensitive, struck = folded(settings.sensitive), folded(settings.struck)
    lists, ids, notes = [], [], []
    for name, tag, axis in (("adjectives", Tag.ADJ, 1), ("nouns", Tag.NOUN, 0)):
        wanted, in_phrases = getattr(settings, name), pairs.sum(axis)
        chosen = usage.clean(tag, in_phrases)[:wanted]
        if not len(chosen):
            raise InputError(
                f"The corpus is too small to make phrases from: in {store.tokens:,} tokens it has "
                f"no usable {name} that occur {fewest} times or more."
            )
        if len(chosen) < wanted:
            notes.append(
                f"The corpus has only {len(chosen):,} usable {name} that occur {fewest} times or "
                f"more, so the list is scaled down from {wanted:,}."
            )
        ids.append(chosen)
        all_capitalised = not usage.english and usage.capitalised[chosen].mean() > 0.8
        lists.append(
            [
                ListedWord(
                    text.capitalize() if all_capitalised or usage.capitalised[at] else text,
                    int(store.lemmas.counts[at]),
                    int(in_phrases[at]),
                    text in sensitive,
                    text in struck,
                )
                for at, text in zip(chosen, store.lemmas.texts(chosen), strict=True)
            ]
        )
    if not usage.english:
        notes.append("The built-in list of sensitive words is English: add this language's own.")
    return WordLists(lists[0], lists[1], pairs[ids[0]][:, ids[1]], int(pairs.sum()), notes)


def _tagged_pairs(store: TokenStore, progress: Progress) -> sparse.csr_array:
    """Counts of adjacent adjectives (rows) and nouns (columns), by lemma id."""
    shape = (len(store.lemmas), len(store.lemmas))
    counts = sparse.csr_array(shape, dtype=np.int64)
    for done, shard in enumerate(store.shards()):
        progress(done / store.shard_count, "Listing adjectives and nouns")
        rows, columns = (shard.lemmas[at] for at in grammar_of(store).phrases_in(shard))
        counts += sparse.csr_array((np.ones(len(rows), np.int64), (rows, columns)), shape=shape)
    return counts


class _Usage:
    """How the corpus uses each lemma that is frequent enough."""

    def __init__(self, store: TokenStore, fewest: int) -> None:
        self.lemmas, self.fewest, self.english = store.lemmas, fewest, grammar_of(store).english
        readings, counts = store.readings, store.lemmas.counts
        frequent = np.flatnonzero(counts[readings.lemmas] >= fewest)
        lemma_ids, tokens = readings.lemmas[frequent], readings.counts[frequent]
        forms = store.forms.strings.take(readings.forms[frequent])
        word_ids = store.word_of_form[readings.forms[frequent]]
        words = store.words.strings.take(word_ids)

        def share(flags: np.ndarray) -> np.ndarray:
            return np.bincount(lemma_ids, tokens * flags, len(counts)) / counts

        self.capitalised = share(matches(forms, r"^\p{Lu}")) > 0.7
        self.uninflected = share(np.asarray(pc.equal(words, self.lemmas.strings.take(lemma_ids))))
        # Rival uses are those of the lemma's own spelling; as a name (Mr Green) they count half.
        weights = np.where(self.lemmas.tags[lemma_ids] == Tag.PROPN, 0.5, 1) * tokens
        uses = np.append(np.bincount(word_ids, weights, len(store.words)), 0)
        own = np.flatnonzero(counts >= fewest)
        self.of_uses = np.zeros(len(counts))
        spelled = uses[store.words.ids(self.lemmas.texts(own))]
        self.of_uses[own] = counts[own] / (
            counts[own] * (1 - self.uninflected[own]) + spelled + 1e-9
        )

    def clean(self, tag: Tag, in_phrases: np.ndarray) -> np.ndarray:
        ids = self.lemmas.with_tag(tag)
        ids = ids[self.lemmas.counts[ids] >= self.fewest]
        ids = ids[matches(self.lemmas.strings.take(ids), r"^[\pL\pM]+$")]
        counts, texts = self.lemmas.counts[ids], self.lemmas.texts(ids)
        keep = self.of_uses[ids] >= SMALLEST_SHARE_OF_USES
        keep &= in_phrases[ids] >= np.floor(SMALLEST_SHARE_IN_PHRASES[tag] * counts)
        if self.capitalised[ids].sum() < 0.5 * len(ids):  # unlike German, which capitalises nouns
            keep &= ~self.capitalised[ids] | np.isin(texts, SENSITIVE_WORDS)
        if self.english:
            keep &= np.array([len(text) > 2 for text in texts], bool)
            keep &= ~np.isin(texts, FUNCTION_LIKE.split())
            keep &= self.uninflected[ids] >= SMALLEST_SHARE_UNINFLECTED
            keep &= english_lexicon().can_be(texts, tag) | np.isin(texts, SENSITIVE_WORDS)
        return ids[keep]
