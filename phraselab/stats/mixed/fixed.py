"""The fixed effects: collinear columns dropped, the rest made orthonormal, and starting values."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from phraselab.errors import InputError
from phraselab.stats.mixed.derivatives import ROWS_AT_ONCE, gram
from phraselab.stats.mixed.families import Binomial
from phraselab.stats.mixed.structure import Array

COLLINEAR = 1e-10  # the share of a column's length that earlier columns leave unexplained
COLLINEAR_SPREAD = 1e-5  # the same for its spread, which catches copies rounded in a file
EXTREME = 1e100  # beyond this, or its inverse, squares of a column or its coefficient overflow


class UnusableColumns(InputError):
    """The model could be fitted without some of `columns`, of which the first is most to blame."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class FixedEffects:
    """`basis` has orthogonal columns of mean square 1, and `basis @ triangle` is the kept X."""

    def __init__(self, x: Array, names: Sequence[str]) -> None:
        rows = len(x)
        if rows <= x.shape[1]:
            raise InputError(f"{rows} rows are too few for {x.shape[1]} coefficients.")
        for name, size in zip(names, np.maximum(x.max(axis=0), -x.min(axis=0)), strict=True):
            if size and not 1 / EXTREME < size < EXTREME:
                raise UnusableColumns(f"{name} is of the order of {size:.0e}; rescale it.", [name])
        pieces = np.split(x, range(ROWS_AT_ONCE, rows, ROWS_AT_ONCE))
        reduced = np.vstack([np.linalg.qr(piece, mode="r") for piece in pieces]) / np.sqrt(rows)
        length, self.spread = np.linalg.norm(reduced, axis=0), x.std(axis=0)
        least = np.maximum(COLLINEAR * length, COLLINEAR_SPREAD * self.spread)
        kept = list(range(len(names)))
        self.dropped: dict[str, str] = {}  # column -> why, in words
        while True:
            self.triangle: Array = np.asarray(np.linalg.qr(reduced[:, kept], mode="r"))
            redundant = np.flatnonzero(np.abs(self.triangle.diagonal()) <= least[kept])
            if not len(redundant):
                break
            k = redundant[0]
            weights = solve_triangular(self.triangle[:k, :k], self.triangle[:k, k])
            column = kept.pop(k)
            matters = np.abs(weights) * self.spread[kept[:k]] > 1e-4 * self.spread[column]
            partners = [names[kept[j]] for j in np.flatnonzero(matters)]
            constant = self.spread[column] <= COLLINEAR * length[column]
            why = "constant" if constant else f"collinear with {', '.join(partners)}"
            self.dropped[names[column]] = f"{names[column]} was dropped because it is {why}."
        self.names, self.spread = [names[k] for k in kept], self.spread[kept]
        self.to_original = solve_triangular(self.triangle, np.eye(len(kept)))
        self.basis = (x[:, kept] if self.dropped else x) @ self.to_original

    def logit_start(self, y: Array) -> Array:
        """The plain logit fit. If it has none, neither has the mixed model, and this says why."""
        family, beta, eta = Binomial(), np.zeros(len(self.names)), np.zeros(len(y))
        for _ in range(60):
            residuals, weights = family.residuals(y, eta)
            step = np.linalg.lstsq(gram(self.basis, weights), residuals @ self.basis)[0]
            change = self.basis @ step
            reach = np.abs(change).max()
            beta, eta = beta + step, eta + change
            if reach < 0.01:
                return beta
            # A direction that helps some rows and harms none can be followed for ever.
            if (change * (2 * y - 1)).min() > -1e-7 * reach:
                break
        influence = np.abs(self.to_original @ step) * self.spread
        ranked = np.argsort(-influence)
        culprits = [self.names[k] for k in ranked if influence[k] >= 0.05 * influence.max()]
        raise UnusableColumns(
            f"Separation: the outcome of some rows is predicted perfectly by {', '.join(culprits)}"
            ", so no finite estimate exists.",
            culprits,
        )
