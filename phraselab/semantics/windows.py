"""Counts of the words near each word. Time and memory are bounded, however large the corpus."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import CONTENT_TAGS, Tag
from phraselab.progress import Progress

ROWS = 30_000
MINIMUM_COUNT = 3
OCCURRENCES = 5000  # of a commoner word, about this many are sampled
TOKENS = 150_000_000  # of a larger corpus, evenly spaced shards are read
CONTEXTS = 15_000
TOPIC_WORDS = 3  # content words on each side
# How much each kind of context counts. The first two keep left and right apart.
WINDOWS = {"next": 1.0, "next but one": 0.6, "topic": 0.7}
_UNPROFILED = (Tag.PROPN, Tag.NUM, Tag.PUNCT)
# The modifiers and the nouns in a text, by where a noun stands.
_SIDES = {1: (slice(None, -1), slice(1, None)), -1: (slice(1, None), slice(None, -1))}


@dataclass
class WindowCounts:
    """A row is a noun in any inflection, or another word as it is spelt, most frequent first.

    Outside English, an adjective's inflections share a row too.
    """

    row_of_word: np.ndarray
    frequency: np.ndarray
    stimulus_rows: np.ndarray  # those mostly used as adjectives or nouns
    windows: dict[str, sparse.csr_array]
    phrases: sparse.csr_array  # modifier by noun


class _Rows:
    def __init__(self, store: TokenStore) -> None:
        self.tags, readings = store.lemmas.tags, store.readings
        grammar = grammar_of(store)
        inflecting = (Tag.NOUN,) if grammar.english else (Tag.NOUN, Tag.ADJ)
        lemma_ids = store.lemmas.with_tag(*inflecting)[: 4 * ROWS]
        self.singular = np.full(len(self.tags), -1, np.int32)
        self.singular[lemma_ids] = grammar.spelt(lemma_ids)
        self.profiled = ~np.isin(self.tags, _UNPROFILED)

        kept = np.flatnonzero(self.profiled[readings.lemmas])
        kept = kept[np.argsort(readings.counts[kept], kind="stable")]
        words, lemmas = store.word_of_form[readings.forms[kept]], readings.lemmas[kept]
        heads, counts = self._heads(words, lemmas), readings.counts[kept]
        totals = np.bincount(heads, counts, len(store.words))
        ranked = np.argsort(-totals, kind="stable")[:ROWS]
        ranked = ranked[totals[ranked] >= MINIMUM_COUNT]
        self.frequency = totals[ranked]
        self.row_of_head = np.full(len(store.words), -1, np.int32)
        self.row_of_head[ranked] = np.arange(len(ranked))
        self.row_of_word = self.row_of_head.copy()
        self.row_of_word[words] = self.row_of_head[heads]  # the commonest reading comes last
        as_stimulus = counts * np.isin(self.tags[lemmas], (Tag.ADJ, Tag.NOUN))
        stimulus_totals = np.bincount(heads, as_stimulus, len(store.words))[ranked]
        self.stimulus_rows = np.flatnonzero(stimulus_totals > self.frequency / 3)

    def _heads(self, words: np.ndarray, lemmas: np.ndarray) -> np.ndarray:
        singular = self.singular[lemmas]
        return np.where(singular >= 0, singular, words)

    def of_tokens(self, words: np.ndarray, lemmas: np.ndarray) -> np.ndarray:
        return np.where(self.profiled[lemmas], self.row_of_head[self._heads(words, lemmas)], -1)


def count_windows(store: TokenStore, progress: Progress) -> WindowCounts:
    """Count the words that occur near each word, in a sample if the corpus is large."""
    vocabulary, random = _Rows(store), np.random.default_rng(0)
    count, contexts = len(vocabulary.frequency), min(CONTEXTS, len(store.lemmas))
    step = -(-store.tokens // TOKENS)
    chance = np.append(OCCURRENCES * step / vocabulary.frequency, 0).astype(np.float32)
    topical = np.isin(vocabulary.tags, (*CONTENT_TAGS, Tag.PROPN))
    topical[contexts:] = False
    is_noun, offsets = vocabulary.tags == Tag.NOUN, grammar_of(store).noun_offsets
    sides = {offset: _SIDES[offset] for offset in _SIDES if (offsets == offset).any()}
    modifiers = np.isin(vocabulary.tags, (Tag.ADJ, Tag.NOUN, Tag.VERB))
    modifies = {offset: modifiers & (offsets == offset) for offset in sides}
    cells: dict[str, list[np.ndarray]] = {name: [] for name in (*WINDOWS, "phrases")}
    for index in range(0, store.shard_count, step):
        progress(index / store.shard_count, "Reading each word's neighbours")
        shard = store.shard(index)
        lemmas = shard.lemmas
        rows = vocabulary.of_tokens(store.word_of_form[shard.forms], lemmas)
        sampled = np.flatnonzero(random.random(len(rows), np.float32) < chance[rows])
        first_cells = rows[sampled] * (2 * contexts)
        for name, side, neighbours in _neighbours(lemmas, sampled, topical):
            cells[name].append((first_cells + side * contexts + neighbours)[neighbours < contexts])
        for offset, (modifier, noun) in sides.items():
            paired = modifies[offset][lemmas[modifier]] & is_noun[lemmas[noun]]
            paired &= (rows[modifier] >= 0) & (rows[noun] >= 0)
            cells["phrases"].append(rows[modifier][paired] * count + rows[noun][paired])
    return WindowCounts(
        vocabulary.row_of_word,
        vocabulary.frequency,
        vocabulary.stimulus_rows,
        {name: _tally(cells.pop(name), count, 2 * contexts) for name in WINDOWS},
        _tally(cells["phrases"], count, count),
    )


def _neighbours(
    lemmas: np.ndarray, places: np.ndarray, topical: np.ndarray
) -> Iterator[tuple[str, int, np.ndarray]]:
    """(window, which half of its columns, the lemma there for each place)"""
    for name, distance in (("next", 1), ("next but one", 2)):
        yield name, 0, lemmas.take(places - distance, mode="clip")
        yield name, 1, lemmas.take(places + distance, mode="clip")
    is_topical = topical[lemmas]
    if len(content := lemmas[is_topical]):
        after = np.cumsum(is_topical, dtype=np.int32)[places]
        before = after - is_topical[places] - 1
        for distance in range(TOPIC_WORDS):
            yield "topic", 0, content.take(before - distance, mode="clip")
            yield "topic", 0, content.take(after + distance, mode="clip")


def _tally(parts: list[np.ndarray], rows: int, columns: int) -> sparse.csr_array:
    """From flat cell numbers, which fit in 32 bits given ROWS and CONTEXTS."""
    cells, counts = np.unique(np.concatenate([np.empty(0, np.int32), *parts]), return_counts=True)
    starts = np.searchsorted(cells, np.arange(rows + 1, dtype=np.int32) * columns).astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), cells % columns, starts), (rows, columns))
