"""Conjugate gradients on I + E for many vectors at once, and the quadrature that comes with it."""

from dataclasses import dataclass

import numpy as np

from phraselab.stats.mixed import kernels
from phraselab.stats.mixed.structure import Array

WIDTH = 32  # vectors in a block: two cache lines of float32
MOST_STEPS = 500
EXHAUSTED = 1e-16  # a squared residual this far below its start holds only rounding error


def new_block(rows: int) -> Array:
    """Zeros, aligned so that no row touches a third cache line."""
    spare = np.zeros(rows * WIDTH + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + rows * WIDTH].reshape(rows, WIDTH)


def as_block(columns: Array) -> Array:
    block = new_block(len(columns))
    block[:, : columns.shape[1]] = columns
    return block


def gather(values: Array, places: Array) -> Array:
    out = np.empty(len(places), values.dtype)
    kernels.gather(values, places, out)
    return out


def dots(x: Array, y: Array) -> Array:
    return np.einsum("ij,ij->j", x, y).astype(float)


@dataclass
class Run:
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


@dataclass
class Coupling:
    """E, a sparse symmetric matrix with a zero diagonal, laid out as `Structure.neighbours`."""

    starts: Array
    columns: Array
    values: Array

    def __matmul__(self, block: Array) -> Array:
        out = new_block(len(block))
        kernels.multiply(self.starts, self.columns, self.values, block, out)
        return out

    def solve(self, right: Array, tolerance: Array | float, weights: Array | None = None) -> Run:
        """(I + E)⁻¹ right, until each weighted squared residual is within `tolerance`."""
        weights = (np.ones(len(right)) if weights is None else weights).astype(np.float32)
        solution, image = new_block(len(right)), new_block(len(right))
        residual, direction = as_block(right), as_block(right)
        squares = norm = dots(right, right)
        alphas, betas = [], []
        for _ in range(MOST_STEPS):
            live = norm > EXHAUSTED * squares + 1e-30
            curvature, norms = np.zeros(WIDTH, np.float32), np.zeros((2, WIDTH), np.float32)
            image.fill(0)
            kernels.multiply(self.starts, self.columns, self.values, direction, image)
            kernels.add_and_dot(direction, image, curvature)
            live &= curvature > 0
            alpha = np.divide(norm, curvature, out=np.zeros(WIDTH, np.float32), where=live)
            kernels.descend(residual, image, alpha, weights, norms)
            beta = np.divide(norms[0], norm, out=np.zeros(WIDTH, np.float32), where=live)
            kernels.turn(solution, direction, residual, alpha, beta)
            alphas.append(alpha)
            betas.append(beta)
            norm = norms[0]
            if np.all((norms[1] <= tolerance) | ~live):
                return Run(solution, squares, np.array(alphas, float).T, np.array(betas, float).T)
        raise np.linalg.LinAlgError("conjugate gradients did not converge")
