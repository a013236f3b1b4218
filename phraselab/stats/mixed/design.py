"""From a formula and a table to an outcome, a fixed-effects matrix and random terms."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from phraselab.errors import InputError
from phraselab.stats.mixed.formula import (
    CONSTANTS,
    FUNCTIONS,
    MixedFormula,
    RandomTerm,
    explaining_errors,
    variables_of,
)
from phraselab.stats.mixed.structure import Array, Term, make_term
from phraselab.tables.numbers import MISSING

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
    variables, groups = formula.variables, formula.groups
    for name in sorted((variables | groups) - set(table.columns)):
        close = get_close_matches(name, [str(column) for column in table.columns], 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"The table has no column {name}.{hint}")
    table = table[sorted(variables | groups)].reset_index(drop=True)
    if table.columns.has_duplicates:
        raise InputError(f"Two columns are named {table.columns[table.columns.duplicated()][0]}.")
    for name in variables:
        table[name] = _as_variable(table[name])
    warnings = []
    missing = table.isna()
    if count := int(missing.any(axis=1).sum()):
        where = ", ".join(table.columns[missing.any()])
        warnings.append(
            f"Left out {count:,} of {len(table):,} rows with missing values in {where}."
        )
        table = table.dropna()
    if table.empty:
        raise InputError(" ".join(["There are no rows to fit.", *warnings]))
    y = _outcome(formula.outcome, table, family, warnings)
    terms = [term for random in formula.random for term in _terms(random, table)]
    for k, term in enumerate(terms):
        if term.name in [earlier.name for earlier in terms[:k]]:
            raise InputError(f"The random effect {term.name} appears twice in the formula.")
    return Design(y, *_matrix(formula.fixed, table), terms, warnings)


def _as_variable(column: pd.Series) -> pd.Series:
    """Numbers as floats, and text as text, unless it is numbers with gaps or a typing error."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if is_numeric_dtype(column) or is_bool_dtype(column):
        return column.astype(float) if column.hasnans or is_bool_dtype(column) else column
    if column.dtype.kind in "mM":
        raise InputError(f"{column.name} holds dates or times; convert it to a number.")
    present = column.notna() & ~column.astype(str).str.lower().isin(MISSING)
    numbers = pd.to_numeric(column.where(present), errors="coerce").astype(float)
    odd = column[present & numbers.isna()]
    if odd.empty:
        return numbers
    if len(odd) < present.sum() / 10 and numbers.nunique() > 10:
        raise InputError(f"{column.name} holds numbers, but also the text {odd.iloc[0]!r}.")
    return column.astype(object).where(column.notna() & (column != ""))


def _matrix(part: SimpleFormula, table: pd.DataFrame) -> tuple[Array, list[str]]:
    used = table[sorted(variables_of(part))]
    for name, column in list(used.items()):
        if not is_numeric_dtype(column):
            used[name] = column.astype("category").cat.remove_unused_categories()
            if (count := len(used[name].cat.categories)) > MOST_CATEGORIES:
                raise InputError(
                    f"{name} has {count:,} categories; the limit for a predictor is "
                    f"{MOST_CATEGORIES}. Make it a random effect: (1|{name})."
                )
            if count < 2:
                raise InputError(f"{name} has only one category, so it can have no effect.")
        elif not re.search(rf"\b(C|factor)\(`?{re.escape(str(name))}\b", str(part)):
            used[name] = column.astype(float)  # products of small integer types would overflow
    with np.errstate(all="ignore"), explaining_errors():
        context = FUNCTIONS | CONSTANTS
        matrix = part.get_model_matrix(used, context=context, output="numpy", na_action="ignore")
    names = [INTERCEPT if name == "Intercept" else name for name in matrix.model_spec.column_names]
    values = np.asarray(matrix, float).reshape(len(table), len(names))
    for k in np.flatnonzero(~np.isfinite(values).all(axis=0)):
        row = table.index[np.isfinite(values[:, k]).argmin()] + 1
        raise InputError(f"{names[k]} is infinite or undefined in data row {row}.")
    return values, names


def _outcome(part: SimpleFormula, table: pd.DataFrame, family: str, warnings: list[str]) -> Array:
    name = str(part[0])
    if name in table and not is_numeric_dtype(table[name]):
        levels = table[name].astype("category").cat.remove_unused_categories().cat.categories
        if family == "gaussian" or len(levels) > 2:
            wanted = "numbers" if family == "gaussian" else "two values"
            raise InputError(f"The outcome {name} must hold {wanted}, not {_some(levels)}.")
        warnings.append(f"The model is of the probability that {name} is {levels[-1]!r}.")
        return (table[name] == levels[-1]).to_numpy(float)
    values, names = _matrix(part, table)
    if len(names) > 2:
        raise InputError(f"The outcome {name} must be one column.")
    y = np.ascontiguousarray(values[:, -1])
    if family == "binomial" and not np.all((y == 0) | (y == 1)):
        raise InputError(
            f"A binomial outcome holds 0 and 1, but {name} holds {_some(pd.Index(np.unique(y)))}. "
            "For ratings or measurements, use the gaussian family."
        )
    return y


def _some(values: pd.Index) -> str:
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
