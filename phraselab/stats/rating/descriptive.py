"""Means of ratings, with intervals that allow for participants and items."""

from typing import Any

import numpy as np
import pandas as pd

from phraselab.design.rating.scale import Scale
from phraselab.design.rating.sets import natural
from phraselab.stats.variance import Variance


def z_scores(ratings: pd.DataFrame) -> pd.Series:
    """Each rating against its participant's own mean and SD; 0 if they never vary."""
    theirs = ratings.groupby("participant", observed=True)["rating"]
    spread = theirs.transform("std")
    return ((ratings["rating"] - theirs.transform("mean")) / spread.where(spread > 0)).fillna(0.0)


def mean_interval(values: np.ndarray, *groupings: np.ndarray) -> tuple[float, float] | None:
    """The 95% interval of a mean, from its variance clustered by each grouping.

    Their sum, less the variance of single ratings, which both hold (Cameron, Gelbach and Miller
    2011), and no less than any of the three. A grouping with one level says nothing, and is left
    out.
    """
    size = len(values)
    residuals = (values - values.mean()) / size
    sums = [np.bincount(pd.factorize(group)[0], residuals) for group in groupings]
    if len(sums[0]) < 2:
        return None
    parts = [(s @ s * len(s) / (len(s) - 1), len(s) - 1) for s in sums if len(s) > 1]
    single = residuals @ residuals * size / (size - 1)
    variances = [variance for variance, _ in parts]
    total = max(sum(variances) - single * (len(parts) - 1), single, *variances)
    doubt = sum(variance**2 / df for variance, df in parts)
    fewest = min(df for _, df in parts)
    df = np.clip(total**2 / doubt, fewest, size - 1) if doubt else fewest
    reach = Variance(float(total), float(df)).reach
    return float(values.mean() - reach), float(values.mean() + reach)


def condition_rows(ratings: pd.DataFrame, scale: Scale) -> list[dict[str, Any]]:
    """For one set: each condition's distribution, and its raw and z-scored mean."""
    rows = []
    for condition, part in ratings.groupby("condition", observed=True):
        raw, z = part["rating"].to_numpy(float), part["z"].to_numpy()
        groupings = part["participant"].to_numpy(), part["item"].to_numpy()
        ends, z_ends = mean_interval(raw, *groupings), mean_interval(z, *groupings)
        low, high = np.clip(ends, scale.low, scale.high).tolist() if ends else (None, None)
        z_low, z_high = z_ends or (None, None)
        counts = np.bincount(raw.astype(int) - scale.low, minlength=scale.size)
        rows.append(
            {"condition": condition, "mean": float(raw.mean()), "low": low, "high": high}
            | {"answers": len(raw), "sd": float(raw.std(ddof=1)) if len(raw) > 1 else None}
            | {"z": float(z.mean()), "z_low": z_low, "z_high": z_high, "counts": counts.tolist()}
        )
    return sorted(rows, key=lambda row: natural(row["condition"]))
