"""The cumulative logit model, as binomial rows and a term in the thresholds alone.

With F the logistic function, a rating between the thresholds a < b has the probability

    F(b - η) - F(a - η) = F(η - a) · F(b - η) · (1 - exp(a - b))

which is a success over a, a failure over b, and a factor that does not depend on η.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import logit

from phraselab.stats.mixed.logit import Gaps
from phraselab.stats.mixed.outcome import Response
from phraselab.stats.mixed.structure import Array

THRESHOLDS = ("free", "symmetric")


def threshold_matrix(count: int, kind: str) -> Array:
    """The thresholds from their parameters. Symmetric ones have a centre and distances from it."""
    each = np.eye(count)
    return each if kind == "free" else np.c_[np.ones(count), (each[::-1] - each)[:, : count // 2]]


class Thresholds:
    """Splits ratings into binomial rows. The thresholds are `matrix` times their parameters."""

    def __init__(self, ratings: Response, kind: str) -> None:
        rating, count = ratings.y.astype(int), len(ratings.levels) - 1
        self.names = [f"{low}|{high}" for low, high in pairwise(ratings.levels)]
        self.matrix = threshold_matrix(count, kind)
        self.parameters = [f"threshold {name}" for name in self.names[: self.matrix.shape[1]]]
        cuts = np.c_[rating - 1, rating]
        self.rows, side = np.nonzero((cuts >= 0) & (cuts < count))
        self.cuts, self.counts = cuts[self.rows, side], np.bincount(rating, ratings.weights)
        self.outcome = replace(ratings.on(self.rows), y=1.0 - side)

    def columns(self, x: Array) -> Array:
        """The thresholds' columns and then X, for the binomial rows."""
        return np.vstack([-self.matrix.T[:, self.cuts], x.T[:, self.rows]]).T

    def gaps(self, to_original: Array) -> Gaps:
        """The term in the thresholds, for coefficients that `to_original` takes to the data's."""
        differences = np.diff(self.matrix, axis=0) @ to_original[: len(self.parameters)]
        return Gaps(differences, self.counts[1:-1])

    def start(self) -> Array:
        """The parameters that match the overall shares of the ratings."""
        shares = self.counts.cumsum()[:-1] / self.counts.sum()
        return np.linalg.lstsq(self.matrix, logit(shares))[0]
