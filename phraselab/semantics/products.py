"""A sparse matrix times a dense one, on every core."""

import numpy as np
from numba import njit
from scipy.sparse import csc_array, csr_array

from phraselab import simd_rows
from phraselab.parallel import in_threads
from phraselab.semantics.vectors import blocks
from phraselab.simd_rows import LANES, add, filled, load, multiply, store

_TILE = 4096  # so many rows of LANES floats stay in the processor's cache


class TiledMatrix:
    """A sparse matrix cut for `@`, which is several times faster than SciPy's. All is float32."""

    def __init__(self, sparse: csr_array | csc_array) -> None:
        self.height, self.spans = sparse.shape[0], blocks(sparse.shape[1], _TILE)
        self.tiles = list(in_threads(lambda span: sparse[:, span].tocsr(), self.spans))

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        result = np.empty((self.height, dense.shape[1]), np.float32)

        def fill(block: slice) -> None:
            width = block.stop - block.start
            given, found = simd_rows.zeros(len(dense)), simd_rows.zeros(self.height)
            given[:, :width] = dense[:, block]
            for span, tile in zip(self.spans, self.tiles, strict=True):
                starts, columns = tile.indptr.astype(np.uint64), tile.indices
                _add_product(starts, columns, tile.data, given[span], found)
            result[:, block] = found[:, :width]

        list(in_threads(fill, blocks(dense.shape[1], LANES)))
        return result


@njit(cache=True, nogil=True)
def _add_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, given: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        total, other = load(out, row), filled(0)  # they take turns, so neither waits for a sum
        for at in range(starts[row], starts[row + 1]):
            total, other = add(other, multiply(filled(values[at]), load(given, columns[at]))), total
        store(out, row, add(total, other))
