"""The matrix-free solver's inner loops. Each works on a block of float32 vectors side by side."""

import numpy as np
from numba import njit

from phraselab.stats.mixed.structure import Array

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@compiled
def multiply(starts: Array, columns: Array, values: Array, x: Array, out: Array) -> None:
    """out += Ex, for E in stacked strips of compressed rows."""
    size, width = x.shape
    for row in range(len(starts) - 1):
        i, start, end = row % size, starts[row], starts[row + 1]
        # Four entries at a time, because the compiler will not keep `out` in registers.
        rest = end - (end - start) % 4
        for e in range(start, rest, 4):
            v0, v1, v2, v3 = values[e], values[e + 1], values[e + 2], values[e + 3]
            j0, j1, j2, j3 = columns[e], columns[e + 1], columns[e + 2], columns[e + 3]
            for c in range(width):
                out[i, c] += v0 * x[j0, c] + v1 * x[j1, c] + v2 * x[j2, c] + v3 * x[j3, c]
        for e in range(rest, end):
            v0, j0 = values[e], columns[e]
            for c in range(width):
                out[i, c] += v0 * x[j0, c]


@compiled
def edge_products(low: Array, high: Array, x: Array, y: Array, out: Array) -> None:
    """The entries of xy' on the edges."""
    for e in range(len(out)):
        i, j = low[e], high[e]
        total = np.float32(0)
        for c in range(x.shape[1]):
            total += x[i, c] * y[j, c]
        out[e] = total


@compiled
def add_and_dot(direction: Array, image: Array, dots: Array) -> None:
    """Turns Ep into (I + E)p, and adds p'(I + E)p to `dots`."""
    for i in range(len(image)):
        for c in range(image.shape[1]):
            image[i, c] += direction[i, c]
            dots[c] += image[i, c] * direction[i, c]


@compiled
def descend(residual: Array, image: Array, alpha: Array, weights: Array, norms: Array) -> None:
    """Updates the residuals, and adds their plain and weighted squared norms to `norms`."""
    for i in range(len(image)):
        weight = weights[i]
        for c in range(image.shape[1]):
            value = residual[i, c] - alpha[c] * image[i, c]
            residual[i, c] = value
            norms[0, c] += value * value
            norms[1, c] += weight * value * value


@compiled
def turn(solution: Array, direction: Array, residual: Array, alpha: Array, beta: Array) -> None:
    """Steps along the present directions and sets the next."""
    for i in range(len(solution)):
        for c in range(solution.shape[1]):
            solution[i, c] += alpha[c] * direction[i, c]
            direction[i, c] = residual[i, c] + beta[c] * direction[i, c]


@compiled
def gather(values: Array, places: Array, out: Array) -> None:
    """out = values[places], without NumPy's 64-bit copy of the indexes."""
    for e in range(len(out)):
        out[e] = values[places[e]]
