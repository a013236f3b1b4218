"""Small operations on rows of vectors."""

import numpy as np
from scipy.sparse import csr_array


def dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The dot product of each row of `left` with the same row of `right`."""
    return np.vecdot(left, right)


def lengths(rows: np.ndarray) -> np.ndarray:
    """The Euclidean length of each row."""
    return np.sqrt(dots(rows, rows))


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1. A row of zeros, which stands for no vector, stays as it is."""
    length = lengths(rows)[..., None]
    return rows / np.where(length > 0, length, 1)


def cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The cosine of each row of `left` with the same row of `right`; NaN without a vector."""
    scale = lengths(left) * lengths(right)
    return dots(left, right) / np.where(scale > 0, scale, np.nan)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """Adds up `values`, one for each stored entry of `matrix`, within each row."""
    sums = np.zeros(matrix.shape[0])
    filled = np.diff(matrix.indptr) > 0
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled], dtype=np.float64)
    return sums


def row_block(matrix: csr_array, block: slice) -> csr_array:
    """`matrix[block]`, without SciPy's check of every entry. It may share the matrix's memory."""
    starts = matrix.indptr[block.start : block.stop + 1]
    entries = slice(starts[0], starts[-1])
    parts = matrix.data[entries], matrix.indices[entries], starts - starts[0]
    return csr_array(parts, (len(starts) - 1, matrix.shape[1]))


def ranks(ids: np.ndarray, size: int) -> np.ndarray:
    """The inverse of `ids`: where each of `size` ids stands in it, or -1."""
    table = np.full(size, -1, np.int32)
    table[ids] = np.arange(len(ids))
    return table


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that together cover `count` rows."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
