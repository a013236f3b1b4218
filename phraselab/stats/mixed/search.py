"""Newton's method over the coefficients and the variances, which may reach zero."""

from dataclasses import dataclass

import numpy as np

from phraselab.stats.mixed.derivatives import Derivatives
from phraselab.stats.mixed.laplace import ZERO_VARIANCE, Model, Point
from phraselab.stats.mixed.structure import Array

MOST_STEPS = 100
RUNAWAY_SD = 10.0  # in log-odds: one standard deviation from even odds is then 22,000 to 1
RUNAWAY_RATIO = 1e4  # to the residual standard deviation
NEAR = 2.0  # in log-likelihood: from here on, past steps tell the curvature at the optimum


@dataclass
class Optimum:
    """The last point evaluated, and the last small step, which needs no evaluation."""

    point: Point
    derivatives: Derivatives
    step: Array
    gain: float
    steps: int

    @property
    def parameters(self) -> Array:
        return self.point.parameters + self.step

    @property
    def effects(self) -> Array:
        return self.point.effects + self.derivatives.effects_slope @ self.step


def maximise(model: Model, parameters: Array, effects: Array) -> Optimum:
    """Raises LinAlgError, naming the reason, if there is no maximum to be found."""
    point = Point(model, parameters, effects)
    derivatives = Derivatives(point)
    secants: list[tuple[Array, Array]] = []
    for steps in range(1, MOST_STEPS + 1):
        information = _with_secants(derivatives.information, secants[-4:])
        step = _bounded_step(point, derivatives.gradient, information)
        gain = float(step @ (derivatives.gradient - information @ step / 2))
        settled = abs(gain) < model.solver.gain_tolerance
        _check_bounded(point, settled | (step[len(point.beta) :] > 0))
        if settled:
            return Optimum(point, derivatives, step, gain, steps)
        trial = _advance(point, derivatives, step)
        gradient, derivatives = derivatives.gradient, Derivatives(trial)
        secant = trial.parameters - point.parameters, gradient - derivatives.gradient
        secants = [*secants, secant] if gain < NEAR else []
        point = trial
    raise np.linalg.LinAlgError(f"it was still moving after {MOST_STEPS} steps")


def _check_bounded(point: Point, staying: Array) -> None:
    """A step may overshoot, so a huge variance counts only if it is not on its way back."""
    limit = RUNAWAY_RATIO if point.model.family.has_dispersion else RUNAWAY_SD
    for k in np.flatnonzero((point.variances > limit**2) & staying):
        raise np.linalg.LinAlgError(
            f"{point.model.structure.terms[k].name} all but determines the outcome (separation), "
            "so its variance has no finite estimate"
        )


def _with_secants(information: Array, secants: list[tuple[Array, Array]]) -> Array:
    """BFGS updates, which make the matrix agree with the gradients seen."""
    for step, change in secants:
        image = information @ step
        if step @ change > 0.02 * (step @ image) > 0:
            information = information + np.outer(change, change) / (step @ change)
            information -= np.outer(image, image) / (step @ image)
    return information


def _bounded_step(point: Point, gradient: Array, information: Array) -> Array:
    """The maximum of the quadratic model within a box, by an active-set method."""
    structure, s = point.model.structure, point.variances
    # A variance that the data clearly show may fall only by stages; a faint one straight to zero.
    clear = structure.sum_by_term(point.excess) > np.diff(structure.starts)
    unbounded = np.full(len(point.beta), np.inf)
    lower = np.r_[-unbounded, np.where(clear, s / 10, ZERO_VARIANCE) - s]
    upper = np.r_[unbounded, 1 + 9 * s]
    unit = 1 / np.sqrt(information.diagonal())
    scaled = information * np.outer(unit, unit) + 1e-9 * np.eye(len(unit))
    step, free = np.zeros(len(unit)), np.ones(len(unit), bool)
    for _ in range(10 * len(s) + 1):
        slope = (gradient - information @ step) * unit
        move = np.zeros(len(step))
        move[free] = np.linalg.solve(scaled[np.ix_(free, free)], slope[free]) * unit[free]
        bound = np.where(move < 0, lower, upper)
        room = np.divide(bound - step, move, out=np.full(len(step), np.inf), where=move != 0)
        first = room.argmin()
        step += min(room[first], 1) * move
        if room[first] < 1:
            step[first], free[first] = bound[first], False
            continue
        slope = (gradient - information @ step) * unit
        pull = np.where(step <= lower, slope, -slope) * ~free
        if pull.max() < 1e-9:
            break
        free[pull.argmax()] = True
    return step


def _advance(point: Point, derivatives: Derivatives, step: Array) -> Point:
    for _ in range(20):
        trial = moved(point, derivatives, step)
        if trial.loglik > point.loglik - point.model.solver.slack:
            return trial
        step = step / 3
    raise np.linalg.LinAlgError("no step raised the likelihood")


def moved(point: Point, derivatives: Derivatives, step: Array) -> Point:
    parameters = point.parameters + step
    variances = parameters[len(point.beta) :]
    variances[variances < 2 * ZERO_VARIANCE] = ZERO_VARIANCE
    return Point(point.model, parameters, point.effects + derivatives.effects_slope @ step)
