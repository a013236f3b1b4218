"""VECTORBAG: the cosine between sums of word vectors whose components are co-dispersion.

The co-dispersion of a word with a context word is the distance to the nearest such context word
that chance would give, over the distance observed, both as harmonic means. A component is its
logarithm, where that is positive. The formula is a reconstruction: the paper only names it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from phraselab.parallel import in_threads
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.index import UNKNOWN, SentenceIndex
from phraselab.semantics.sentences.measure import VectorMeasure


@dataclass(frozen=True)
class VectorBag(VectorMeasure):
    index: SentenceIndex
    contexts: int = 5000  # the most frequent words, which are the vectors' components
    reach: int = 3  # a context word further away than this counts as at its chance distance

    name = "vectorbag"

    @property
    def settings(self) -> dict[str, int]:
        return {"contexts": min(self.contexts, len(self.index.words)), "reach": self.reach}

    @cached_property
    def _chance(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean of 1 / distance in shuffled text, and the part of it from within reach."""
        share = self.index.words.counts[: self.contexts, None] / (len(self.index.stream) + 1)
        missed = (1 - share) ** 2  # that neither word at a given distance is the context word
        distance = np.arange(1, self.reach + 1)
        near = (missed ** (distance - 1) * (1 - missed) / distance).sum(axis=1)
        return (-(1 - missed) / missed * np.log1p(-missed))[:, 0], near

    def word_vector(self, word: int) -> np.ndarray:
        chance, near = self._chance
        places = self.index.occurrences(word)
        seen = _closeness(self.index.stream, places, len(chance), self.reach)
        excess = np.maximum(seen - len(places) * near, 0) / len(places)
        return np.log1p(excess / chance).astype(np.float32)

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        texts_with: dict[int, list[int]] = {}
        for row, text in enumerate(self.index.encode(texts)):
            for place in text.word_places:
                texts_with.setdefault(text.ids[place], []).append(row)
        texts_with.pop(UNKNOWN, None)
        sums = np.zeros((len(texts), len(self._chance[0])), np.float32)
        words = sorted(texts_with)  # a fixed order of addition, whatever the order of the words
        for done, vector in enumerate(in_threads(self.word_vector, words)):
            progress(done / len(words), "Measuring co-dispersion")
            for row in texts_with[words[done]]:
                sums[row] += vector
        return sums


@njit(cache=True, nogil=True)
def _closeness(stream: np.ndarray, places: np.ndarray, contexts: int, reach: int) -> np.ndarray:
    """For each context word, 1 / distance to its nearest occurrence, summed over `places`."""
    total = np.zeros(contexts + 1)  # the last cell takes every other word, sparing a branch
    counted_for = np.full(contexts + 1, -1)
    for place in places:
        for distance in range(1, reach + 1):
            closeness = 1 / distance
            for neighbour in (place - distance, place + distance):
                if 0 <= neighbour < len(stream):
                    word = min(stream[neighbour], contexts)
                    total[word] += closeness * (counted_for[word] != place)
                    counted_for[word] = place
    return total[:contexts]
