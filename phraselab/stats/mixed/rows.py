"""Z row by row, for models whose weights change and which must therefore return to the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from phraselab.stats.mixed import kernels
from phraselab.stats.mixed.effects import Effects
from phraselab.stats.mixed.structure import SIGNS, Array, Term

ROWS_AT_ONCE = 4096  # whose columns stay in the cache


def pieces(rows: int, length: int = ROWS_AT_ONCE) -> list[slice]:
    """The rows, so many at a time."""
    return [slice(start, start + length) for start in range(0, rows, length)]


def gram(matrix: Array, weights: Array) -> Array:
    """matrix' diag(weights) matrix."""
    total = np.zeros((matrix.shape[1],) * 2)
    for piece in pieces(len(matrix)):
        total += matrix[piece].T @ (matrix[piece] * weights[piece, None])
    return total


@dataclass(frozen=True)
class Rows:
    """Row i of Z holds `values[i]` in the columns `places[i]`; if `is_squared`, their squares."""

    places: Array
    values: Array
    runs: Array  # the run of effects that each column of `places` points into
    sides: Array  # and whether it is the added (0) or the subtracted (1) level
    size: int
    is_squared: bool = False

    @classmethod
    def of(cls, terms: Sequence[Term], effects: Effects) -> "Rows":
        """The Z of these terms."""
        slots = [
            (run, side, codes, term.columns[run - block.start])
            for term, block in zip(terms, effects.blocks.slices, strict=True)
            for side, codes in enumerate(term.codes)
            for run in range(block.start, block.stop)
        ]
        shape = len(terms[0].codes[0]), len(slots)
        places, values = np.empty(shape, np.uint32), np.empty(shape)
        for piece in pieces(shape[0]):
            for k, (run, side, codes, column) in enumerate(slots):
                places[piece, k] = codes[piece] + int(effects.starts[run])
                values[piece, k] = SIGNS[side] * column[piece]
        runs, sides = np.array([slot[:2] for slot in slots]).T
        return cls(places, values, runs, sides, effects.size)

    def rotated(self, rotation: Array) -> "Rows":
        """ZQ, where Q has a block for each term."""
        if np.array_equal(rotation, np.eye(len(rotation))):
            return self
        mixing = rotation[np.ix_(self.runs, self.runs)] * (self.sides[:, None] == self.sides)
        return replace(self, values=self.values @ mixing)

    @property
    def squared(self) -> "Rows":
        """With every entry squared."""
        return replace(self, is_squared=True)

    def times(self, effects: Array, piece: slice = slice(None)) -> Array:
        """These rows of Z times a vector or some columns."""
        places, values = self.places[piece], self.values[piece]
        out = np.zeros((len(places), *effects.shape[1:]))
        kernel = kernels.spread if effects.ndim == 1 else kernels.spread_columns
        kernel(places, values, self.is_squared, effects, out)
        return out

    def collect(self, by_row: Array) -> Array:
        """Z' times a vector."""
        out = np.zeros(self.size)
        kernels.collect(self.places, self.values, self.is_squared, by_row, out)
        return out

    def collect_columns(self, columns: Array, weights: Array, piece: slice, out: Array) -> None:
        """Adds these rows' share of Z'W times some columns to `out`."""
        places, values = self.places[piece], self.values[piece]
        kernels.collect_columns(places, values, self.is_squared, weights[piece], columns, out)

    def normal(self, weights: Array, effects: Array) -> Array:
        """Z'WZ times a vector."""
        out = np.zeros(self.size)
        kernels.normal_product(self.places, self.values, weights, effects, out)
        return out
