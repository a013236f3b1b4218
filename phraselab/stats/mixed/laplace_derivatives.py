"""The gradient of the Laplace log-likelihood, and an information matrix, from one solve with H.

docs/mixed-models.md derives the formulas in the same notation.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phraselab.stats.mixed.derivatives import Quadratic, is_positive, scoring_information
from phraselab.stats.mixed.rows import gram, pieces
from phraselab.stats.mixed.structure import Array

if TYPE_CHECKING:
    from phraselab.stats.mixed.laplace import LogitPoint


class Leverage:
    """What comes of H⁻¹: G, each row's posterior variance h, and c = ½ h dw/dη."""

    def __init__(self, point: "LogitPoint") -> None:
        pattern, covariance = point.model.pattern, point.covariance
        expected = pattern.effects.sum_levels(point.curvature.explained())
        self.expected = (expected + expected.T) / (2 * np.outer(covariance.roots, covariance.roots))
        self.h = point.curvature.row_variances()
        self.w_slope = point.rows.weights * (1 - 2 * point.rows.mu)
        self.c = self.h * self.w_slope / 2


class Slope(NamedTuple):
    """The gradient, with A, and the parts of it that the information uses again."""

    gradient: Array
    observed: Array
    z_v: Array  # ZΛv
    g: Array  # Z'(c - WZΛv)


def gradient_at(point: "LogitPoint", leverage: Leverage, v: Array) -> Slope:
    """The gradient, given v = H⁻¹Λ'Z'c."""
    model, effects = point.model, point.model.pattern.effects
    z_v = point.z.times(point.theta * v)
    pull = leverage.c - point.rows.weights * z_v
    g = point.z.collect(pull)
    observed = effects.outer(point.scores - 2 * g, point.scores)
    observed = (observed + observed.T) / 2
    of_beta = (point.rows.residuals - pull) @ model.x + model.gaps.derivatives(point.beta)[0]
    of_sigma = effects.blocks.vector(observed - leverage.expected) / 2
    return Slope(np.concatenate([of_beta, of_sigma]), observed, z_v, g)


class Expansion:
    """`quadratic` for the search, and `effects_slope`: how the mode moves with each parameter.

    `working` is the information as it would be with fixed weights and no log|H|.
    """

    def __init__(self, point: "LogitPoint") -> None:
        model, theta, z = point.model, point.theta[:, None], point.z
        effects, p = model.pattern.effects, len(point.beta)
        self.leverage = leverage = Leverage(point)
        self.mean_leverage = float(leverage.h.mean())
        self.effects_slope = np.hstack(
            [np.zeros((effects.size, p)), effects.directions(point.scores)]
        )
        right = np.zeros(self.effects_slope.shape)
        for piece in pieces(model.pattern.rows):
            z.collect_columns(self._eta_slope(point, piece), point.rows.weights, piece, right)
        solved = point.curvature.solve(theta * np.c_[right, z.collect(leverage.c)])
        absorbed = solved[:, :-1]
        self.effects_slope -= theta * absorbed
        slope = gradient_at(point, leverage, solved[:, -1].copy())
        self.working, extra = self._second_order(point, slope, absorbed)
        del self.leverage

        information, cross = self.working.copy(), self.working[:p, p:]
        through_beta = cross.T @ np.linalg.solve(self.working[:p, :p], cross)
        average = (self.working[p:, p:] - through_beta) / 2
        spreads = slope.observed, leverage.expected
        scoring, frame = scoring_information(effects, point.covariance, average, *spreads)
        information[p:, p:] = scoring + through_beta
        if is_positive(information + 1.5 * extra):
            information += extra
        self.quadratic = Quadratic(slope.gradient, information, frame)

    def _eta_slope(self, point: "LogitPoint", piece: slice) -> Array:
        """How η moves with each parameter in these rows, given `effects_slope` as it stands."""
        slope = point.z.times(self.effects_slope, piece)
        slope[:, : len(point.beta)] += point.model.x[piece]
        return slope

    def _second_order(
        self, point: "LogitPoint", slope: Slope, absorbed: Array
    ) -> tuple[Array, Array]:
        """`working`, and what ½ log|H| adds to it because the weights move with η.

        The two terms that would need all of H⁻¹, both small, use the inverse of its diagonal.
        """
        effects, p, squared = point.model.pattern.effects, len(point.beta), point.z.squared
        shrink = 1 / (1 + point.excess)
        conditional = point.theta**2 * shrink
        own, moved = conditional**2, np.zeros(self.effects_slope.shape)
        working, extra = absorbed.T @ absorbed, np.zeros((absorbed.shape[1],) * 2)
        working[:p, :p] += point.model.gaps.derivatives(point.beta)[1]
        for piece in pieces(point.model.pattern.rows):
            w, mu = point.rows.weights[piece], point.rows.mu[piece]
            h, w_slope = self.leverage.h[piece], self.leverage.w_slope[piece]
            crossed = np.maximum(h**2 - squared.times(own, piece), 0)
            bend = h * w * (1 - 6 * mu * (1 - mu)) / 2 - w_slope * slope.z_v[piece]
            eta_slope = self._eta_slope(point, piece)
            working += gram(eta_slope, w)
            extra += gram(eta_slope, bend - w_slope**2 * crossed / 2)
            squared.collect_columns(eta_slope, self.leverage.w_slope, piece, moved)
        extra -= gram(moved, own / 2)
        mixed = -effects.directions(slope.g).T @ (absorbed / point.theta[:, None])
        mixed[effects.blocks.diagonal] += effects.sum_by_run(moved * (shrink**2 / 2)[:, None])
        extra[p:] += mixed
        extra[:, p:] += mixed.T
        return working, extra
