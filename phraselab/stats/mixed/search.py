"""Newton's method over the coefficients and the covariances, which may become singular."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from phraselab.progress import Progress
from phraselab.stats.mixed.derivatives import Point
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.step import best_step
from phraselab.stats.mixed.structure import Array

MOST_STEPS = 500  # a few is usual, but many slopes for very few groups can take a hundred
NEAR = 2.0  # in log-likelihood: from here on, past steps tell the curvature at the optimum
NEGLIGIBLE = 1e-3  # a gain that may be lost in the rounding of the log-likelihood

P = TypeVar("P", bound=Point)


class Runaway(np.linalg.LinAlgError):
    """The variance of the term in place `term` grows without bound."""

    def __init__(self, term: int) -> None:
        super().__init__(term)
        self.term = term


@dataclass
class Optimum(Generic[P]):
    """The last point evaluated, and the last small step, which needs no evaluation."""

    point: P
    step: Array
    gain: float
    steps: int


def maximise(point: P, solver: Solver, largest: float, progress: Progress) -> Optimum[P]:
    """Raises LinAlgError, naming the reason, if it finds no maximum with variances to `largest`."""
    p, blocks = len(point.beta), point.covariance.blocks
    turn = np.eye(p + blocks.count)  # from a point's own coordinates to common ones
    secants: list[tuple[Array, Array]] = []
    last, previous = None, 0.0
    for steps in range(1, MOST_STEPS + 1):
        progress(1 - 6 / (5 + steps), f"Searching, step {steps}")
        quadratic = point.quadratic()
        turn[p:, p:] = blocks.congruence(point.covariance.rotation)
        gradient = turn @ quadratic.gradient
        secants = [*secants, (last[0], last[1] - gradient)] if last else []
        recent = [(s @ turn, y @ turn) for s, y in secants[-4 - blocks.count // 4 :]]
        information = _with_secants(quadratic.information, recent)
        step = best_step(point, quadratic._replace(information=information))
        gain = float(step @ (quadratic.gradient - information @ step / 2))
        # A Gaussian fit evaluates its last step, so gains that fall this fast need no confirming.
        plunging = not p and 0 < gain < NEGLIGIBLE * min(previous, 1)
        settled, previous = plunging or abs(gain) < solver.gain_tolerance, gain
        variances, growth = point.covariance.variances, step[p:][blocks.diagonal]
        # A step may overshoot, so a huge variance counts only if it is not on its way back.
        for run in np.flatnonzero((variances > largest) & (settled | (growth > 0))):
            raise Runaway(blocks.term_of_effect[run])
        if settled:
            return _last_step(point, step, gain, steps)
        step /= max((growth / (1 + 9 * variances)).max(), 1)
        for _ in range(20):
            trial = point.moved(step)
            if trial.loglik > point.loglik - solver.slack:
                break
            if gain < NEGLIGIBLE and step @ quadratic.gradient < solver.gain_tolerance * 10:
                return Optimum(point, 0 * step, 0.0, steps)
            step /= 3
        else:
            raise np.linalg.LinAlgError("no step raised the likelihood")
        last = (turn @ step, gradient) if gain < NEAR else None
        point = trial
    raise np.linalg.LinAlgError(f"it was still moving after {MOST_STEPS} steps")


def _last_step(point: P, step: Array, gain: float, steps: int) -> Optimum[P]:
    """A last step that changes the rank of Σ is evaluated, since the Hessian depends on that."""
    after = point.covariance.moved(step[len(point.beta) :])
    if np.array_equal(after.live, point.covariance.live):
        return Optimum(point, step, gain, steps)
    return Optimum(point.moved(step), 0 * step, 0.0, steps)


def _with_secants(information: Array, secants: list[tuple[Array, Array]]) -> Array:
    """BFGS updates, which make the matrix agree with the gradients seen."""
    for step, change in secants:
        image = information @ step
        seen, modelled = step @ change, step @ image
        if seen > 0.02 * modelled > 0:
            information = information + change[:, None] * (change / seen)
            information -= image[:, None] * (image / modelled)
    return information
