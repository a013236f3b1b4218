"""Two ways to store and eliminate the leading rows [A, B] of H, which `exact` describes.

A is block diagonal, and a block's rows are its panel. Both classes turn [A, B] into [A⁻¹, T] and
then into H⁻¹, in the first `cells` of a workspace. Effects are numbered with A's first.
"""

import numpy as np
from scipy.linalg import blas

from phraselab.stats.mixed import kernels, panel_kernels
from phraselab.stats.mixed.structure import Array


class FullPanels:
    """Blocks of one height, with B stored in full so that BLAS does the work.

    `targets` says where in the workspace the entries in rows `i` and columns `j` lie.
    """

    def __init__(self, lead: Array, heights: Array, core: int, i: Array, j: Array) -> None:
        self.lead, self.shape, self.core = lead, (len(heights), int(heights[0])), core
        height, size = self.shape[1], len(lead)
        self.cells = size * (height + core)
        self.targets = np.where(
            j < size, i * height + j % height, size * (height - 1) + i * core + j
        )

    def _parts(self, work: Array) -> tuple[Array, Array]:
        split = len(self.lead) * self.shape[1]
        a, b = work[:split], work[split : self.cells]
        return a.reshape(*self.shape, -1), b.reshape(len(self.lead), self.core)

    def _by_block(self, rows: Array) -> Array:
        return rows.reshape(*self.shape, rows.shape[1])

    def eliminate(self, work: Array, core: Array) -> float:
        """Takes B'T from the core, and returns log|A|."""
        a, b = self._parts(work)
        root = np.linalg.cholesky(a.mT)
        inverse = np.linalg.inv(root)
        np.matmul(inverse.mT, inverse, a)
        half = inverse @ self._by_block(b)
        np.matmul(inverse.mT, half, self._by_block(b))
        blas.dsyrk(-1, half.reshape(b.shape).T, 1, core.T, lower=True, overwrite_c=True)
        return 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum()

    def reduce(self, work: Array, right: Array, in_core: Array) -> None:
        """Takes T' times the leading rows of `right` from the core's rows."""
        in_core -= self._parts(work)[1].T @ right[self.lead]

    def substitute(self, work: Array, right: Array, in_core: Array, out: Array) -> None:
        """Sets the leading rows of `out` to A⁻¹ times `right`, less T times the core's solution."""
        inverse, t = self._parts(work)
        own = (inverse @ self._by_block(right[self.lead])).reshape(len(self.lead), -1)
        out[self.lead] = own - t @ in_core

    def invert(self, work: Array, core: Array) -> None:
        """Given S⁻¹ in the core's upper triangle."""
        inverse, t = self._parts(work)
        product = blas.dsymm(-1, core.T, t.T, lower=True).T
        inverse -= self._by_block(product) @ self._by_block(t).mT
        t[:] = product


class SparsePanels:
    """As `FullPanels`, for any blocks: a panel leaves out the columns that are zero in it."""

    def __init__(self, lead: Array, heights: Array, core: int, i: Array, j: Array) -> None:
        firsts = np.concatenate([[0], heights.cumsum()])
        block = np.arange(len(heights), dtype=np.uint32).repeat(heights)
        in_b = np.flatnonzero(j >= len(lead))
        owner, column = block[i[in_b]], (j[in_b] - len(lead)).astype(np.uint32)
        number, owners, columns = kernels.distinct_pairs(owner, column, len(heights), core)
        column_starts = owners.searchsorted(np.arange(len(heights) + 1))
        widths = heights + np.diff(column_starts)
        starts = np.concatenate([[0], (heights * widths).cumsum()])
        self.cells = int(starts[-1])
        row_starts = starts[block] + (np.arange(len(lead)) - firsts[block]) * widths[block]
        self.targets = (row_starts - firsts[block])[i] + j
        self.targets[in_b] = row_starts[i[in_b]] + (heights - column_starts[:-1])[owner] + number
        self.plan = panel_kernels.PanelIndex(
            lead.copy(), firsts, columns.copy(), column_starts, starts
        )
        self.scratch = np.empty((heights * widths).max(initial=0)), np.empty(widths.max(initial=0))

    def eliminate(self, work: Array, core: Array) -> float:
        return panel_kernels.eliminate(*self.plan, work, core, *self.scratch)

    def reduce(self, work: Array, right: Array, in_core: Array) -> None:
        panel_kernels.reduce(*self.plan, work, right, in_core)

    def substitute(self, work: Array, right: Array, in_core: Array, out: Array) -> None:
        panel_kernels.substitute(*self.plan, work, right, in_core, out)

    def invert(self, work: Array, core: Array) -> None:
        panel_kernels.invert(*self.plan, work, core, *self.scratch)
