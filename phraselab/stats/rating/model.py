"""One experiment's mixed model: its effects, the tests of its terms, and pairwise contrasts.

Wald tests against the normal distribution reject too often with the usual one or two dozen items.
So they are referred to t and F, on the degrees of freedom that the smaller of the two samples has.
"""

import re
from collections.abc import Callable, Sequence
from itertools import combinations, groupby
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from phraselab.design.rating.factors import Factors
from phraselab.design.rating.scale import SLIDER, Scale
from phraselab.design.rating.sets import natural
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.mixed import Fit, fit
from phraselab.stats.multiplicity import holm
from phraselab.stats.rating.coding import CodedTerm, crossed, sum_coded
from phraselab.stats.rating.structure import Structure, maximal, simpler
from phraselab.stats.variance import Variance

Row = dict[str, Any]


def fit_experiment(
    ratings: pd.DataFrame, factors: Factors, scale: Scale, progress: Progress = silent
) -> Row:
    """The model of one set's ratings. Raises InputError with the reason if they allow none.

    Without `factors`, or while some of their combinations are unrated, conditions are one factor.
    """
    ratings = ratings.astype(dict.fromkeys(("participant", "item", "condition"), str))
    conditions = sorted(ratings["condition"].unique(), key=natural)
    if len(conditions) < 2:
        raise InputError("Only one condition has been rated.")
    if not crossed(factors, conditions):
        factors = {"condition": {condition: condition for condition in conditions}}
    columns = sum_coded(factors, conditions)
    structure = maximal(ratings, factors, columns)
    if "participant" not in structure.slopes and ratings["participant"].nunique() < 3:
        raise InputError("The model needs at least three participants.")
    if not structure.slopes:
        raise InputError("No participant and no item has enough ratings for a mixed model.")
    df = _degrees(ratings, structure, columns)
    family = _family(ratings, scale)
    place = pd.Categorical(ratings["condition"], conditions).codes
    table = ratings[["participant", "item"]].assign(
        rating=ratings["rating"] > ratings["rating"].min()
        if family == "binomial"
        else ratings["rating"],
        **{column.symbol: column.codes[place] for column in columns},
    )
    model, structure, steps = _fit_by_rule(table, columns, structure, family, progress)
    uncertainty = model.require_estimates()
    estimates, root = uncertainty.coefficients[-len(columns) :], uncertainty.root[-len(columns) :]
    covariance = root @ root.T

    def tested(weights: np.ndarray) -> Row:
        estimate = float(weights @ estimates)
        found = Variance(float(weights @ covariance @ weights), df).test(estimate)
        found["t"] = found.pop("z")
        return {"estimate": estimate, **found}

    means = ratings.groupby("condition", observed=True)["rating"].mean()[conditions]
    return {
        "family": family,
        "formula": structure.formula(columns),
        "factors": {name: {c: levels[c] for c in conditions} for name, levels in factors.items()},
        "conditions": conditions,
        "coding": {c.symbol: {"term": c.name, "codes": c.codes.tolist()} for c in columns},
        "correlated": structure.correlated,
        "simplified": steps,
        "random": _random_effects(model, structure),
        "thresholds": {name: found.estimate for name, found in model.thresholds.items()},
        "loglik": model.loglik,
        "df": df,
        "effects": [
            {"term": column.name, **tested(weights)}
            for column, weights in zip(columns, np.eye(len(columns)), strict=True)
        ],
        "tests": [
            test | _size_of(term, factors, means, columns, tested)
            for term, test in _term_tests(columns, estimates, covariance, df).items()
        ],
        "contrasts": _contrasts(conditions, columns, tested),
    }


def _family(ratings: pd.DataFrame, scale: Scale) -> str:
    if (used := ratings["rating"].nunique()) < 2:
        raise InputError("All the ratings are the same.")
    return "gaussian" if scale.kind == SLIDER else "binomial" if used == 2 else "ordinal"


def _degrees(ratings: pd.DataFrame, structure: Structure, columns: Sequence[CodedTerm]) -> int:
    """The participants or items, whichever are fewer, less the means that they are spread over."""
    found = []
    for group in structure.slopes:
        rated = ratings.groupby(group, observed=True)["condition"].nunique()
        groups = round((len(columns) + 1) / max(rated.max(), 1))
        within = structure.slopes[group] and len(structure.slopes[group]) == len(columns)
        found.append(len(rated) - (1 if within else groups))
    return max(1, min(found))


