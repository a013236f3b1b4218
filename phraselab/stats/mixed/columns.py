"""The columns that a formula reads, typed as R would type them, on the rows that have them all."""

from difflib import get_close_matches

import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from phraselab.errors import InputError
from phraselab.stats.mixed.formula import MixedFormula
from phraselab.tables.numbers import MISSING

# In text, only R's own mark counts as missing: "none" and "null" are words.
MISSING_TEXT = ["", "NA"]


def complete_rows(formula: MixedFormula, table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table, indexed by row number from 0, and a warning if rows were left out."""
    needed = sorted(formula.variables | formula.groups)
    if absent := [name for name in needed if name not in table.columns]:
        close = get_close_matches(absent[0], [str(column) for column in table.columns], 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"The table has no column {absent[0]}.{hint}")
    table = table[needed].reset_index(drop=True)
    if table.columns.has_duplicates:
        raise InputError(f"Two columns are named {table.columns[table.columns.duplicated()][0]}.")
    for name in needed:
        if not is_numeric_dtype(table[name]):
            table[name] = _with_gaps(table[name], is_group=name not in formula.variables)
        if name in formula.variables:
            table[name] = _as_variable(table[name])
    missing, warnings = table.isna(), []
    if count := int(missing.any(axis=1).sum()):
        where = ", ".join(table.columns[missing.any()])
        warnings = [f"Left out {count:,} of {len(table):,} rows with missing values in {where}."]
        table = table.dropna()
    if table.empty:
        raise InputError(" ".join(["There are no rows to fit.", *warnings]))
    return table, warnings


def _with_gaps(column: pd.Series, *, is_group: bool) -> pd.Series:
    """Among groups that are named, not numbered, NA is a word like any other."""
    gaps = column.isin(MISSING_TEXT)
    if is_group and gaps.any():
        names = pd.Series(column[~gaps].dropna().unique())
        if pd.to_numeric(names, errors="coerce").isna().any():
            gaps = column.isin([""])
    return column.mask(gaps)


def as_categories(column: pd.Series) -> pd.Series:
    """In the column's own order if it has one, and otherwise alphabetical, ignoring case."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    levels = sorted(column.unique(), key=lambda level: (str(level).casefold(), str(level)))
    return column.astype(object).astype(pd.CategoricalDtype(levels))


def _as_variable(column: pd.Series) -> pd.Series:
    """Text that spells numbers becomes numbers; a stray word among many of them is an error."""
    if isinstance(column.dtype, pd.CategoricalDtype) or is_bool_dtype(column):
        return column
    if is_numeric_dtype(column):
        return column.astype(float) if column.hasnans else column
    if column.dtype.kind in "mM":
        raise InputError(f"{column.name} holds dates or times; convert it to a number.")
    if infer_dtype(column) == "boolean":
        return column.astype("boolean")
    filled = column.notna() & ~column.astype(str).str.lower().isin(MISSING)
    numbers = pd.to_numeric(column.where(filled), errors="coerce").astype(float)
    words = column[filled & numbers.isna()]
    if words.empty:
        return numbers
    if len(words) < filled.sum() / 10 and numbers.nunique() > 10:
        raise InputError(f"{column.name} holds numbers, but also the text {words.iloc[0]!r}.")
    return column
