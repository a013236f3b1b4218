"""Estimated marginal means, and their pairwise contrasts, as R's emmeans defines them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from phraselab.errors import InputError
from phraselab.formula.calls import level_name
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.grid import At, Grid
from phraselab.stats.mixed.new_rows import combinations_for
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.structure import Array
from phraselab.stats.mixed.uncertainty import Estimate, critical_ratio

ADJUSTMENTS = ("tukey", "holm", "bonferroni", "none")

Row = dict[str, Any]


def marginal_means(fit: Fit, predictors: Sequence[str], at: At | None = None) -> list[Row]:
    """The model's mean for each combination of some predictors' values, averaged over the rest.

    Each row has a `name`, its `levels`, and `estimate`, `se`, `low` and `high` on the model's
    scale; a Gaussian fit adds `df`, and a binomial one `probability` with its bounds. They are
    None for a mean that needs a combination of categories which the data lack.
    """
    grid = Grid(fit.source.design, _listed(predictors), at or {})
    rows = []
    for cell, found in zip(
        grid.cells, _estimates(fit, grid.columns(), grid.offsets()), strict=True
    ):
        row = {key: found[key] for key in ("estimate", "se", "df", "low", "high") if key in found}
        if fit.family == "binomial":
            for key, end in (("", "estimate"), ("_low", "low"), ("_high", "high")):
                row[f"probability{key}"] = float(expit(found[end]))
        rows.append({"name": _name(cell), "levels": cell, **_plain(row)})
    return rows


def contrasts(
    fit: Fit,
    predictors: Sequence[str],
    by: Sequence[str] = (),
    adjust: str = "tukey",
    at: At | None = None,
) -> list[Row]:
    """Every difference of two marginal means, within each combination of the `by` predictors.

    `p`, `low` and `high` allow for the other contrasts of the same combination; with holm, the
    intervals are Bonferroni's. `p_unadjusted` does not.
    """
    if adjust not in ADJUSTMENTS:
        raise InputError(f"The adjustment must be one of {', '.join(ADJUSTMENTS)}.")
    predictors, by = _listed(predictors), _listed(by)
    grid = Grid(fit.source.design, [*by, *predictors], at or {})
    means = math.prod(grid.shape[len(by) :])
    if means < 2:
        raise InputError("Contrasts need a predictor with two values or more.")
    if (count := len(grid.cells) * (means - 1) // 2) > limits.MOST_CONTRASTS:
        raise InputError(f"That makes {count:,} contrasts; the limit is {limits.MOST_CONTRASTS:,}.")
    starts = np.arange(0, len(grid.cells), means)[:, None]
    first, second = ((starts + side).ravel() for side in np.triu_indices(means, 1))
    columns, offsets = grid.columns(), grid.offsets()
    found = _estimates(fit, columns[first] - columns[second], offsets[first] - offsets[second])
    size = len(found) // len(starts)
    for start in range(0, len(found), size):
        _adjust(found[start : start + size], means, adjust)
    rows = []
    for a, b, estimate in zip(first, second, found, strict=True):
        sides = [{name: grid.cells[k][name] for name in predictors} for k in (a, b)]
        within = {name: grid.cells[a][name] for name in by}
        name = " - ".join(map(_name, sides)) + (f" | {_name(within)}" if by else "")
        rows.append(
            {"name": name, "first": sides[0], "second": sides[1], "by": within} | _plain(estimate)
        )
    return rows


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _name(cell: Mapping[str, Any]) -> str:
    """Such as "short, noun"; a number or a truth value needs its column's name too."""
    return ", ".join(
        value if isinstance(value, str) else f"{name}={level_name(value)}"
        for name, value in cell.items()
    )


def _plain(row: Mapping[str, float]) -> Row:
    return {key: value if math.isfinite(value) else None for key, value in row.items()}


def _estimates(fit: Fit, columns: Array, offsets: Array) -> list[Estimate]:
    uncertainty = fit.require_estimates()
    combinations, determined = combinations_for(fit, columns)
    combinations[~determined] = np.nan
    with np.errstate(all="ignore"):
        return uncertainty.estimates(combinations, offsets)


def _adjust(family: list[Estimate], means: int, adjust: str) -> None:
    """Corrects one family of contrasts in place. Those without an estimate do not count."""
    # Imported here because their libraries would double the time that every fit takes to start.
    from phraselab.stats.mixed import tukey
    from phraselab.stats.multiplicity import holm

    for one in family:
        one["p_unadjusted"] = one.p
    tested = [one for one in family if math.isfinite(one.p)]
    if adjust == "none" or len(tested) < 2:
        return
    if len(tested) < len(family):
        means = math.ceil((1 + math.sqrt(1 + 8 * len(tested))) / 2 - 1e-9)
    for one, stepped in zip(tested, holm([one.p for one in tested]), strict=True):
        df = one.get("df")
        if adjust == "tukey":
            one["p"], critical = tukey.p_value(one.z, means, df), tukey.critical(0.05, means, df)
        else:
            one["p"] = stepped if adjust == "holm" else min(one.p * len(tested), 1.0)
            critical = float(critical_ratio(0.05 / len(tested), df))
        one["low"], one["high"] = one.estimate - critical * one.se, one.estimate + critical * one.se
