"""From starting values to the optimum and its uncertainty, for Gaussian and for logit models."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from phraselab.progress import Progress, within
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.derivatives import is_positive
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.gaussian import GaussianModel, GaussianPoint
from phraselab.stats.mixed.hessian import Information
from phraselab.stats.mixed.laplace import LogitPoint
from phraselab.stats.mixed.satterthwaite import Satterthwaite
from phraselab.stats.mixed.search import maximise
from phraselab.stats.mixed.structure import Array
from phraselab.stats.mixed.uncertainty import Uncertainty

RUNAWAY_SD = 10.0  # in log-odds: one standard deviation from even odds is then 22,000 to 1
RUNAWAY_RATIO = 1e4  # to the residual standard deviation
LARGE_LEVERAGE = 0.6  # a linear predictor's posterior variance, past which `information` is rough
SEARCH_SHARE = 0.7  # of the progress reported


@dataclass(frozen=True)
class Solution:
    """In the data's units, the effects have the covariance `scale`² times `covariance`."""

    loglik: float
    loglik_se: float
    steps: int
    uncertainty: Uncertainty
    covariance: Covariance
    effects: Array
    scale: float = 1.0
    residual: float | None = None


def solve_gaussian(
    model: GaussianModel,
    fixed: FixedEffects,
    start: Covariance,
    satterthwaite: bool,
    progress: Progress,
) -> Solution:
    """Standard errors are conditional on the covariances, as in lme4."""
    searching = within(progress, 0, SEARCH_SHARE)
    optimum = maximise(GaussianPoint(model, start), model.solver, RUNAWAY_RATIO**2, searching)
    point, gain = optimum.point, optimum.gain
    # All the results come from one point, so a last step that shows in them is evaluated.
    if gain > 1e-6:
        point, gain = point.moved(optimum.step), 0.0
    logdet, logdet_se = point.curvature.refine()
    scale, degrees = model.unit * float(np.sqrt(point.dispersion)), None
    if satterthwaite and model.p:
        degrees = Satterthwaite(point, fixed.to_original, within(progress, SEARCH_SHARE, 1))
    coefficients = fixed.to_original @ (model.shift + model.unit * point.coefficients)
    return Solution(
        float(point.fit_term - logdet / 2 + gain),
        logdet_se / 2,
        optimum.steps,
        Uncertainty(coefficients, scale * fixed.to_original @ point.root_inverse, degrees),
        point.covariance,
        model.unit * point.effects,
        scale,
        scale * model.mean_weight**0.5,
    )


def solve_logit(
    start: LogitPoint, fixed: FixedEffects, hessian: bool, progress: Progress
) -> Solution:
    """Standard errors come from the Hessian of all the parameters, as in glmer and clmm."""
    solver, p = start.model.solver, len(start.beta)
    optimum = maximise(start, solver, RUNAWAY_SD**2, within(progress, 0, SEARCH_SHARE))
    point, step = optimum.point, optimum.step
    logdet, logdet_se = point.curvature.refine()
    final = point.covariance.moved(step[p:])
    precise = hessian and solver.name == "exact"
    covariance = _coefficient_covariance(point, precise, within(progress, SEARCH_SHARE, 1))
    root = fixed.to_original @ np.linalg.cholesky(covariance)
    onto_live = final.rotation * final.live @ final.rotation.T
    return Solution(
        float(point.fit_term - logdet / 2 + optimum.gain),
        logdet_se / 2,
        optimum.steps,
        Uncertainty(fixed.to_original @ (point.beta + step[:p]), root),
        final,
        point.model.pattern.effects.transform(onto_live, point.effects_after(step)),
    )


def _coefficient_covariance(point: LogitPoint, precise: bool, progress: Progress) -> Array:
    """If it is to be `precise`, the Hessian is measured along the columns of its own inverse.

    Failing that it is measured for the intercept and for Σ, if the approximation needs it.
    """
    p, solver = len(point.beta), point.model.solver
    information = Information(point, solver.difference_step)
    rough, each = information.matrix.copy(), np.eye(len(information.free))
    if p and precise:
        for turn in count():
            share = within(progress, 1 - 4.0**-turn, 1 - 4.0 ** -(turn + 1))
            if not information.measure(np.linalg.solve(information.matrix, each[:, :p]), share):
                break
    elif p and not solver.is_quick and point.expansion.mean_leverage > LARGE_LEVERAGE:
        information.measure(np.delete(each, slice(1, p), axis=1), progress)
    for matrix in (information.matrix, rough):
        if is_positive(matrix):
            return np.linalg.inv(matrix)[:p, :p]
    return np.linalg.inv(point.expansion.working[:p, :p])  # some of Σ is not determined
