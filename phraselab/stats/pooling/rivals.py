"""Whom each phrase's score is measured against."""

import numpy as np

from phraselab.stats.comparison_graph import linked_groups
from phraselab.stats.pooling.terms import membership

SAMPLE = 64


class Rivals:
    """A phrase's rivals are those that a chain of pairs links it to, since answers say nothing of
    how it compares with the rest. A phrase that is in no pair has every other for a rival."""

    def __init__(self, left: np.ndarray, right: np.ndarray, phrases: int) -> None:
        self.group = linked_groups(left, right, phrases)
        self.sizes = np.bincount(self.group)
        self.alone = self.sizes[self.group] == 1
        self.count = np.where(self.alone, max(phrases, 2), self.sizes[self.group]) - 1
        self._members = membership(self.group, len(self.sizes)).T

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each phrase (row), the mean of its rivals' values."""
        totals = (self._members @ values)[self.group]
        totals[self.alone] = values.sum(axis=0)
        return (totals - values) / self.count[:, None].astype(values.dtype)

    def typical(self, strengths: np.ndarray) -> np.ndarray:
        """A column for each phrase, of evenly spaced quantiles of its rivals' strengths."""
        order = np.lexsort((strengths, self.group))
        starts = (np.cumsum(self.sizes) - self.sizes)[self.group]
        shares = (np.arange(SAMPLE)[:, None] + 0.5) / SAMPLE
        places = starts + (shares * np.where(self.alone, 0, self.count)).astype(np.int32)
        places += (places >= np.argsort(order)) & ~self.alone  # step over the phrase itself
        return np.where(
            self.alone, np.quantile(strengths, shares[:, 0])[:, None], strengths[order][places]
        )
