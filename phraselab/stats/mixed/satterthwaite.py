"""Satterthwaite's degrees of freedom for combinations of a Gaussian model's coefficients."""

import numpy as np

from phraselab.progress import Progress
from phraselab.stats.mixed.gaussian import GaussianPoint
from phraselab.stats.mixed.hessian import (
    boundary_information,
    free_parameters,
    inverse_where_determined,
    measured_information,
)
from phraselab.stats.mixed.structure import Array

LARGEST_CLOSED_FORM = 1000  # effects of a level times coefficients
COMBINATIONS_AT_ONCE = 16


class Satterthwaite:
    """An estimated variance v has 2 / Var(log v) degrees of freedom."""

    def __init__(self, point: GaussianPoint, to_original: Array, progress: Progress) -> None:
        model, free = point.model, free_parameters(point)
        self.effects, self.f, self.degrees = model.pattern.effects, point.f, model.degrees
        self.whiten = to_original @ point.root_inverse
        self.through_dispersion = point.spreads[0][..., None] / model.degrees
        size = self.effects.blocks.size * model.p
        if len(model.pattern.links) == 1 and size <= LARGEST_CLOSED_FORM:
            information = point.working - point.through_dispersion - _expected_information(point)
            information += boundary_information(point, point.gradient())
        else:
            information = measured_information(point, free, model.solver.difference_step, progress)
        self.free, self.spread = free, inverse_where_determined(information[free][:, free])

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
    """½ tr(P dV P dV) for a model of one term, whose levels meet only through β."""
    roots, blocks = point.covariance.roots, point.covariance.blocks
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
    return blocks.congruence_sum(products) / 2
