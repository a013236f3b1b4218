"""For a context and each word type, the largest dot product with the context of an occurrence.

The dot product with each successive corpus position follows from the last by one multiplication
and one addition, so one exact pass over the corpus serves a batch of 32 contexts.

A pass leaves out the sentences that have none of its words, but nearly all have "the" or a comma.
So the commonest words are matched apart, as a context's skeleton, which many short texts share.
In a sentence that has none of the context's other words, the skeleton's product is the whole.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numba import njit

from phraselab import simd_rows
from phraselab.parallel import in_threads
from phraselab.semantics.sentences.contexts import Context, Skeleton
from phraselab.semantics.sentences.index import SentenceIndex, Text
from phraselab.semantics.vectors import blocks
from phraselab.simd_rows import LANES, add, filled, load, maximum, multiply, prefetch, store

COMMON_WORDS = 10
_CONTEXTS_AT_ONCE = 8192  # bounds the skeletons that wait in memory for another use
_MARK_BITS = 32
_TOKENS_PER_TYPE = 20  # a batch spends as long on a type's results as on this many tokens


class _Batch(NamedTuple):
    """The contexts of one pass, which visits the sentences with any of the words `sought`."""

    contexts: Sequence[Context]
    sought: list[int]
    needed_at: int = 0  # the place of the first context that waits for it
    of_skeletons: bool = False


def matching_order(texts: Sequence[Text]) -> list[int]:
    """An order of the texts in which neighbours share words, and so corpus sentences."""
    words = [sorted({word for word in text.ids if word >= COMMON_WORDS}) for text in texts]
    return sorted(range(len(texts)), key=words.__getitem__)


@dataclass(frozen=True)
class ContextMatcher:
    """Matches contexts with the occurrences of the `types` commonest words of a corpus."""

    index: SentenceIndex
    base: float
    types: int

    def products(self, contexts: Sequence[Context]) -> Iterator[np.ndarray]:
        """Each context's largest product for every type."""
        for block in blocks(len(contexts), _CONTEXTS_AT_ONCE):
            # A few texts, or long ones, share too little: their skeletons are left empty.
            plans = (_plan(contexts[block], common) for common in (0, COMMON_WORDS))
            yield from self._joined(*min(plans, key=lambda plan: self._work(plan[0])))

    def _work(self, batches: list[_Batch]) -> float:
        """Roughly what the batches take, in tokens passed."""
        tokens, sentences = len(self.index.stream), len(self.index.starts) - 1
        hits = np.array([self.index.words.counts[batch.sought].sum() for batch in batches])
        return np.sum(tokens * (1 - np.exp(-hits / sentences)) + _TOKENS_PER_TYPE * self.types)

    def _joined(self, batches: list[_Batch], skeletons: list[Skeleton]) -> Iterator[np.ndarray]:
        """The larger of each context's own products and its skeleton's, kept until its last use."""
        uses = Counter(skeleton for skeleton, _ in skeletons)
        kept: dict[Context, np.ndarray] = {}
        passes = (self._passes(batches[block]) for block in blocks(len(batches), _MARK_BITS))
        for batch, products in zip(batches, chain.from_iterable(passes), strict=True):
            if batch.of_skeletons:
                kept.update(zip(batch.contexts, map(np.copy, products), strict=True))
                continue
            for place, own in enumerate(products, batch.needed_at):
                skeleton, moved = skeletons[place]
                uses[skeleton] -= 1
                shared = kept.get(skeleton, 0) if uses[skeleton] else kept.pop(skeleton, 0)
                yield np.maximum(own, shared * self.base**-moved)

    def _passes(self, batches: list[_Batch]) -> Iterator[np.ndarray]:
        """The products of up to `_MARK_BITS` batches, whose sentences are found in one go."""
        stream, starts = self.index.stream, self.index.starts
        bits, marks = (np.zeros(n, np.uint32) for n in (len(self.index.words), len(starts) - 1))
        for bit, batch in enumerate(batches):
            bits[batch.sought] |= 1 << bit
        parts = blocks(len(marks), 200_000)
        list(in_threads(lambda part: _mark(stream, starts[part.start :], bits, marks[part]), parts))
        return in_threads(
            lambda bit: self._pass(batches[bit].contexts, marks, bit), range(len(batches))
        )

    def _pass(self, contexts: Sequence[Context], marks: np.ndarray, bit: int) -> np.ndarray:
        """[context, type] for one batch, within the sentences whose marks have this bit."""
        index, words = self.index, _words_of(contexts, 0)
        row_of_word = np.zeros(len(index.words), np.uint16)
        row_of_word[words] = np.arange(1, len(words) + 1)
        left, right = simd_rows.zeros(len(words) + 1), simd_rows.zeros(len(words) + 1)
        for lane, context in enumerate(contexts):
            for table, side in zip((left, right), context.weights(self.base), strict=True):
                table[row_of_word[list(side)], lane] = np.divide(list(side.values()), self.base)
        best, scratch = simd_rows.zeros(self.types + 1), simd_rows.zeros(index.longest_sentence)
        weights = row_of_word, left, right, 1 / self.base
        _scan(index.stream, index.starts, marks, bit, *weights, scratch, best)
        products = np.empty((len(contexts), self.types), np.float32)
        for block in blocks(self.types, 256):  # turned within the cache
            products[:, block] = best[block, : len(contexts)].T
        return products


