"""Words that are not rows of a space, counted from the corpus when a phrase needs them.

A tagger that gives each word one tag leaves "written" without an adjective row and "harvest"
without a noun row. Such a word stands for every token with that spelling or lemma, whatever
its tag, and is weighted and projected like a phrase row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tags import Tag
from phraselab.parallel import in_threads
from phraselab.semantics.counting import Occurrences, count_contexts, tally
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import ranks
from phraselab.semantics.weighting import weigh

SAMPLE = 50_000  # a word more frequent than this is counted on an even sample of its occurrences
_FEW_LEMMAS = 6


class _Found(NamedTuple):
    shard: int
    words: np.ndarray
    positions: np.ndarray
    partners: np.ndarray  # the lemma that each occurrence makes a phrase with, or -1
    offsets: np.ndarray  # where that partner stands


class ExtraWords:
    """The occurrences of some words, taken as adjectives or as nouns."""

    def __init__(self, store: TokenStore, texts: Sequence[str], slot: str) -> None:
        self.store, self.slot = store, slot
        self.counts = np.zeros(len(texts), np.int64)
        self.pairings = csr_array((len(texts), len(store.lemmas)), dtype=np.int32)
        self._sample: list[_Found] = []
        if texts:
            self._find(texts)

    def _find(self, texts: Sequence[str]) -> None:
        store, readings = self.store, self.store.readings
        index = {text: number for number, text in enumerate(texts)}
        by_lemma, by_word = (np.full(len(v), -1, np.int32) for v in (store.lemmas, store.words))
        for table, vocabulary in ((by_lemma, store.lemmas), (by_word, store.words)):
            ids = vocabulary.matching(texts)
            table[ids] = [index[text] for text in vocabulary.texts(ids)]

        def matches(forms: np.ndarray, lemmas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Which tokens are which of the words. One token can be two of them."""
            first, second = by_lemma.take(lemmas), by_word.take(store.word_of_form.take(forms))
            one, two = np.flatnonzero(first >= 0), np.flatnonzero((second >= 0) & (second != first))
            return np.r_[one, two], np.r_[first[one], second[two]]

        matched, words = matches(readings.forms, readings.lemmas)
        np.add.at(self.counts, words, readings.counts[matched])
        strides = -(-self.counts // SAMPLE)
        lemma_ids = np.unique(readings.lemmas[matched])

        def search(number: int) -> tuple[_Found, csr_array]:
            shard = store.shard(number)
            positions = self._positions(shard, lemma_ids)
            matched, words = matches(shard.forms[positions], shard.lemmas[positions])
            positions = positions[matched]
            offsets, paired = self._partners(shard, positions)
            lemmas = np.where(paired, shard.lemmas.take(positions + offsets, mode="clip"), -1)
            kept = positions % strides[words] == 0
            sample = _Found(number, words[kept], positions[kept], lemmas[kept], offsets[kept])
            return sample, tally(words[paired], lemmas[paired], self.pairings.shape)

        shards = range(store.shard_count if len(lemma_ids) else 0)
        for sample, pairings in in_threads(search, shards):
            self._sample.append(sample)
            self.pairings = self.pairings + pairings

    def _partners(self, shard: Shard, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each occurrence's partner would stand, and whether one does."""
        grammar = grammar_of(self.store)
        if self.slot == "adjective":
            offsets = grammar.noun_offsets[shard.lemmas[positions]]
            return offsets, grammar.beside(shard, positions, offsets, Tag.NOUN)

        def modified_from(side: int) -> np.ndarray:
            facing = grammar.noun_offsets[shard.lemmas.take(positions + side, mode="clip")] == -side
            return facing & grammar.beside(shard, positions, side, Tag.ADJ)

        usual = 1 if grammar.order.after else -1
        paired = modified_from(usual)
        offsets = np.where(paired, np.int8(usual), np.int8(-usual))
        return offsets, paired | modified_from(-usual) if grammar.order.exceptions else paired

    def _positions(self, shard: Shard, lemma_ids: np.ndarray) -> np.ndarray:
        if len(lemma_ids) <= _FEW_LEMMAS:  # comparing is several times faster than looking up
            return np.concatenate([np.flatnonzero(shard.lemmas == one) for one in lemma_ids])
        return np.flatnonzero((ranks(lemma_ids, len(self.store.lemmas)) >= 0).take(shard.lemmas))

    def word_rows(self, space: Space) -> csr_array:
        """Each word in the full space; empty below the word threshold."""
        enough = self.counts >= space.settings.word_threshold
        rows = [np.where(enough[found.words], found.words, -1) for found in self._sample]
        return self._weighed(space, rows, len(self.counts), phrases=False)

    def phrase_rows(self, space: Space) -> tuple[np.ndarray, np.ndarray, csr_array]:
        """The word, partner row and full vector of each phrase that is frequent enough."""
        width = len(space.words)
        row_of_lemma = ranks(space.lemma_ids, len(self.store.lemmas) + 1)  # -1 stays -1
        keys = [np.empty(0, np.int64)]
        for found in self._sample:
            partners = row_of_lemma[found.partners]
            keys.append(
                np.where(partners >= 0, found.words.astype(np.int64) * width + partners, -1)
            )
        distinct, times = np.unique(np.concatenate(keys), return_counts=True)
        often = distinct[(distinct >= 0) & (times >= (space.settings.phrase_threshold or 1))]
        rows = [np.where(np.isin(own, often), np.searchsorted(often, own), -1) for own in keys[1:]]
        return often // width, often % width, self._weighed(space, rows, len(often), phrases=True)

    def _weighed(
        self, space: Space, rows: list[np.ndarray], count: int, *, phrases: bool
    ) -> csr_array:
        """`rows` says, shard by shard, which row each sampled occurrence counts for, or -1."""

        def occurrences(number: int) -> Occurrences:
            found, row = self._sample[number], rows[number]
            positions = found.positions[row >= 0]
            partners = positions + found.offsets[row >= 0]
            others = partners if phrases else np.full(len(positions), -1)
            return Occurrences(self.store.shard(found.shard), row[row >= 0], positions, others)

        shape = (count, len(space.column_ids))
        numbers = [number for number, row in enumerate(rows) if (row >= 0).any()]
        if not numbers:
            return csr_array(shape, dtype=np.float32)
        columns = ranks(space.column_ids, len(self.store.lemmas))
        return weigh(count_contexts(occurrences, numbers, columns, shape), space.column_totals)[0]
