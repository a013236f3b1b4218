"""The Laplace log-likelihood of a logit model at one value of the parameters.

The notation is that of docs/mixed-models.md: η = Xβ + Zb and b = Λu, with u standard normal.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraselab.stats.krylov import conjugate_gradients
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.derivatives import Quadratic
from phraselab.stats.mixed.laplace_derivatives import Expansion, Leverage, gradient_at
from phraselab.stats.mixed.logit import Gaps, LogitRows
from phraselab.stats.mixed.outcome import Response
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.structure import Array

MOST_MODE_STEPS = 50


@dataclass(frozen=True)
class LogitModel:
    """Binomial rows, or the rows that an ordinal outcome is split into."""

    outcome: Response
    x: Array
    gaps: Gaps
    pattern: Pattern
    solver: Solver


class LogitPoint:
    """The conditional mode of the effects, searched from `effects`, and the likelihood there.

    `z`, and whatever else has a row for each effect, is in the coordinates of Q.
    """

    rows: LogitRows
    excess: Array  # the diagonal of H - I
    scores: Array

    def __init__(
        self, model: LogitModel, beta: Array, covariance: Covariance, effects: Array
    ) -> None:
        pattern = model.pattern
        self.model, self.beta, self.covariance = model, beta, covariance
        self.loglik = self.fit_term = model.outcome.constant + model.gaps.loglik(beta)
        if self.loglik == -np.inf:
            return
        self.z = pattern.z.rotated(covariance.rotation)
        self.theta = pattern.effects.each(covariance.roots)
        to_u = (covariance.rotation * (covariance.live / covariance.roots)).T
        self.u = self._find_mode(pattern.effects.transform(to_u, effects))
        self.curvature = model.solver(self.rows.weights, covariance)
        self.fit_term -= (self.rows.deviance + self.u @ self.u) / 2
        self.loglik = self.fit_term - self.curvature.logdet / 2

    def _find_mode(self, u: Array) -> Array:
        """Newton's method on the penalised deviance, halving any step that raises it."""
        outcome, z, theta = self.model.outcome, self.z, self.theta
        tolerance, previous = self.model.solver.mode_tolerance, np.inf
        self.rows = LogitRows(
            outcome, outcome.predictor(self.model.x @ self.beta + z.times(theta * u))
        )
        for _ in range(MOST_MODE_STEPS):
            self.excess = theta**2 * z.squared.collect(self.rows.weights)
            self.scores = z.collect(self.rows.residuals)
            gradient = theta * self.scores - u
            size = gradient @ gradient
            if size < tolerance or previous / 2 < size < 1e-6:  # or stalled on rounding error
                return u
            previous = size
            # Solving more closely than the next step's own curvature error would be wasted.
            step = self._newton_step(gradient, max(tolerance / 4, size * min(1e-6 * size, 1e-3)))
            before, eta, change = self.rows.deviance + u @ u, self.rows.eta, z.times(theta * step)
            for _ in range(30):
                self.rows = LogitRows(outcome, eta + change)
                if self.rows.deviance + (u + step) @ (u + step) <= before * (1 + 1e-11):
                    break
                step, change = step / 2, change / 2
            u = u + step
        raise np.linalg.LinAlgError("the random effects did not settle")

    def _newton_step(self, gradient: Array, tolerance: float) -> Array:
        """H⁻¹ times the gradient, straight from the rows, with H scaled to a unit diagonal."""
        diagonal = 1 + self.excess
        root = np.sqrt(diagonal)
        scale = self.theta / root

        def multiply(column: Array) -> Array:
            x = column[:, 0]
            return (scale * self.z.normal(self.rows.weights, scale * x) + x / diagonal)[:, None]

        run = conjugate_gradients(multiply, (gradient / root)[:, None], tolerance, diagonal)
        return run.solution[:, 0] / root

    @cached_property
    def expansion(self) -> Expansion:
        """The derivatives in full."""
        return Expansion(self)

    def gradient(self) -> Array:
        leverage = Leverage(self)
        v = self.curvature.solve((self.theta * self.z.collect(leverage.c))[:, None])
        return gradient_at(self, leverage, v[:, 0]).gradient

    def quadratic(self) -> Quadratic:
        return self.expansion.quadratic

    def lowest(self) -> Array:
        """A variance that the data clearly show may fall only by stages; a faint one to zero."""
        effects = self.model.pattern.effects
        return (effects.sum_by_run(self.excess) > effects.counts) * self.covariance.variances / 10

    def effects_after(self, step: Array) -> Array:
        """The mode b a step away, to first order, in the terms' own coordinates."""
        local = self.theta * self.u + self.expansion.effects_slope @ step
        return self.model.pattern.effects.transform(self.covariance.rotation, local)

    def moved(self, step: Array) -> "LogitPoint":
        p = len(self.beta)
        covariance = self.covariance.moved(step[p:])
        return LogitPoint(self.model, self.beta + step[:p], covariance, self.effects_after(step))