def _plan(contexts: Sequence[Context], common: int) -> tuple[list[_Batch], list[Skeleton]]:
    """The batches in the order of need, and each context's skeleton of the `common` first words."""
    skeletons = [context.skeleton(common) for context in contexts]
    first_use: dict[Context, int] = {}
    for place, (skeleton, _) in enumerate(skeletons):
        if any(skeleton):
            first_use.setdefault(skeleton, place - place % LANES)
    distinct, batches = list(first_use), []
    for block in blocks(len(distinct), LANES):
        some = distinct[block]
        batches.append(_Batch(some, _words_of(some, 0), first_use[some[0]], of_skeletons=True))
    for block in blocks(len(contexts), LANES):
        batches.append(_Batch(contexts[block], _words_of(contexts[block], common), block.start))
    return sorted(batches, key=attrgetter("needed_at")), skeletons


def _words_of(contexts: Sequence[Context], common: int) -> list[int]:
    """The distinct words, without unknown ones and the `common` first."""
    return [word for word in set().union(*chain(*contexts)) if word >= common]


@njit(cache=True, nogil=True)
def _mark(stream: np.ndarray, starts: np.ndarray, bits: np.ndarray, marks: np.ndarray) -> None:
    """Gives each sentence the bits of all its words."""
    for sentence in range(len(marks)):
        mark = np.uint32(0)
        for place in range(starts[sentence], starts[sentence + 1]):
            mark |= bits[stream[np.uint64(place)]]
        marks[sentence] = mark


@njit(cache=True, nogil=True)
def _scan(
    stream: np.ndarray,
    starts: np.ndarray,
    marks: np.ndarray,
    bit: int,
    row_of_word: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    decay: float,
    from_left: np.ndarray,
    best: np.ndarray,
) -> None:
    """Raises `best[word]` to each lane's largest dot product at an occurrence of the word.

    `left[row]` is what a word adds to the dot product at the position just after it, `right[row]`
    at the one just before. Row 0 is for words in no context, the last of `best` for rare words.
    """
    fade, rare = filled(decay), len(best) - 1
    for sentence in range(len(marks)):
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        prefetch(stream, start + 512)
        if not marks[sentence] >> bit & 1:
            continue
        product = filled(0)
        for offset in range(length):
            word = stream[np.uint64(start + offset)]
            prefetch(best, min(word, rare))
            store(from_left, offset, product)
            product = add(multiply(product, fade), load(left, row_of_word[word]))
        product = filled(0)
        for offset in range(length - 1, -1, -1):
            word = stream[np.uint64(start + offset)]
            both_sides = add(product, load(from_left, offset))
            store(best, min(word, rare), maximum(load(best, min(word, rare)), both_sides))
            product = add(multiply(product, fade), load(right, row_of_word[word]))