def _fit_by_rule(
    table: pd.DataFrame,
    columns: Sequence[CodedTerm],
    structure: Structure,
    family: str,
    progress: Progress,
) -> tuple[Fit, Structure, list[str]]:
    """The first structure that fits, with a sentence for each step down to it."""
    steps: list[str] = []
    ladder = simpler(structure)
    while True:
        formula, reml = structure.formula(columns), family == "gaussian"
        try:
            model = fit(formula, table, family, reml, na_is_word=True, progress=progress)
        except InputError as error:
            raise InputError(_in_own_words(str(error), columns)) from None
        if model.converged and not (model.singular and structure.correlated):
            return model, structure, steps
        if not (step := next(ladder, None)):
            raise InputError(_in_own_words(model.warnings[-1], columns))
        structure, fault = step[0], "was singular" if model.converged else "did not converge"
        steps.append(f"The fit {fault}, so {step[1]} were dropped.")


def _in_own_words(message: str, columns: Sequence[CodedTerm]) -> str:
    names = {column.symbol: column.name for column in columns}
    return re.sub(r"\bx\d+\b", lambda found: names.get(found[0], found[0]), message)


def _random_effects(model: Fit, structure: Structure) -> list[Row]:
    return [
        {"group": group, "term": name, "symbol": symbol, "sd": model.sd.get(key, 0.0)}
        for group, slopes in structure.slopes.items()
        for name, symbol, key in [
            ("intercept", "1", group),
            *((slope.name, slope.symbol, f"{slope.symbol}|{group}") for slope in slopes),
        ]
    ]


def _term_tests(
    columns: Sequence[CodedTerm], estimates: np.ndarray, covariance: np.ndarray, df: int
) -> dict[tuple[str, ...], Row]:
    """A Wald F test of each main effect and interaction, given all the others."""
    rows = {}
    for term, places in groupby(range(len(columns)), key=lambda k: columns[k].factors):
        own = list(places)
        values, size = estimates[own], len(own)
        wald = values @ np.linalg.solve(covariance[np.ix_(own, own)], values)
        # As for Hotelling's T², since the covariance is itself estimated from the same sample.
        rest = max(df - size + 1, 1)
        f = float(wald * rest / (size * df))
        test = {"f": f, "df": size, "denominator_df": rest, "p": float(fdtrc(size, rest, f))}
        rows[term] = {"term": ":".join(term), **test}
    return rows


def _size_of(
    term: Sequence[str],
    factors: Factors,
    means: pd.Series,
    columns: Sequence[CodedTerm],
    tested: Callable[[np.ndarray], Row],
) -> Row:
    """A term as a difference between each factor's highest and lowest `levels`.

    For an interaction that is a difference of differences. `points` is the same in raw means.
    """
    levels, weights = {}, np.ones(len(means))
    for factor in term:
        level = means.index.map(factors[factor]).to_numpy()
        ranked = means.groupby(level).mean().sort_values(kind="stable").index
        levels[factor] = [ranked[-1], ranked[0]]
        weights *= 1.0 * (level == ranked[-1]) - (level == ranked[0])
    weights *= 2 ** len(term) / np.abs(weights).sum()  # which averages over the other factors
    found = tested(np.array([column.codes @ weights for column in columns]))
    size = {key: found[key] for key in ("estimate", "low", "high")}
    return {"levels": levels, "points": float(weights @ means), **size}


def _contrasts(
    conditions: Sequence[str], columns: Sequence[CodedTerm], tested: Callable[[np.ndarray], Row]
) -> list[Row]:
    """Every difference between two conditions. `p` has Holm's correction; the interval has none."""
    codes = np.array([column.codes for column in columns]).T
    rows = [
        {"first": conditions[a], "second": conditions[b], **tested(codes[a] - codes[b])}
        for a, b in combinations(range(len(conditions)), 2)
    ]
    for row, corrected in zip(rows, holm([row["p"] for row in rows]), strict=True):
        row |= {"p_unadjusted": row["p"], "p": corrected}
    return rows
