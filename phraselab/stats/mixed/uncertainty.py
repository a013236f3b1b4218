"""The covariance of the coefficients, defined as in lme4."""

import numpy as np

from phraselab.stats.mixed.derivatives import Derivatives, is_positive
from phraselab.stats.mixed.laplace import ZERO_VARIANCE
from phraselab.stats.mixed.search import Optimum, moved
from phraselab.stats.mixed.structure import Array

LARGE_LEVERAGE = 0.6  # a linear predictor's posterior variance, past which `information` is rough


def coefficient_covariance(optimum: Optimum, *, every_parameter: bool) -> Array:
    """Given the variances if Gaussian; otherwise from the Hessian of all the parameters.

    Differences of gradients give the Hessian's rows for `every_parameter`. Failing that they give
    those of the intercept and the variances, and only when the approximation needs it.
    """
    point, derivatives = optimum.point, optimum.derivatives
    p = len(point.beta)
    given_variances = np.linalg.inv(derivatives.working[:p, :p])
    if point.model.family.has_dispersion or not p:
        return given_variances
    free = np.r_[np.ones(p, bool), optimum.parameters[p:] > 2 * ZERO_VARIANCE]
    measured = free.copy()
    if not every_parameter:
        measured[1:p] = False
        measured &= derivatives.mean_leverage > LARGE_LEVERAGE
    information = derivatives.information.copy()
    for k in np.flatnonzero(measured):
        step = np.zeros(len(free))
        step[k] = point.model.solver.difference_step / np.sqrt(derivatives.information[k, k])
        change = Derivatives(moved(point, derivatives, step)).gradient - derivatives.gradient
        information[k] = -change / step[k]
        information[~measured, k] = information[k, ~measured]
    for candidate in ((information + information.T) / 2, derivatives.information):
        if is_positive(candidate := candidate[np.ix_(free, free)]):
            return np.linalg.inv(candidate)[:p, :p]
    return given_variances  # two of the variances cannot be told apart
