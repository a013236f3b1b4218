"""Satterthwaite's degrees of freedom for combinations of a Gaussian model's coefficients."""

from collections.abc import Iterator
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
        model = point.model
        self.effects, self.f, self.degrees = model.pattern.effects, point.f, model.degrees
        self.whiten = to_original @ point.root_inverse
        self.through_dispersion = point.spreads[0][..., None] / model.degrees
        self.free = free_parameters(point)
        self.spread = inverse_where_determined(_information(point, self.free, progress))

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


def _information(point: GaussianPoint, free: Array, progress: Progress) -> Array:
    """The observed information of the free parameters: in closed form, where that is quicker."""
    model, blocks = point.model, point.covariance.blocks
    largest = min(LARGEST_CLOSED_FORM, (PAIRS_PER_GRADIENT * free.sum()) ** 0.5)
    expected = np.empty((blocks.count,) * 2)  # ½ tr(P dV P dV)
    if len(model.pattern.links) == 1 and blocks.size * model.p <= LARGEST_CLOSED_FORM:
        expected = blocks.congruence_sum(0, 0, _products_within_levels(point)) / 2
    elif model.solver.name == "exact" and model.pattern.effects.size <= largest:
        for j, k, products in _products_between_levels(point):
            among = np.ix_(blocks.term == j, blocks.term == k)
            expected[among] = blocks.congruence_sum(j, k, products) / 2
    else:
        differences = Information(point, model.solver.difference_step)
        differences.measure(np.eye(free.sum()), progress)
        return differences.matrix
    information = point.working - point.through_dispersion - expected
    return (information + boundary_information(point, point.gradient()))[free][:, free]


def _products_between_levels(point: GaussianPoint) -> Iterator[tuple[int, int, Array]]:
    """For each two terms, sums of products of two entries of Z'PZ, over all pairs of levels."""
    effects = point.model.pattern.effects
    each = np.eye(effects.size)
    zpz = (each - point.curvature.solve(each)) / (point.theta * point.theta.T)
    if point.model.reml:
        zpz -= point.f @ point.f.T
    widths = [block.stop - block.start for block in effects.blocks.slices]
    for (j, d), (k, e) in product(enumerate(widths), repeat=2):
        part = zpz[effects.spans[j], effects.spans[k]]
        cells = part.reshape(d, len(part) // d, e, -1).transpose(0, 2, 1, 3).reshape(d * e, -1)
        yield j, k, (cells @ cells.T).reshape(d, e, d, e)


def _products_within_levels(point: GaussianPoint) -> Array:
    """The same for a model of one term, whose levels meet only through β."""
    roots = point.covariance.roots
    d, p = len(roots), point.model.p
    within = point.explained.reshape(d * d, -1) / (roots * roots[:, None]).reshape(-1, 1)
    products = within @ within.T
    if point.model.reml:
        f = point.f.reshape(d, -1, p)
        mixed = np.einsum("alp,clp->acl", f, f).reshape(d * d, -1) @ within.T
        by_level = f.transpose(1, 0, 2).reshape(-1, d * p)
        pairs = (by_level.T @ by_level).reshape(d, p, d, p).transpose(0, 2, 1, 3).reshape(d * d, -1)
        between = (pairs @ pairs.T).reshape(d, d, d, d).transpose(0, 2, 1, 3).reshape(d * d, -1)
        products += between - mixed - mixed.T
    return products.reshape(d, d, d, d)
