"""A table's columns as numbers or categories, typed as R would type them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from phraselab.errors import InputError
from phraselab.formula.calls import Contrast, level_name
from phraselab.stats.mixed.structure import Array
from phraselab.tables.numbers import NOT_AVAILABLE

FEW_NUMBERS = 10  # different ones, which may be the names of categories


@dataclass(frozen=True)
class Categories:
    """Each row's place among `levels`, or -1 where it is missing."""

    codes: Array
    levels: pd.Index
    contrast: Contrast = Contrast()  # noqa: RUF009
    in_order: bool = False  # whether the levels' order was given, and is not just alphabetical

    @classmethod
    def of_truths(cls, truths: Array, missing: Array) -> "Categories":
        """False and true, as R treats them in a formula."""
        return cls(np.where(missing, -1, truths), pd.Index([False, True]), in_order=True)

    @classmethod
    def of_numbers(cls, numbers: Array) -> "Categories":
        """One category for each different number."""
        codes, levels = pd.factorize(numbers, sort=True)
        return cls(codes, pd.Index(levels), in_order=True)

    @property
    def names(self) -> list[str]:
        """The levels as text."""
        return [level_name(level) for level in self.levels.tolist()]

    @property
    def is_logical(self) -> bool:
        """Whether its levels are false and true."""
        return self.levels.inferred_type == "boolean"

    def lookup(self, by_level: Any, missing: float) -> Array:
        """Each row's entry in `by_level`."""
        return np.append(by_level, missing)[self.codes]

    def keeping(self, places: Any) -> "Categories":
        """With only the levels at these places, in this order. Rows of any other are missing."""
        moved = np.full(len(self.levels), -1)
        moved[places] = np.arange(len(places))
        return replace(self, codes=self.lookup(moved, -1), levels=self.levels[places])

    def on(self, rows: Array) -> "Categories":
        """On these rows, none of them missing, and without the levels that they lack."""
        some = self if len(rows) == len(self.codes) else replace(self, codes=self.codes[rows])
        used = np.flatnonzero(np.bincount(some.codes))
        return some if len(used) == len(self.levels) else some.keeping(used)


Values = Array | Categories  # numbers have NaN where they are missing


class Columns:
    """Reads columns by name, and notes in `gaps` where each one read was missing.

    `na_is_word` says whether the text NA is a word or a missing value. If that is not known, it
    is a word only in a grouping of words.
    """

    def __init__(self, table: pd.DataFrame, na_is_word: bool | None = None) -> None:
        self.table, self.rows, self.na_is_word = table, len(table), na_is_word
        self.gaps: dict[str, Array] = {}
        self.warnings: list[str] = []
        self._read: dict[str, Values] = {}

    def require(self, names: Iterable[str]) -> None:
        """Refuses a name that the table lacks, or has twice."""
        columns = self.table.columns.tolist()
        for name in sorted(names):
            if name not in columns:
                close = get_close_matches(name, [str(column) for column in columns], 1)
                hint = f" Did you mean {close[0]}?" if close else ""
                raise InputError(f"The table has no column {name}.{hint}")
            if columns.count(name) > 1:
                raise InputError(f"Two columns are named {name}.")

    def values(self, name: str) -> Values:
        """Numbers if it holds or spells numbers, and otherwise categories."""
        if name not in self._read:
            column = self.table[name]
            if is_numeric_dtype(column.dtype) and not is_bool_dtype(column.dtype):
                self._read[name] = self._noted(name, column.to_numpy(float, na_value=np.nan))
            elif column.dtype.kind in "mM":
                raise InputError(f"{name} holds dates or times; convert it to a number.")
            else:
                self._read[name] = self._noted(name, self._typed(name, self.categories(name)))
        return self._read[name]

    def categories(self, name: str) -> Categories:
        """In the column's own order if it has one, and otherwise by number or alphabet."""
        found = self._levels(name, bool(self.na_is_word))
        if found.in_order:
            return found
        names, numbers = found.names, _spelt(found.levels)
        if names and all(name.lower() in ("true", "false") for name in names):
            truths = found.lookup([name.lower() == "true" for name in names], 0)
            return Categories.of_truths(truths, found.codes < 0)
        if np.isnan(numbers).any():
            order = sorted(range(len(names)), key=lambda k: (names[k].casefold(), names[k]))
            return found.keeping(order)
        return replace(found.keeping(np.argsort(numbers, kind="stable")), in_order=True)

    def group(self, name: str) -> Categories:
        """A grouping's levels, exactly as the table has them."""
        return self._levels(name, self.na_is_word)

    def _levels(self, name: str, na_is_word: bool | None) -> Categories:
        column = self.table[name]
        codes, levels = pd.factorize(column, sort=True)
        in_order = isinstance(column.dtype, pd.CategoricalDtype) or is_numeric_dtype(column.dtype)
        found = Categories(codes, levels, in_order=in_order)
        if not is_numeric_dtype(column.dtype) and not {"", "NA"}.isdisjoint(levels.tolist()):
            gaps = levels.isin(["", "NA"])
            if na_is_word or (na_is_word is None and np.isnan(_spelt(levels[~gaps])).any()):
                gaps = levels.isin([""])
            found = found.keeping(np.flatnonzero(~gaps))
        self._noted(name, found)
        return found

    def _typed(self, name: str, text: Categories) -> Values:
        """Text that spells numbers becomes numbers; a stray word among many of them is an error."""
        if text.is_logical or isinstance(text.levels, pd.CategoricalIndex):
            return text
        numbers = _spelt(text.levels)
        words = np.isnan(numbers) & [word.lower() not in NOT_AVAILABLE for word in text.names]
        if not words.any() and (np.isfinite(numbers).any() or not len(numbers)):
            return text.lookup(numbers, np.nan)
        if words.any() and (distinct := np.isfinite(numbers).sum()) > words.sum():
            found = f"{name} holds numbers, but also the text {text.names[words.argmax()]!r}"
            if distinct > FEW_NUMBERS:
                raise InputError(f"{found}. If these are categories, write factor({name}).")
            self.warnings.append(f"{found}, so its values are taken as categories.")
        return text

    def _noted(self, name: str, values: Values) -> Values:
        missing = values.codes < 0 if isinstance(values, Categories) else np.isnan(values)
        if missing.any():
            self.gaps[name] = self.gaps.get(name, False) | missing
        return values

    def complete(self) -> Array:
        """For each row, whether it has every column read so far."""
        return ~np.logical_or.reduce([np.zeros(self.rows, bool), *self.gaps.values()])


def _spelt(levels: pd.Index) -> Array:
    """The number that each level spells, or NaN."""
    return pd.to_numeric(levels.to_numpy(object), errors="coerce").astype(float)
