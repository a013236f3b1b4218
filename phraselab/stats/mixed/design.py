"""From a formula and a table to an outcome, a fixed-effects matrix and random terms."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from phraselab.errors import InputError
from phraselab.stats.mixed.columns import as_categories, complete_rows
from phraselab.stats.mixed.expressions import CONSTANTS, FUNCTIONS
from phraselab.stats.mixed.formula import (
    MixedFormula,
    RandomTerm,
    computed_from,
    explaining_errors,
    variables_of,
)
from phraselab.stats.mixed.structure import Array, Term, make_term

INTERCEPT = "(Intercept)"
MOST_CATEGORIES = 500


@dataclass(frozen=True)
class Design:
    y: Array
    x: Array
    names: list[str]
    terms: list[Term]
    warnings: list[str]


def build_design(formula: MixedFormula, table: pd.DataFrame, family: str) -> Design:
    table, warnings = complete_rows(formula, table)
    y = _outcome(formula.outcome, table, family, warnings)
    terms = [term for random in formula.random for term in _terms(random, table)]
    for k, term in enumerate(terms):
        if term.name in [earlier.name for earlier in terms[:k]]:
            raise InputError(f"The random effect {term.name} appears twice in the formula.")
    return Design(y, *_matrix(formula.fixed, table), terms, warnings)


def _matrix(part: SimpleFormula, table: pd.DataFrame) -> tuple[Array, list[str]]:
    used = table[sorted(variables_of(part))]
    for name in used.columns:
        used[name] = _predictor(used[name], computed=name in computed_from(part))
    with np.errstate(all="ignore"), explaining_errors():
        context = FUNCTIONS | CONSTANTS
        matrix = part.get_model_matrix(used, context=context, output="numpy", na_action="ignore")
    # A true-or-false column keeps its own name, and the level 2.0 of factor(k) is written 2.
    names = [re.sub(r"\[T\.True]|(?<=\d)\.0(?=])", "", n) for n in matrix.model_spec.column_names]
    if names and str(part[0]) == "1":
        names[0] = INTERCEPT
    values = np.asarray(matrix, float).reshape(len(table), len(names))
    for k in np.flatnonzero(~np.isfinite(values).all(axis=0)):
        row = table.index[np.isfinite(values[:, k]).argmin()] + 1
        raise InputError(f"{names[k]} is infinite or undefined in data row {row}.")
    return values, names


def _predictor(column: pd.Series, *, computed: bool) -> pd.Series:
    """As in R, true and false are categories, except in arithmetic."""
    if is_bool_dtype(column) and not computed:
        return column.astype(bool).astype(pd.CategoricalDtype([False, True]))
    if is_numeric_dtype(column):
        # Powers and products of integers could overflow.
        return column.astype(float)
    column = as_categories(column)
    if (count := len(column.cat.categories)) > MOST_CATEGORIES:
        raise InputError(
            f"{column.name} has {count:,} categories; the limit for a predictor is "
            f"{MOST_CATEGORIES}. Make it a random effect: (1|{column.name})."
        )
    if count < 2:
        raise InputError(f"{column.name} has only one category, so it can have no effect.")
    return column


def _outcome(part: SimpleFormula, table: pd.DataFrame, family: str, warnings: list[str]) -> Array:
    name = part[0].factors[0].expr
    if name in table and not is_numeric_dtype(table[name]):
        levels = as_categories(table[name]).cat.categories
        if family == "gaussian" or len(levels) > 2:
            wanted = "numbers" if family == "gaussian" else "two values"
            raise InputError(f"The outcome {name} must hold {wanted}, not {_some(levels)}.")
        warnings.append(f"The model is of the probability that {name} is {levels[-1]!r}.")
        return (table[name] == levels[-1]).to_numpy(float)
    values, names = _matrix(part, table)
    if len(names) > 2:
        raise InputError(f"The outcome {name} must be one column.")
    y = np.ascontiguousarray(values[:, -1])  # of two categories, the second
    if family == "binomial" and not np.all((y == 0) | (y == 1)):
        held = _some([f"{value:g}" for value in np.unique(y)[:5]])
        raise InputError(
            f"A binomial outcome holds 0 and 1, but {name} holds {held}. "
            "For ratings or measurements, use the gaussian family."
        )
    return y


def _some(values: pd.Index | list[str]) -> str:
    return ", ".join(map(str, values[:4])) + (" and more" if len(values) > 4 else "")


def _terms(random: RandomTerm, table: pd.DataFrame) -> list[Term]:
    plain = [str(term) for term in random.effects] == ["1"]
    slopes, names = (np.empty(0), [INTERCEPT]) if plain else _matrix(random.effects, table)
    if not names:
        raise InputError(f"{random.text} has neither an intercept nor a slope.")
    if len(names) > 1 and not random.uncorrelated:
        raise InputError(
            f"Correlated random effects are not supported: {random.text}. "
            f"For uncorrelated ones, write {random.text.replace('|', '||')}."
        )
    group = table[random.group[0]]
    if len(random.group) > 1:
        group = pd.Series(list(table[list(random.group)].itertuples(index=False, name=None)))
    minus = table[random.minus] if random.minus else None
    terms = []
    for k, name in enumerate(names):
        if name == INTERCEPT:
            terms.append(make_term(random.group_name, group, minus=minus))
        elif not slopes[:, k].any():
            raise InputError(f"{name} is zero in every row, so it can have no slope.")
        else:
            label = f"{name}|{random.group_name}"
            terms.append(make_term(label, group, minus=minus, slope=slopes[:, k]))
    if minus is not None and not terms[0].values[0].any():
        raise InputError(f"The two columns of {random.text} are the same, so their effects cancel.")
    return terms
