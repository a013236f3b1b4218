"""What the search needs at a point, and the part of it that all families work out alike.

docs/mixed-models.md derives the formulas in the same notation.
"""

from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.linalg import lapack

from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.effects import Effects
from phraselab.stats.mixed.solver import Curvature
from phraselab.stats.mixed.structure import Array


class Quadratic(NamedTuple):
    """The log-likelihood near a point, over the coefficients that are searched and then σ.

    `information` approximates minus the Hessian. Under the congruence with `frame`, its part for
    σ is nearly diagonal.
    """

    gradient: Array
    information: Array
    frame: Array


class Point(Protocol):
    """A model at one value of its parameters."""

    loglik: float
    beta: Array  # the coefficients that are searched; a Gaussian model solves for its own
    covariance: Covariance
    curvature: Curvature

    def gradient(self) -> Array:
        """The gradient alone, which is exact given the solver."""

    def quadratic(self) -> Quadratic:
        """The gradient and an information matrix."""

    def lowest(self) -> Array:
        """How low each of the variances s may go in one step."""

    def moved(self, step: Array) -> Self:
        """The point a step away."""


def scoring_information(
    effects: Effects, covariance: Covariance, average: Array, observed: Array, expected: Array
) -> tuple[Array, Array]:
    """The average information, rescaled to about the expected information, and its frame.

    The average information grows with the observed spread of the scores. Rescaled as if that were
    the expected spread, it steps well even from far off. Its diagonal has a known lower bound.
    """
    blocks = effects.blocks
    floor = 1e-8 * effects.counts / (1 + covariance.variances)  # for effects that X absorbs
    metric = expected + np.diag(np.maximum(floor - expected.diagonal(), floor))
    ratios, frame = blocks.eigen(observed, metric)
    shrink = np.clip((ratios[blocks.row] + ratios[blocks.column]) / 2, 0.1, 1000) ** -0.5
    into = blocks.congruence(frame) * shrink
    scaled = into.T @ average @ into
    least = 1 / (8 * effects.counts[blocks.row])
    scaled.flat[:: len(scaled) + 1] = np.maximum(scaled.diagonal(), least)
    back = blocks.congruence(frame.T @ metric)
    return back.T @ scaled @ back, frame


def is_positive(matrix: Array) -> bool:
    """Whether a symmetric matrix is safely positive definite, whatever its units."""
    diagonal = matrix.diagonal()
    if not np.all(diagonal > 0):
        return False
    return not len(matrix) or not lapack.dpotrf(matrix - np.diag(1e-9 * diagonal))[1]
