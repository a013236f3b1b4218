"""Satterthwaite's degrees of freedom for combinations of a Gaussian model's coefficients."""

from itertools import product

import numpy as np

from phraselab.progress import Progress
from phraselab.stats.mixed.gaussian import GaussianPoint
from phraselab.stats.mixed.hessian import (
    Information,
    boundary_information,
    free_parameters,
    inverse_where_determined,
)
from phraselab.stats.mixed.structure import Array

LARGEST_CLOSED_FORM = 3000  # effects, whose every pair it holds
PAIRS_PER_GRADIENT = 200_000  # of effects, which take about as long as one more gradient
COMBINATIONS_AT_ONCE = 16


class Satterthwaite:
    """An estimated variance v has 2 / Var(log v) degrees of freedom."""

    def __init__(self, point: GaussianPoint, to_original: Array, progress: Progress) -> None:
        model, free = point.model, free_parameters(point)
        self.effects, self.f, self.degrees = model.pattern.effects, point.f, model.degrees
        self.whiten = to_original @ point.root_inverse
        self.through_dispersion = point.spreads[0][..., None] / model.degrees
        largest = min(LARGEST_CLOSED_FORM, (PAIRS_PER_GRADIENT * free.sum()) ** 0.5)
        if model.solver.name == "exact" and self.effects.size <= largest:
            information = point.working - point.through_dispersion - _expected_information(point)
            information += boundary_information(point, point.gradient())
            information = information[free][:, free]
        else:
            differences = Information(point, model.solver.difference_step)
            differences.measure(np.eye(free.sum()), progress)
            information = differences.matrix
        self.free, self.spread = free, inverse_where_determined(information)

    def __call__(self, combinations: Array) -> Array:
        """The degrees of freedom of each row's combination of the coefficients."""
        blocks, whitened = self.effects.blocks, combinations @ self.whiten
        whitened /= np.linalg.norm(whitened, axis=1, keepdims=True)
        variances = np.full(len(whitened), 2 / self.degrees)
        for start in range(0, len(whitened), COMBINATIONS_AT_ONCE):
            some = slice(start, start + COMBINATIONS_AT_ONCE)
            scores = self.f @ whitened[some].T
            slopes = self.effects.outer(scores, scores) - self.through_dispersion
            slopes = slopes[blocks.row, blocks.column].T * np.where(blocks.on_diagonal, 1, 2**0.5)
            slopes = slopes[:, self.free]
            variances[some] += (slopes @ self.spread * slopes).sum(axis=1)
        return 2 / variances


def _expected_information(point: GaussianPoint) -> Array:
    """½ tr(P dV P dV), from all of Z'PZ."""
    effects = point.model.pattern.effects
    blocks, each = effects.blocks, np.eye(effects.size)
    zpz = (each - point.curvature.solve(each)) / (point.theta * point.theta.T)
    if point.model.reml:
        zpz -= point.f @ point.f.T
    # For two terms, each pair of their levels is a matrix T, and the sum is over its congruence.
    information = np.empty((blocks.count,) * 2)
    for j, k in product(range(len(blocks.slices)), repeat=2):
        widths = [blocks.slices[term].stop - blocks.slices[term].start for term in (j, k)]
        part = zpz[effects.spans[j], effects.spans[k]]
        part = part.reshape(widths[0], len(part) // widths[0], widths[1], -1)
        cells = part.transpose(0, 2, 1, 3).reshape(widths[0] * widths[1], -1)
        products = (cells @ cells.T).reshape(widths * 2)
        among = np.ix_(blocks.term == j, blocks.term == k)
        information[among] = blocks.congruence_sum(j, k, products)
    return information / 2
