"""The gradient of the Laplace log-likelihood, and an information matrix, from one solve with H.

docs/mixed-models.md derives the formulas in the same notation.
"""

import numpy as np

from phraselab.stats.mixed.laplace import Point
from phraselab.stats.mixed.structure import Array

ROWS_AT_ONCE = 2048


def gram(matrix: Array, weights: Array) -> Array:
    """matrix' diag(weights) matrix, in pieces that stay in the cache."""
    total = np.zeros((matrix.shape[1],) * 2)
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        part = matrix[start : start + ROWS_AT_ONCE]
        total += part.T @ (part * weights[start : start + ROWS_AT_ONCE, None])
    return total


class Derivatives:
    """`gradient` is exact, given the solver. `information` approximates minus the Hessian."""

    def __init__(self, point: Point) -> None:
        model, theta, w = point.model, point.theta, point.weights
        structure, p = model.structure, model.x.shape[1]
        explained, inverse_edges = point.curvature.inverse()
        a = structure.spread_by_term(point.scores)
        zw = structure.weighted(structure.z, w)
        right = [zw @ model.x, zw @ (structure.z @ a)]
        logit = not model.family.has_dispersion
        if logit:
            covariances = inverse_edges * structure.on_edges(np.sqrt(point.variances))
            h = structure.z_squared @ (theta**2 * (1 - explained))
            h += 2 * (structure.products.T @ covariances)
            self.mean_leverage = float(h.mean())
            w_slope = w * (1 - 2 * (model.y - point.residuals))
            c = h * w_slope / 2
            right.append((structure.z.T @ c)[:, None])
        solved = point.curvature.solve(theta[:, None] * np.hstack(right))
        absorbed = solved[:, : len(point.parameters)]

        # How the mode, and so the linear predictor, moves with each parameter.
        self.effects_slope = -theta[:, None] * absorbed
        self.effects_slope[:, p:] += a
        eta_slope = structure.z @ self.effects_slope
        eta_slope[:, :p] += model.x

        observed = structure.sum_by_term(point.scores**2) / point.dispersion
        expected = structure.sum_by_term(explained) / point.variances
        self.gradient = np.r_[point.residuals @ model.x / point.dispersion, observed - expected]
        self.gradient[p:] /= 2
        self.working = (gram(eta_slope, w) + absorbed.T @ absorbed) / point.dispersion

        self.information = self.working.copy()
        if logit:
            self.gradient -= c @ eta_slope
            observed -= 2 * structure.sum_by_term(point.scores * solved[:, -1] / theta)
            cross = self.working[:p, p:]
            through_beta = cross.T @ np.linalg.solve(self.working[:p, :p], cross)
            average = (self.working[p:, p:] - through_beta) / 2
        else:
            # β is asymptotically independent of the variances; the residual variance is not.
            self.information[:p, p:] = self.information[p:, :p] = through_beta = 0
            average = (self.working[p:, p:] - np.outer(observed, observed) / structure.rows) / 2
        # The average information, rescaled to the expected information, steps well even from far
        # off. Its diagonal has a known lower bound.
        ratio = np.sqrt(np.clip(expected / np.maximum(observed, 1e-100), 1e-3, 10))
        average *= np.outer(ratio, ratio)
        least = structure.sum_by_term((explained / theta**2) ** 2) / 8
        average += np.diag(np.maximum(least - average.diagonal(), 0))
        self.information[p:, p:] = average + through_beta
        if logit:
            extra = _weight_terms(point, eta_slope, absorbed, solved[:, -1], h, w_slope)
            if is_positive(self.information + 1.5 * extra):
                self.information += extra


def _weight_terms(
    point: Point, eta_slope: Array, absorbed: Array, v: Array, h: Array, w_slope: Array
) -> Array:
    """What ½ log|H| adds to the information because the weights move with η.

    The two terms that would need all of H⁻¹, both small, use the inverse of its diagonal.
    """
    structure, theta, w = point.model.structure, point.theta, point.weights
    p, shrink = len(point.beta), 1 / (1 + point.excess)
    conditional = theta**2 * shrink
    crossed = np.maximum(h**2 - structure.z_squared @ conditional**2, 0)
    bend = h * w * (1 - 6 * w) / 2 - w_slope * (structure.z @ (theta * v))
    extra = gram(eta_slope, bend - w_slope**2 * crossed / 2)
    moved = structure.weighted(structure.z_squared, w_slope) @ eta_slope
    extra -= gram(moved, conditional**2 / 2)
    mixed = structure.sum_by_term(
        moved * (shrink**2 / 2)[:, None] - absorbed * (v / theta**2)[:, None]
    )
    extra[p:] += mixed
    extra[:, p:] += mixed.T
    return extra


def is_positive(matrix: Array) -> bool:
    diagonal = matrix.diagonal()
    if not np.all(diagonal > 0):
        return False
    return bool(np.linalg.eigvalsh(matrix / np.sqrt(np.outer(diagonal, diagonal)))[0] > 1e-9)
