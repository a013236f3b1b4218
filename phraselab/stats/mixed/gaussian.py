"""The Gaussian likelihood, with β and the residual variance solved for, from cross-products alone.

The notation is that of docs/mixed-models.md: y has the variance φV, where V = W⁻¹ + ZΣZ'.
"""

import math
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from phraselab.errors import InputError
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.derivatives import Quadratic, scoring_information
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.outcome import Response
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.rows import gram
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.structure import Array

MOST_REFINEMENTS = 4


class GaussianModel:
    """The one pass over the rows. M stands for [X, y].

    The y that is fitted is the least-squares residual in units of its own spread, so the
    outcome's own location and units cost no precision.
    """

    def __init__(
        self, outcome: Response, fixed: FixedEffects, pattern: Pattern, solver: Solver, reml: bool
    ) -> None:
        self.pattern, self.solver, self.reml = pattern, solver, reml
        basis, rows, self.p = fixed.basis, pattern.rows, len(fixed.names)
        given = outcome.y if outcome.offset is None else outcome.y - outcome.offset
        self.shift = given @ basis / rows
        y = given - basis @ self.shift
        self.unit = math.sqrt(y @ y / rows)
        if self.unit <= 1e-12 * math.hypot(*self.shift):
            raise InputError("The fixed effects predict the outcome exactly.")
        y /= self.unit
        self.degrees = rows - self.p * reml  # ν
        self.constant = -self.degrees * math.log(self.unit)
        self.constant -= reml * np.log(np.abs(fixed.triangle.diagonal())).sum()
        self.mm = np.empty((self.p + 1, self.p + 1))
        if outcome.weights is None:
            self.mean_weight, weights, weighted = 1.0, np.ones(rows), y
            self.mm[:-1, :-1] = basis.T @ basis
        else:
            self.mean_weight = float(outcome.weights.mean())
            weights = outcome.weights / self.mean_weight
            self.constant += np.log(weights).sum() / 2
            self.mm[:-1, :-1], weighted = gram(basis, weights), weights * y
        self.mm[-1] = self.mm[:, -1] = np.append(weighted @ basis, weighted @ y)
        self.weights = weights
        self.zm = np.hstack([pattern.against(basis.T, weights), pattern.against(y[None], weights)])


class GaussianPoint:
    """The likelihood at one Σ. Whatever has a row for each effect is in the coordinates of Q."""

    beta = np.empty(0)

    def __init__(self, model: GaussianModel, covariance: Covariance) -> None:
        pattern, p = model.pattern, model.p
        self.model, self.covariance = model, covariance
        self.theta = pattern.effects.each(covariance.roots)[:, None]
        self.curvature = model.solver(model.weights, covariance)
        right = pattern.effects.transform(covariance.factor.T, model.zm)
        absorbed, left = self._absorb(right, model.solver.mode_tolerance)
        root, failed = lapack.dpotrf(model.mm - absorbed)  # of M'V⁻¹M
        if failed:
            raise np.linalg.LinAlgError("the random effects leave no residual variance")
        inverse = lapack.dtrtri(root)[0]
        self.root_inverse = inverse[:p, :p]  # R⁻¹, where R'R = X'V⁻¹X
        self.coefficients = -inverse[:p, p] * root[p, p]
        self.deviance = root[p, p] ** 2
        self.dispersion = self.deviance / model.degrees
        whitened = left @ inverse / self.theta
        self.f, self.scores = whitened[:, :p], whitened[:, p] * root[p, p]
        self.fit_term = model.constant - model.degrees / 2 * math.log(
            math.tau * math.e * self.dispersion
        )
        if model.reml:
            self.fit_term -= np.log(root.diagonal()[:p]).sum()
        self.loglik = self.fit_term - self.curvature.logdet / 2

    def _absorb(self, right: Array, tolerance: float) -> tuple[Array, Array]:
        """right'H⁻¹right and H⁻¹right, both in forms that forgive an inexact solver."""
        solution = self.curvature.solve(right)
        if self.model.solver.name == "exact":
            return right.T @ solution, solution
        for attempt in range(MOST_REFINEMENTS + 1):
            left = right - self.curvature.excess_times(solution)
            residual = left - solution
            if attempt == MOST_REFINEMENTS or np.square(residual).sum(axis=0).max() < tolerance:
                break
            solution += self.curvature.solve(residual)
        return right.T @ solution + solution.T @ residual, left

    @cached_property
    def explained(self) -> Array:
        """I - H⁻¹ within each level."""
        return self.curvature.explained()

    @cached_property
    def spreads(self) -> tuple[Array, Array]:
        """A and G: the scores' sums of squares as observed, and as the model expects them."""
        effects, roots = self.model.pattern.effects, self.covariance.roots
        expected = effects.sum_levels(self.explained) / (roots * roots[:, None])
        if self.model.reml:
            expected -= effects.outer_sum(self.f)
        observed = effects.outer(self.scores, self.scores) / self.dispersion
        return observed, (expected + expected.T) / 2

    def gradient(self) -> Array:
        observed, expected = self.spreads
        return self.covariance.blocks.vector(observed - expected) / 2

    @cached_property
    def working(self) -> Array:
        """The second derivative of the deviance d, divided by 2φ."""
        pattern = self.model.pattern
        directions = pattern.effects.directions(self.scores)
        columns = directions / self.theta
        right = self.curvature.excess_times(columns)
        through_beta = self.f.T @ directions
        working = columns.T @ right - self._absorb(right, math.inf)[0]
        return ((working + working.T) / 2 - through_beta.T @ through_beta) / self.dispersion

    @cached_property
    def through_dispersion(self) -> Array:
        """The information that is lost because φ is estimated too."""
        observed = self.covariance.blocks.vector(self.spreads[0])
        return observed[:, None] * (observed / (2 * self.model.degrees))

    @cached_property
    def _quadratic(self) -> Quadratic:
        average = self.working / 2 - self.through_dispersion
        effects = self.model.pattern.effects
        scoring = scoring_information(effects, self.covariance, average, *self.spreads)
        return Quadratic(self.gradient(), *scoring)

    def quadratic(self) -> Quadratic:
        return self._quadratic

    def lowest(self) -> Array:
        return np.zeros(self.covariance.blocks.size)

    def moved(self, step: Array) -> "GaussianPoint":
        return GaussianPoint(self.model, self.covariance.moved(step))

    @property
    def effects(self) -> Array:
        """The conditional modes b = Σa, in the terms' own coordinates."""
        covariance = self.covariance
        sigma_q = covariance.rotation * (covariance.variances * covariance.live)
        return self.model.pattern.effects.transform(sigma_q, self.scores)
