"""How far raters agree, and how far their means would repeat with other raters."""

import numpy as np
from scipy.stats import rankdata

SPLITS = 100
RATINGS_SPLIT = 10_000_000  # a large study needs fewer splits to average over


def krippendorff_alpha(units: np.ndarray, values: np.ndarray, *, ordinal: bool) -> float | None:
    """Alpha over the units (codes from 0) that have two ratings or more.

    With the interval metric it is one minus a ratio of sums of squares, within units and in all.
    The ordinal metric is the interval metric on midranks.
    """
    paired = np.bincount(units)[units] > 1
    units, values = np.unique(units[paired], return_inverse=True)[1], values[paired]
    if not len(values) or np.ptp(values) == 0:
        return None
    values = rankdata(values) if ordinal else values.astype(float)
    sizes = np.bincount(units)
    squares = np.bincount(units, (values - (np.bincount(units, values) / sizes)[units]) ** 2)
    return float(1 - (squares * sizes / (sizes - 1)).sum() / len(values) / values.var(ddof=1))


def split_half(units: np.ndarray, raters: np.ndarray, values: np.ndarray) -> float | None:
    """The correlation of the units' means between random halves of their raters.

    It is averaged over seeded splits, and stepped up to the whole by Spearman and Brown's formula.
    """
    sizes = np.bincount(units)
    if (paired := sizes > 1).sum() < 3:
        return None
    ordered, people = np.sort(units), raters.max() + 1
    place = np.arange(len(units)) - (np.cumsum(sizes) - sizes)[ordered]
    halves = 2 * ordered + (place >= sizes[ordered] // 2)
    counts = np.bincount(halves, minlength=2 * len(sizes)).reshape(-1, 2)[paired]
    draw, found = np.random.default_rng(1), []
    for _ in range(min(SPLITS, max(5, RATINGS_SPLIT // len(units)))):
        # One shuffle of the raters serves all units, so a person tends to stay in one half.
        order = np.argsort(units * people + draw.permutation(people)[raters])
        means = np.bincount(halves, values[order], 2 * len(sizes)).reshape(-1, 2)[paired] / counts
        if np.ptp(means, axis=0).all():
            found.append(np.asarray(np.corrcoef(means.T))[0, 1])
    if not found:
        return None
    half = max(float(np.mean(found)), 0.0)
    return 2 * half / (1 + half)
