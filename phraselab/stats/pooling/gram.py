"""The product B' W B of one sparse matrix B, for many diagonal matrices W."""

import numpy as np
from scipy import sparse


class WeightedGram:
    """Each entry of B' W B is a weighted sum of the same products whatever W is. They are found
    once, which leaves a tenth of the work of multiplying the matrices."""

    def __init__(self, design: sparse.csr_array) -> None:
        self.size, by_column = design.shape[1], design.tocsc()
        # Each entry of B meets every entry of its own row.
        met = design[by_column.indices]
        meetings = np.diff(met.indptr)
        columns = np.repeat(np.arange(self.size, dtype=np.int64), np.diff(by_column.indptr))
        places = np.repeat(columns * self.size, meetings) + met.indices
        order = np.argsort(places, kind="stable")
        places = places[order]
        starts = np.flatnonzero(np.diff(places, prepend=-1))
        products = (np.repeat(by_column.data, meetings) * met.data)[order]
        rows = np.repeat(by_column.indices, meetings)[order]
        self._sums = sparse.csr_array(
            (products, rows, np.append(starts, len(rows))), (len(starts), design.shape[0])
        )
        row_of, indices = np.divmod(places[starts], self.size)
        self._indices = indices.astype(np.int32)
        self._indptr = np.searchsorted(row_of, np.arange(self.size + 1)).astype(np.int32)

    def __call__(self, weights: np.ndarray) -> sparse.csr_array:
        entries = self._sums @ weights, self._indices, self._indptr
        return sparse.csr_array(entries, (self.size, self.size))
