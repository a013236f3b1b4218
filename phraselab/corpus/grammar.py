"""Where a corpus's adjectives stand, learnt from the corpus, and the phrases that they make."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from phraselab.corpus.phrase_reader import Entries, PhraseReader, WordOrder
from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import look_up

SAMPLE_TOKENS = 30_000_000  # of a larger corpus, evenly spaced shards show the grammar
MOST_READINGS = 100_000  # the commonest, of adjectives and of nouns


class Grammar:
    """The word order of one stored corpus. `grammar_of` keeps it with the store."""

    def __init__(self, store: TokenStore) -> None:
        self.store = store

    @cached_property
    def english(self) -> bool:
        """Whether "the", "and" and "of" are as common in the corpus as in English."""
        words = self.store.words
        found = words.matching(["the", "and", "of"])
        return bool(words.counts[found].sum() > 0.015 * self.store.tokens)

    @cached_property
    def order(self) -> WordOrder:
        """Learnt, unless the corpus is English or was read with `adjective_after_noun`."""
        forced = self.store.settings["adjective_after_noun"]
        return WordOrder(forced) if forced or self.english else self._learn_order()

    @cached_property
    def noun_offsets(self) -> np.ndarray:
        """For each lemma taken as an adjective, where its noun stands: 1 or -1."""
        offsets = np.full(len(self.store.lemmas), -1 if self.order.after else 1, np.int8)
        offsets[self.store.lemmas.matching(self.order.exceptions)] *= -1
        return offsets

    @cached_property
    def reader(self) -> PhraseReader:
        """English phrases are read as they are written; others through the corpus's lemmas."""
        if self.english:
            return PhraseReader(self.order)
        return PhraseReader(self.order, self._entries(Tag.ADJ), self._entries(Tag.NOUN))

    def sample(self) -> range:
        """The shards from which the grammar is learnt."""
        return range(0, self.store.shard_count, -(-self.store.tokens // SAMPLE_TOKENS))

    def beside(
        self, shard: Shard, positions: np.ndarray, offsets: np.ndarray | int, tag: Tag
    ) -> np.ndarray:
        """Which `positions` have a word tagged `tag` at their offset, in the same sentence."""
        begins = np.zeros(len(shard.lemmas) + 1, bool)
        begins[shard.starts] = True
        neighbours = shard.lemmas.take(positions + offsets, mode="clip")
        return (self.store.lemmas.tags.take(neighbours) == tag.value) & ~begins[
            positions + (offsets > 0)
        ]

    def phrases_in(
        self, shard: Shard, adjectives: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the adjectives that have a noun on their usual side, and the nouns'.

        `adjectives` are the positions to consider; by default those of all adjectives.
        """
        adjectives = self._adjectives_in(shard) if adjectives is None else adjectives
        offsets = self.noun_offsets[shard.lemmas[adjectives]]
        paired = np.flatnonzero(self.beside(shard, adjectives, offsets, Tag.NOUN))
        return adjectives[paired], adjectives[paired] + offsets[paired]

    def spelt(self, lemma_ids: np.ndarray) -> np.ndarray:
        """The word that is spelt as each lemma, or -1. Outside English, else its commonest form."""
        store, readings = self.store, self.store.readings
        words = store.words.ids(store.lemmas.texts(lemma_ids))
        if not self.english and len(missing := np.flatnonzero(words < 0)):
            found = np.flatnonzero(np.isin(readings.lemmas, lemma_ids[missing]))
            found = found[np.argsort(readings.counts[found], kind="stable")]
            commonest = np.zeros(len(store.lemmas), np.int32)
            commonest[readings.lemmas[found]] = store.word_of_form[readings.forms[found]]
            words[missing] = commonest[lemma_ids[missing]]
        return words

    def _adjectives_in(self, shard: Shard) -> np.ndarray:
        return np.flatnonzero(look_up(self.store.lemmas.tags, shard.lemmas) == Tag.ADJ.value)

    def _sides(self) -> Iterator[tuple[int, np.ndarray, int]]:
        """(1 if after a noun, the lemmas of the adjectives there, how many are inflected)"""
        store = self.store
        for shard in map(store.shard, self.sample()):
            at = self._adjectives_in(shard)
            before, after = (self.beside(shard, at, offset, Tag.NOUN) for offset in (1, -1))
            for side, found in enumerate((at[before & ~after], at[after & ~before])):
                words = store.words.strings.take(store.word_of_form[shard.forms[found]])
                differing = pc.not_equal(words, store.lemmas.strings.take(shard.lemmas[found]))
                yield side, shard.lemmas[found], differing.true_count

    def _learn_order(self) -> WordOrder:
        counts, inflected = np.zeros((2, len(self.store.lemmas)), np.int64), np.zeros(2)
        for side, lemmas, differing in self._sides():
            counts[side] += np.bincount(lemmas, minlength=counts.shape[1])
            inflected[side] += differing
        # A side on which adjectives stay uninflected holds predicates: "weil das Essen gut ist".
        shares = inflected / np.maximum(counts.sum(axis=1), 1)
        if shares.max() > 0.1:
            counts[shares < shares.max() / 4] = 0
        after = bool((counts[1] > counts[0]).sum() > (counts[0] > counts[1]).sum())
        usual, other = counts[::-1] if after else counts
        exceptions = np.flatnonzero((other > usual) & (other >= 2))
        return WordOrder(after, frozenset(self.store.lemmas.texts(exceptions)))

    def _entries(self, tag: Tag) -> Entries:
        store, readings = self.store, self.store.readings
        found = np.flatnonzero(store.lemmas.tags[readings.lemmas] == tag)
        found = found[np.argsort(readings.counts[found], kind="stable")][-MOST_READINGS:]
        words = store.words.texts(store.word_of_form[readings.forms[found]])
        lemmas = store.lemmas.texts(readings.lemmas[found])
        entries = list(zip(lemmas, readings.counts[found].tolist(), strict=True))
        # Later entries win: a word's commonest reading, and any reading over a bare lemma.
        return dict(zip([*lemmas, *words], entries * 2, strict=True))


def grammar_of(store: TokenStore) -> Grammar:
    """The store's grammar, worked out once for as long as the store is open."""
    return store.derived.setdefault(Grammar, Grammar(store))
