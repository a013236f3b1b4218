"""Conjugate gradients on I + E for many vectors at once, and the quadrature that comes with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phraselab import simd_rows
from phraselab.stats.mixed import probe_kernels as kernels
from phraselab.stats.mixed.structure import Array

WIDTH = simd_rows.LANES  # vectors in a block
MOST_STEPS = 1000
EXHAUSTED = 1e-16  # a squared residual this far below its start holds only rounding error


def as_block(columns: Array) -> Array:
    """Up to WIDTH columns in single precision, filled out with zeros."""
    block = simd_rows.zeros(len(columns))
    block[:, : columns.shape[1]] = columns
    return block


def zeros_like(vectors: Array) -> Array:
    """Zeros, aligned for the compiled loops if they are a block."""
    is_block = vectors.shape[1] == WIDTH
    return simd_rows.zeros(len(vectors)) if is_block else np.zeros_like(vectors)


def dots(x: Array, y: Array) -> Array:
    """The dot product of each column of x with the same column of y."""
    return np.einsum("ij,ij->j", x, y).astype(float)


@dataclass
class Descent:
    """A solution, and the steps that led to it."""

    solution: Array
    squares: Array  # of the right-hand sides
    alphas: Array  # vectors x steps
    betas: Array

    def log_remainder(self) -> Array:
        """z'(log(I + E) - E)z for each right-hand side Ez, by Gauss quadrature.

        The steps of conjugate gradients give the Lanczos tridiagonal matrix, whose eigenvalues
        are the nodes (Ubaru, Chen and Saad 2017).
        """
        count, steps = self.alphas.shape
        inverse = 1 / np.where(self.alphas > 0, self.alphas, 1)
        lanczos, k = np.zeros((count, steps, steps)), np.arange(steps)
        lanczos[:, k, k] = inverse
        lanczos[:, k[1:], k[1:]] += (self.betas * inverse)[:, :-1]
        lanczos[:, k[1:], k[:-1]] = (np.sqrt(self.betas) * inverse)[:, :-1]
        nodes, vectors = np.linalg.eigh(lanczos)
        e = np.maximum(nodes, 1e-9) - 1
        e[np.abs(e) < 1e-6] = 1e-6
        return self.squares * (vectors[:, 0] ** 2 * (np.log1p(e) - e) / e**2).sum(axis=1)


def conjugate_gradients(
    coupling: Callable[[Array, Array], None],
    right: Array,
    tolerance: float,
    weights: Array | None = None,
) -> Descent:
    """(I + E)⁻¹ right, until each weighted squared residual is within `tolerance`.

    `coupling(x, out)` writes Ex to `out`. The precision is that of `right`.
    """
    kind, width = right.dtype, right.shape[1]
    weights = np.ones(len(right), kind) if weights is None else weights.astype(kind, copy=False)
    solution, image, residual, direction = (zeros_like(right) for _ in range(4))
    residual[:] = direction[:] = right
    squares = dots(right, right)
    norms, floor = np.array([squares, squares], kind), (EXHAUSTED * squares + 1e-30).astype(kind)
    alphas, betas = np.empty((2, MOST_STEPS, width), kind)
    for step in range(MOST_STEPS):
        coupling(direction, image)
        kernels.step_lengths(direction, image, norms[0], floor, alphas[step])
        kernels.descend(residual, image, alphas[step], weights, norms, betas[step])
        kernels.turn(solution, direction, residual, alphas[step], betas[step])
        if norms[1].max() <= tolerance:
            taken = slice(step + 1)
            return Descent(
                solution, squares, alphas[taken].T.astype(float), betas[taken].T.astype(float)
            )
    raise np.linalg.LinAlgError("conjugate gradients did not converge")
