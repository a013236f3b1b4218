"""All that is reported of one mixed model: its fit, means, tests, a comparison and R code."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.formula.calls import columns_in
from phraselab.stats.mixed import (
    Fit,
    compare,
    contrasts,
    fit,
    marginal_means,
    r_script,
    term_tests,
)

USUAL_MEANS = 24  # shown without being asked for
MOST_CONTRASTED = 12  # means, which make 66 pairs

Definition = Mapping[str, Any]  # name, formula, family, reml, and a list of predictors as means


def report_parts(
    table: pd.DataFrame, model: Definition, other: Definition | None, data_file: str
) -> Iterator[dict[str, Any]]:
    """The report's parts, the quickest first. `problems` says why any of them is missing."""
    fitted = _fit(model, table)
    opening = r_script({}, data_file)
    code = r_script({model["name"]: fitted}, data_file).removeprefix(opening)
    yield {"fit": fitted.as_dict(), "r_code": code}
    problems: dict[str, str] = {}
    steps = {
        "means": lambda: _means(fitted, model["means"] or _usual_predictors(fitted)),
        "comparison": lambda: {"comparison": _comparison(fitted, model, other)} if other else {},
        "terms": lambda: {"terms": term_tests(fitted)},
    }
    for name, step in steps.items():
        try:
            yield step()
        except InputError as error:
            problems[name] = str(error)
            yield {"problems": problems}


def _fit(model: Definition, table: pd.DataFrame) -> Fit:
    fitted = fit(model["formula"], table, model["family"], model["reml"])
    fitted.require_estimates()
    return fitted


def _usual_predictors(fitted: Fit) -> list[str]:
    """The first categories, while their combinations are few; or else the first number."""
    design = fitted.source.design
    names = dict.fromkeys(
        n for node in design.fixed.part.variables for n in sorted(columns_in(node))
    )
    sizes, chosen, cells = _categories(fitted), [], 1
    for name in filter(sizes.__contains__, names):
        if cells * sizes[name] <= USUAL_MEANS:
            chosen.append(name)
            cells *= sizes[name]
    return chosen or [name for name in names if name not in sizes][:1]


def _categories(fitted: Fit) -> dict[str, int]:
    """How many values each column has that is a category in the model, or has just two."""
    design = fitted.source.design
    sizes = design.frame.table.iloc[design.frame.rows].nunique()
    factors = {name for node in design.fixed.factors for name in columns_in(node)}
    return {str(name): size for name, size in sizes.items() if name in factors or size == 2}


def _means(fitted: Fit, predictors: list[str]) -> dict[str, Any]:
    if not predictors:
        return {}
    means = marginal_means(fitted, predictors)
    # Differences between a number's quartiles would only repeat its coefficient.
    categories = [name for name in predictors if name in _categories(fitted)]
    numbers = [name for name in predictors if name not in categories]
    contrasted = categories and 1 < len(means) <= MOST_CONTRASTED
    return {
        "means_of": predictors,
        "at_quartiles": numbers,
        "means": means,
        "contrasts": contrasts(fitted, categories, numbers) if contrasted else [],
    }


def _comparison(fitted: Fit, model: Definition, other: Definition) -> dict[str, Any]:
    """Where gaps leave the two with different rows, both are fitted again to the shared ones."""
    table = fitted.source.design.frame.table
    try:
        fits = [_fit(other, table), fitted]
    except InputError as error:
        raise InputError(f"{other['name']} could not be fitted. {error}") from None
    theirs, ours = (one.source.design.frame.rows for one in fits)
    if narrowed := not np.array_equal(theirs, ours):
        shared = table.iloc[np.intersect1d(theirs, ours)]
        fits = [_fit(other, shared), _fit(model, shared)]
    return compare(fits[0], fits[1]) | {
        "names": [other["name"], model["name"]],
        "narrowed": narrowed,
    }
