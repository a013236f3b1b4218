"""COMPEXP: the cosine between sums of expectation vectors (Washtell).

The context of a word position weighs each other token of its sentence by base ** -distance, left
and right apart. A word type's fit to the position is the largest squared dot product of that
context with the context of any of its occurrences. Fits are scaled to sum to 1 and divided by
the type's share of the corpus, which gives the position's expectation vector.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.contexts import Context, contexts_of
from phraselab.semantics.sentences.index import SentenceIndex
from phraselab.semantics.sentences.matching import ContextMatcher, matching_order
from phraselab.semantics.sentences.measure import VectorMeasure

# Dividing by a bare count would let the rarest words decide everything. So words below a minimum
# count are never expected, and every count is raised by a constant. Both suit a full corpus, and
# shrink with the square root of a smaller one's size.
MIN_COUNT, SMOOTHING, FULL_CORPUS = 10, 300, 50_000_000
MOST_EXPECTED = 120_000  # types; on a huge corpus this raises the minimum count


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

    def fits(self, contexts: Sequence[Context]) -> Iterator[np.ndarray]:
        """For each context, every word's largest squared dot product."""
        matcher = ContextMatcher(self.index, self.base, len(self.shares))
        return map(np.square, matcher.products(contexts))

    def probabilities(self, contexts: Sequence[Context]) -> Iterator[np.ndarray]:
        """Each context's fits, scaled to sum to 1; all zero if nothing in the corpus is like it."""
        return (fits / (fits.sum() or 1) for fits in self.fits(contexts))

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        texts_with: dict[Context, list[int]] = {}
        encoded = self.index.encode(texts)
        for row in matching_order(encoded):
            for context in contexts_of(encoded[row]):
                texts_with.setdefault(context, []).append(row)
        contexts = list(texts_with)
        sums = np.zeros((len(texts), len(self.shares)), np.float32)
        for done, probabilities in enumerate(self.probabilities(contexts)):
            progress(done / len(contexts), "Finding expected words")
            for row in texts_with[contexts[done]]:
                sums[row] += probabilities
        return np.divide(sums, self.shares, out=sums)
