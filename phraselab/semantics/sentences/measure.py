"""What every sentence measure offers. A similarity that cannot be computed is NaN."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phraselab.progress import Progress, silent, within
from phraselab.semantics import neural

TEXTS_AT_ONCE = 2000  # bounds the memory that a long list of pairs takes


class Measure(ABC):
    name: str
    effort = 1  # roughly how long it takes, beside the others

    @property
    def settings(self) -> dict[str, Any]:
        """The values in force, for the record."""
        return {}

    @abstractmethod
    def pairs(
        self, left: Sequence[str], right: Sequence[str], progress: Progress = silent
    ) -> np.ndarray:
        """The similarity of each left text to the right text beside it."""

    @abstractmethod
    def matrix(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """The similarity of every text to every other."""


class VectorMeasure(Measure):
    """The cosine between one vector per text."""

    @abstractmethod
    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A float32 row per text, all zero where the measure knows nothing of the text."""

    def pairs(
        self, left: Sequence[str], right: Sequence[str], progress: Progress = silent
    ) -> np.ndarray:
        cosines = np.empty(len(left))
        for rows, texts in _batches(left, right):
            stage = within(progress, rows.start / len(left), rows.stop / len(left))
            vector = dict(zip(texts, to_unit_length(self.vectors(texts, stage)), strict=True))
            cosines[rows] = [vector[left[row]] @ vector[right[row]] for row in rows]
        return np.clip(cosines, -1, 1)

    def matrix(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        vectors = to_unit_length(self.vectors(texts, progress))
        return vectors @ vectors.T


class Embedding(VectorMeasure):
    """A pretrained sentence-embedding model, as a modern baseline. Needs the `neural` extra."""

    name = "embedding"

    def __init__(self, model: str | Path) -> None:
        self.model = model

    @property
    def settings(self) -> dict[str, Any]:
        return {"model": Path(self.model).name}

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        vectors = neural.embed(texts, self.model, progress)
        vectors[[not text.strip() for text in texts]] = 0
        return vectors


def to_unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scales each row in place. A row of zeros has no direction, and becomes NaN."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    vectors /= np.where(lengths > 0, lengths, np.nan).astype(vectors.dtype)[:, None]
    return vectors


def _batches(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[range, list[str]]]:
    """Runs of rows, each with the distinct texts that it holds."""
    start = 0
    texts: dict[str, None] = {}
    for stop, pair in enumerate(zip(left, right, strict=True), 1):
        texts.update(dict.fromkeys(pair))
        if len(texts) >= TEXTS_AT_ONCE or stop == len(left):
            yield range(start, stop), list(texts)
            start, texts = stop, {}


def stages(measures: Sequence[Measure], progress: Progress) -> Iterator[tuple[Measure, Progress]]:
    """Each measure with its part of the whole progress."""
    ends = np.cumsum([0, *(measure.effort for measure in measures)])
    for measure, start, end in zip(measures, ends, ends[1:], strict=False):
        yield measure, within(progress, float(start / ends[-1]), float(end / ends[-1]))
