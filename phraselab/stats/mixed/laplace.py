"""The Laplace log-likelihood at one value of the parameters.

The notation is that of docs/mixed-models.md: η = Xβ + Zb, b = Λu, and each term's effects have
the variance s (relative to the residual variance, if there is one). The parameters are (β, s).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from phraselab.stats.mixed.families import Family
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.structure import Array, Structure

ZERO_VARIANCE = 1e-10  # stands for zero, where the gradient would be 0/0
MOST_MODE_STEPS = 50


@dataclass(frozen=True)
class Model:
    y: Array
    x: Array
    structure: Structure
    family: Family
    solver: Solver


class Point:
    """The conditional mode of the effects, searched from `effects`, and the likelihood there."""

    weights: Array
    excess: Array  # the diagonal of H - I
    penalised_deviance: float

    def __init__(self, model: Model, parameters: Array, effects: Array) -> None:
        structure = model.structure
        self.model, self.parameters = model, parameters
        self.beta, self.variances = np.split(parameters, [model.x.shape[1]])
        self.theta = np.sqrt(self.variances)[structure.term_of]
        live = self.variances[structure.term_of] > ZERO_VARIANCE
        self._find_mode(effects * live / self.theta)
        edges = structure.products @ self.weights
        edges *= structure.on_edges(np.sqrt(self.variances))
        self.curvature = model.solver(self.excess, edges)
        self.fit_term = model.family.loglik(self.penalised_deviance, structure.rows)
        self.loglik = self.fit_term - self.curvature.logdet / 2

    def _find_mode(self, u: Array) -> None:
        """Newton's method on the penalised deviance, halving any step that raises it."""
        y, family, theta = self.model.y, self.model.family, self.theta
        z, z_squared = self.model.structure.z, self.model.structure.z_squared
        z_transposed, shape = z.T, (len(u), len(u))
        hessian = LinearOperator(
            shape,
            lambda v: v + theta * (z_transposed @ (self.weights * (z @ (theta * v)))),
            dtype=float,
        )
        jacobi = LinearOperator(shape, lambda v: v / (1 + self.excess), dtype=float)
        eta = self.model.x @ self.beta + z @ (theta * u)
        deviance = family.deviance(y, eta) + u @ u
        previous = np.inf
        for _ in range(MOST_MODE_STEPS):
            self.residuals, self.weights = family.residuals(y, eta)
            self.excess = theta**2 * (z_squared.T @ self.weights)
            self.scores = z_transposed @ self.residuals
            self.dispersion = deviance / len(y) if family.has_dispersion else 1.0
            gradient = theta * self.scores - u
            size = gradient @ gradient / self.dispersion
            stalled = previous / 2 < size < 1e-6  # on rounding error
            if size < self.model.solver.mode_tolerance or stalled:
                self.effects, self.penalised_deviance = theta * u, float(deviance)
                return
            previous = size
            enough = np.sqrt(self.model.solver.mode_tolerance * self.dispersion) / 2
            # Solving more closely than the next step's own curvature error would be wasted.
            closeness = 0 if family.has_dispersion else min(1e-3 * size**0.5, 0.03)
            step = cg(hessian, gradient, rtol=closeness, atol=enough, M=jacobi, maxiter=1000)[0]
            change = z @ (theta * step)
            for _ in range(30):
                trial = family.deviance(y, eta + change) + (u + step) @ (u + step)
                if trial <= deviance * (1 + 1e-11):
                    break
                step, change = step / 2, change / 2
            u, eta, deviance = u + step, eta + change, trial
        raise np.linalg.LinAlgError("the random effects did not settle")
