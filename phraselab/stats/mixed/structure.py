"""A random term: effects for each level of a grouping, with a covariance of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]

SIGNS = (1.0, -1.0)  # of the level that a row adds, and of the one that a signed term subtracts


@dataclass(frozen=True)
class Term:
    """Row i gains columns[:, i] times the effects of level codes[0][i], less those of codes[1][i].

    The rows of `columns` are orthonormal, and `to_original` takes effects back to the data's units.
    """

    name: str  # g, x|g or 1,x|g
    titles: list[str]  # of each effect: g for an intercept, and x|g for a slope
    levels: pd.Index
    codes: list[Array]
    columns: Array
    to_original: Array

    @classmethod
    def of(
        cls,
        name: str,
        titles: list[str],
        levels: pd.Index,
        codes: Sequence[Array],
        values: Array,
        to_original: Array,
    ) -> "Term":
        """With its arrays as the compiled loops want them. A level against itself has no effect."""
        if len(codes) > 1:
            values = values * (codes[0] != codes[1])
        codes = [one.astype(np.uint32) for one in codes]
        return cls(name, titles, levels, codes, np.ascontiguousarray(values), to_original)

    @property
    def is_estimable(self) -> bool:
        """It needs two levels, one that recurs, and signs that do not cancel in every row."""
        return 1 < len(self.levels) < sum(map(len, self.codes)) and bool(self.columns[0].any())

    @property
    def pairs(self) -> dict[str, tuple[int, int]]:
        """The name of each correlation, such as 1,x|g, and the places of its two effects."""
        group = self.name.rpartition("|")[2]
        effects = ["1" if title == group else title[: -len(group) - 1] for title in self.titles]
        places = combinations(range(len(effects)), 2)
        return {f"{effects[a]},{effects[b]}|{group}": (a, b) for a, b in places}

    def on(self, rows: Array) -> "Term":
        """The same term on a selection of the rows."""
        codes = [one[rows] for one in self.codes]
        return replace(self, codes=codes, columns=self.columns.take(rows, axis=1))

    def matrix(self) -> sparse.csr_array:
        """Its columns of Z, in the data's units: one for each level, effect after effect."""
        original = np.linalg.solve(self.to_original.T, self.columns)
        rows, shape = np.arange(original.shape[1]), (original.shape[1], len(self.levels))
        parts = [
            sum(
                sparse.csr_array((sign * values, (rows, codes)), shape)
                for codes, sign in zip(self.codes, SIGNS, strict=False)
            )
            for values in original
        ]
        return sparse.hstack(parts, format="csr")

    def groups_as(self, other: "Term") -> bool:
        """Whether it divides the rows in the same way, whatever its levels are called."""
        return len(self.levels) == len(other.levels) and np.array_equal(
            _by_appearance(self.codes), _by_appearance(other.codes)
        )

    def duplicates(self, other: "Term") -> bool:
        """Whether it is the same term, but for the names of its levels."""
        return self.groups_as(other) and np.array_equal(self.columns, other.columns)


def _by_appearance(codes: list[Array]) -> Array:
    return pd.factorize(np.concatenate(codes))[0]


def single_term(name: str, levels: pd.Index, codes: Sequence[Array], column: Array) -> Term:
    """A term with one effect for each level, which multiplies `column`."""
    scale = float(np.sqrt(column @ column / len(column)))
    values = column if scale == 1 else column / scale
    return Term.of(name, [name], levels, codes, values[None], np.array([[1 / scale]]))


def make_term(
    name: str, group: pd.Series, *, minus: pd.Series | None = None, slope: Array | None = None
) -> Term:
    """An intercept or slope for each level of `group`, less that of the level in `minus`."""
    # Sorted levels make the probe vectors, and so the fit, independent of the order of rows.
    codes, levels = pd.factorize(group if minus is None else pd.concat([group, minus]), sort=True)
    column = np.ones(len(group)) if slope is None else np.asarray(slope, float)
    return single_term(name, levels, np.split(codes, 1 if minus is None else 2), column)
