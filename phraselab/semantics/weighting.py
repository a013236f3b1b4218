"""From counts to vectors: local mutual information, then a truncated SVD."""

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from phraselab.parallel import in_threads
from phraselab.progress import Progress
from phraselab.semantics.products import TiledMatrix
from phraselab.semantics.vectors import row_sums

_SPARE_DIMENSIONS = 100
_POWER_STEPS = 2


def weigh(counts: csr_array, column_totals: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """Positive LMI, C(r,c)·ln(C(r,c)·C(*,*) / (C(r,*)·C(*,c))), as unit rows and their lengths.

    The totals C(*,c) and C(*,*) are always those of the word rows.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        rarity = np.where(column_totals > 0, column_totals.sum() / column_totals, 0)
        share = 1 / row_sums(counts, counts.data)
    times = counts.data.astype(np.float32)
    ratio = times * rarity.astype(np.float32).take(counts.indices)
    ratio *= np.repeat(share.astype(np.float32), np.diff(counts.indptr))
    kept = np.flatnonzero(ratio > 1)
    starts = np.searchsorted(kept, counts.indptr).astype(np.int32)
    lmi = csr_array((times[kept] * np.log(ratio[kept]), counts.indices[kept], starts), counts.shape)
    length = np.sqrt(row_sums(lmi, lmi.data**2)).astype(np.float32)
    lmi.data /= np.repeat(length, np.diff(starts))
    return lmi, length


def reduce(
    rows: csr_array, length: np.ndarray, dimensions: int, power: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Reduce the LMI matrix A that `weigh` gave by a truncated SVD, and return A·V and V.

    V comes from the SVD of the rows with their lengths raised to `power`; at 1, A·V is U·S.
    Starting from the longest rows instead of random vectors saves passes and needs no seed.
    """
    matrix, transposed, scale = TiledMatrix(rows), TiledMatrix(rows.T), length[:, None] ** power
    width = min(dimensions + _SPARE_DIMENSIONS, *rows.shape)
    basis = rows[np.argsort(-length, kind="stable")[:width]].toarray().T
    for step in range(_POWER_STEPS):
        progress(step / (_POWER_STEPS + 1), "Reducing dimensions")
        basis = transposed @ (matrix @ _separated(basis) * scale**2)
    progress(_POWER_STEPS / (_POWER_STEPS + 1), "Reducing dimensions")
    basis = _separated(basis)
    image = matrix @ basis * scale
    # The generalised problem makes V orthonormal without a QR decomposition of the basis.
    grams = list(in_threads(_gram, [image, basis]))
    with threadpool_limits(1, "blas"):
        rotation = linalg.eigh(*grams)[1][:, ::-1][:, :dimensions].astype(np.float32)
    return image @ rotation * length[:, None] ** (1 - power), basis @ rotation


def _separated(columns: np.ndarray) -> np.ndarray:
    """The same span, conditioned well enough for single precision."""
    with threadpool_limits(1, "blas"):  # on a busy machine its threads would wait for each other
        return linalg.lu(columns, permute_l=True, check_finite=False)[0]


def _gram(columns: np.ndarray) -> np.ndarray:
    exact = columns.astype(np.float64)
    return exact.T @ exact
