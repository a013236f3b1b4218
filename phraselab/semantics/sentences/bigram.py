"""BIGRAM: the Jaccard coefficient of two texts' sets of character bigrams."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from phraselab.corpus.tokenizer import normalise
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.measure import Measure


def bigrams(text: str) -> set[str]:
    """A text's pairs of adjacent characters, in lower case, with spaces and punctuation.

    A lone character stands for itself.
    """
    text = " ".join(normalise(text).lower().split())
    return {text[start : start + 2] for start in range(len(text) - 1)} or set(text)


class Bigram(Measure):
    name = "bigram"

    def pairs(
        self, left: Sequence[str], right: Sequence[str], progress: Progress = silent
    ) -> np.ndarray:
        of = cache(bigrams)
        sizes = [
            (len(of(a) & of(b)), len(of(a)), len(of(b))) for a, b in zip(left, right, strict=True)
        ]
        return _jaccard(*np.reshape(sizes, (-1, 3)).T)

    def matrix(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        column: dict[str, int] = {}
        held = [[column.setdefault(b, len(column)) for b in bigrams(text)] for text in texts]
        holds = np.zeros((len(texts), len(column)), np.float32)
        for row, columns in enumerate(held):
            holds[row, columns] = 1
        sizes = holds.sum(axis=1)
        return _jaccard(holds @ holds.T, sizes[:, None], sizes)


def _jaccard(common: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return common / np.where((left > 0) & (right > 0), left + right - common, np.nan)
