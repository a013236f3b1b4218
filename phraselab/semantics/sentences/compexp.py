"""COMPEXP: the cosine between sums of expectation vectors (Washtell).

The context of a word position weighs each other token of its sentence by base ** -distance, left
and right apart. A word type's fit to the position is the largest squared dot product of that
context with the context of any of its occurrences. Fits are scaled to sum to 1 and divided by
the type's share of the corpus, which gives the position's expectation vector.

The dot product with each successive corpus position follows from the last by one multiplication
and one addition, so a single exact pass over the corpus serves 32 word positions at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from phraselab import simd_rows
from phraselab.errors import InputError
from phraselab.parallel import in_threads
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.index import UNKNOWN, SentenceIndex, Text
from phraselab.semantics.sentences.measure import VectorMeasure
from phraselab.simd_rows import LANES, add, load, maximum, multiply, prefetch, store

# Dividing by a bare count would let the rarest words decide everything. So words below a minimum
# count are never expected, and every count is raised by a constant. Both suit a full corpus, and
# shrink with the square root of a smaller one's size.
MIN_COUNT, SMOOTHING, FULL_CORPUS = 10, 300, 50_000_000
FURTHEST = 100  # tokens; a weight of 2 ** -100 is far below rounding error
MOST_EXPECTED = 120_000  # types; on a huge corpus this raises the minimum count


class Context(NamedTuple):
    """The word ids on each side of a position, nearest first."""

    left: tuple[int, ...]
    right: tuple[int, ...]

    def weights(self, base: float) -> tuple[dict[int, float], dict[int, float]]:
        sides: tuple[dict[int, float], dict[int, float]] = ({}, {})
        for words, weight in zip(self, sides, strict=True):
            for distance, word in enumerate(words, 1):
                if word != UNKNOWN:
                    weight[word] = weight.get(word, 0) + base**-distance
        return sides


def contexts_of(text: Text) -> list[Context]:
    """The context of each word of a text. A lone word gets the positions on either side."""
    ids = tuple(text.ids)
    if len(ids) == 1:
        return [Context((), ids), Context(ids, ())]
    return [
        Context(ids[max(place - FURTHEST, 0) : place][::-1], ids[place + 1 : place + 1 + FURTHEST])
        for place in text.word_places
    ]


@dataclass(frozen=True)
class CompExp(VectorMeasure):
    index: SentenceIndex
    base: float = 2.0
    min_count: int | None = None  # None suits these two to the corpus; 1 and 0 are the paper's
    smoothing: float | None = None

    name = "compexp"
    effort = 18

    def __post_init__(self) -> None:
        if not self.base > 1:
            raise InputError("The base must be above 1, so that nearer words weigh more.")

    @property
    def settings(self) -> dict[str, float]:
        scale = min(len(self.index.stream) / FULL_CORPUS, 1) ** 0.5
        beyond = self.index.words.counts[MOST_EXPECTED:][:1].sum()
        return {
            "base": self.base,
            "min_count": self.min_count or max(round(MIN_COUNT * scale), int(beyond) + 1),
            "smoothing": round(SMOOTHING * scale) if self.smoothing is None else self.smoothing,
        }

    @cached_property
    def shares(self) -> np.ndarray:
        """The corpus share of each word that can be expected. These are word ids 0, 1, 2..."""
        counts = self.index.words.counts
        smoothed = counts[counts >= self.settings["min_count"]] + self.settings["smoothing"]
        return (smoothed / len(self.index.stream)).astype(np.float32)

    def fits(self, contexts: Sequence[Context]) -> np.ndarray:
        """[context, word]: the largest squared dot product, for up to LANES contexts."""
        weights = [context.weights(self.base) for context in contexts]
        words = list({word for sides in weights for side in sides for word in side})
        row_of_word = np.zeros(len(self.index.words), np.uint16)
        row_of_word[words] = np.arange(1, len(words) + 1)
        left, right, decay = (
            simd_rows.zeros(len(words) + 1),
            simd_rows.zeros(len(words) + 1),
            simd_rows.zeros(1),
        )
        decay += 1 / self.base
        for lane, sides in enumerate(weights):
            for table, side in zip((left, right), sides, strict=True):
                table[row_of_word[list(side)], lane] = np.divide(list(side.values()), self.base)
        best = simd_rows.zeros(len(self.shares) + 1)
        scratch = simd_rows.zeros(self.index.longest_sentence)
        _scan(self.index.stream, self.index.starts, row_of_word, left, right, decay, scratch, best)
        return np.square(best[:-1, : len(contexts)].T, order="C")

    def probabilities(self, contexts: Sequence[Context]) -> Iterator[np.ndarray]:
        """Each context's fits, scaled to sum to 1; all zero if nothing in the corpus is like it."""

        def of_batch(start: int) -> np.ndarray:
            fits = self.fits(contexts[start : start + LANES])
            totals = fits.sum(axis=1, keepdims=True)
            return np.divide(fits, np.where(totals > 0, totals, 1), out=fits)

        for batch in in_threads(of_batch, range(0, len(contexts), LANES)):
            yield from batch

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        texts_with: dict[Context, list[int]] = {}
        for row, text in enumerate(self.index.encode(texts)):
            for context in contexts_of(text):
                texts_with.setdefault(context, []).append(row)
        contexts = list(texts_with)
        sums = np.zeros((len(texts), len(self.shares)), np.float32)
        for done, probabilities in enumerate(self.probabilities(contexts)):
            progress(done / len(contexts), "Finding expected words")
            for row in texts_with[contexts[done]]:
                sums[row] += probabilities
        return np.divide(sums, self.shares, out=sums)


@njit(cache=True, nogil=True)
def _scan(
    stream: np.ndarray,
    starts: np.ndarray,
    row_of_word: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    decay: np.ndarray,
    from_left: np.ndarray,
    best: np.ndarray,
) -> None:
    """Raises `best[word]` to each lane's largest dot product at an occurrence of the word.

    `left[row]` is what a word adds to the dot product at the position just after it, `right[row]`
    at the one just before. Row 0 is for words in no context, the last of `best` for rare words.
    """
    fade, nothing, rare = load(decay, 0), load(left, 0), len(best) - 1
    for sentence in range(len(starts) - 1):
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        product = nothing
        for offset in range(length):
            word = stream[np.uint64(start + offset)]
            prefetch(best, min(word, rare))
            store(from_left, offset, product)
            product = add(multiply(product, fade), load(left, row_of_word[word]))
        product = nothing
        for offset in range(length - 1, -1, -1):
            word = stream[np.uint64(start + offset)]
            both_sides = add(product, load(from_left, offset))
            store(best, min(word, rare), maximum(load(best, min(word, rare)), both_sides))
            product = add(multiply(product, fade), load(right, row_of_word[word]))
