"""Tukey's test: how often the largest of all pairwise t ratios among some means exceeds a value.

SciPy has this distribution, but takes a fifth of a second for one critical value, and every
contrast of a mixed model has degrees of freedom of its own.
"""

from functools import lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammainccinv, gammaincinv, ndtr

from phraselab.stats.mixed.uncertainty import critical_ratio, two_sided_p

_LOWEST = np.linspace(-12, 7, 77)  # places of the lowest mean, for the trapezoid rule
_DENSITY = np.exp(-(_LOWEST**2) / 2) / np.sqrt(2 * np.pi) * (_LOWEST[1] - _LOWEST[0])
_ABOVE = ndtr(-_LOWEST)


def p_value(ratio: float, means: int, df: float | None) -> float:
    """For a t ratio, or without `df` a normal one."""
    scales, weights = np.ones(1), np.ones(1)
    if df is not None:  # average over the estimated standard error, on a logarithmic grid
        ends = gammaincinv(df / 2, 1e-14), gammainccinv(df / 2, 1e-14)
        halves = np.geomspace(*ends, 60 if df > 10 else 400)
        logs = df / 2 * np.log(halves) - halves
        scales, weights = np.sqrt(2 * halves / df), np.exp(logs - logs.max())
    # Given the lowest mean, the chance that some other lies more than the range above it.
    beyond = ndtr(-_LOWEST - 2**0.5 * abs(ratio) * scales[:, None]) / _ABOVE
    with np.errstate(divide="ignore"):
        exceeds = -np.expm1((means - 1) * np.log1p(-np.minimum(beyond, 1)))
    p = weights @ exceeds @ (means * _DENSITY * _ABOVE ** (means - 1)) / weights.sum()
    # Far in the tail the grids are too coarse, but there the bound of one test is near enough.
    return float(np.clip(p, two_sided_p(ratio, df), 1))


@lru_cache(maxsize=64)
def critical(level: float, means: int, df: float | None) -> float:
    """The ratio whose p-value is `level`."""
    highest = critical_ratio(level / means**2, df)
    return brentq(lambda ratio: p_value(ratio, means, df) - level, 1, highest, rtol=1e-7)
