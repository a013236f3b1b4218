"""Columns made orthonormal, with any that are collinear dropped."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from phraselab.errors import InputError
from phraselab.stats.mixed.rows import pieces
from phraselab.stats.mixed.structure import Array

COLLINEAR = 1e-10  # the share of a column's length that earlier columns leave unexplained
COLLINEAR_SPREAD = 1e-5  # the same for its spread, which catches copies rounded in a file
DISTINCT = 1e-3  # a share that cross-products can measure, which is quicker than a QR
EXTREME = 1e100  # beyond this, or its inverse, squares of a column or its coefficient overflow


class UnusableColumns(InputError):
    """The model could be fitted without some of `columns`, of which the first is most to blame."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class FixedEffects:
    """`basis` has orthogonal columns of mean square 1, and `basis @ triangle` is the kept X."""

    def __init__(self, x: Array, names: Sequence[str]) -> None:
        if len(x) <= x.shape[1]:
            raise InputError(f"{len(x)} rows are too few for {x.shape[1]} coefficients.")
        self.kept = list(range(len(names)))
        self.dropped: dict[str, str] = {}  # column -> why, in words
        with np.errstate(all="ignore"):
            squares = x.T @ x / len(x)
        self.triangle, failed = lapack.dpotrf(squares)
        lengths = np.sqrt(squares.diagonal())
        usable = (self.triangle.diagonal() > DISTINCT * lengths) & (lengths > 1 / EXTREME)
        if failed or not np.all(usable & (lengths < EXTREME)):
            self._drop_collinear(x, names)
        self.names = [names[k] for k in self.kept]
        self.to_original = lapack.dtrtri(self.triangle)[0] if self.kept else np.empty((0, 0))
        # Stored a column at a time, which is how sums over the rows read it.
        self.basis = (self.to_original.T @ (x[:, self.kept] if self.dropped else x).T).T

    def _drop_collinear(self, x: Array, names: Sequence[str]) -> None:
        for name, size in zip(names, np.maximum(x.max(axis=0), -x.min(axis=0)), strict=True):
            if size and not 1 / EXTREME < size < EXTREME:
                raise UnusableColumns(f"{name} is of the order of {size:.0e}; rescale it.", [name])
        parts = [np.linalg.qr(x[piece], mode="r") for piece in pieces(len(x))]
        reduced = np.asarray(np.linalg.qr(np.vstack(parts), mode="r")) / np.sqrt(len(x))
        length, spread = np.linalg.norm(reduced, axis=0), x.std(axis=0)
        least = np.maximum(COLLINEAR * length, COLLINEAR_SPREAD * spread)
        axes, triangle = np.zeros((2, len(names), len(names)))
        kept = self.kept = list[int]()
        for column, rest in enumerate(reduced.T):
            k = len(kept)
            along = np.zeros(k)
            for _ in range(2):  # Gram-Schmidt keeps its precision if done twice
                along += (share := axes[:k] @ rest)
                rest = rest - share @ axes[:k]
            if (left := np.linalg.norm(rest)) > least[column]:
                axes[k], triangle[: k + 1, k] = rest / left, np.append(along, left)
                kept.append(column)
                continue
            weights = solve_triangular(triangle[:k, :k], along)
            matters = np.abs(weights) * spread[kept] > 1e-4 * spread[column]
            partners = [names[kept[j]] for j in np.flatnonzero(matters)]
            constant = spread[column] <= COLLINEAR * length[column]
            why = "constant" if constant else f"collinear with {', '.join(partners)}"
            self.dropped[names[column]] = f"{names[column]} was dropped because it is {why}."
        self.triangle = triangle[: len(kept), : len(kept)]

    @cached_property
    def spread(self) -> Array:
        """The standard deviation of each kept column."""
        return (self.basis @ self.triangle).std(axis=0)
