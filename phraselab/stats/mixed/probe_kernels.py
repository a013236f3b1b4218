"""The matrix-free solver's inner loops. Each works on a block of vectors side by side."""

import numpy as np

from phraselab.simd_rows import LANES, add, filled, load, multiply, prefetch, store
from phraselab.stats.mixed.kernels import AHEAD, compiled
from phraselab.stats.mixed.structure import Array


@compiled
def scale_rows(places: Array, values: Array, weights: Array, scale: Array, out: Array) -> None:
    """The values of W^½ Z diag(scale), for Z laid out as in `Rows`."""
    for i in range(len(places)):
        root = np.sqrt(weights[i])
        for k in range(places.shape[1]):
            out[i, k] = root * values[i, k] * scale[places[i, k]]


@compiled
def couple(places: Array, values: Array, own: Array, x: Array, out: Array) -> None:
    """out = (Z'Z - diag(own)) x."""
    for j in range(len(x)):
        store(out, j, multiply(filled(-own[j]), load(x, j)))
    for i in range(len(places)):
        total, later = filled(0), min(i + AHEAD, len(places) - 1)
        for k in range(places.shape[1]):
            prefetch(x, places[later, k])
            prefetch(out, places[later, k])
            total = add(total, multiply(filled(values[i, k]), load(x, places[i, k])))
        for k in range(places.shape[1]):
            j = places[i, k]
            store(out, j, add(load(out, j), multiply(filled(values[i, k]), total)))


@compiled
def add_row_products(
    places: Array, values: Array, scale: Array, y: Array, t: Array, lanes: Array, out: Array
) -> None:
    """Adds to `out` the mean over the vectors of Z diag(scale) y times Z diag(scale) t."""
    for i in range(len(places)):
        of_y = of_t = filled(0)
        later = min(i + AHEAD, len(places) - 1)
        for k in range(places.shape[1]):
            prefetch(y, places[later, k])
            prefetch(t, places[later, k])
            j = places[i, k]
            value = filled(values[i, k] * scale[j])
            of_y, of_t = (
                add(of_y, multiply(value, load(y, j))),
                add(of_t, multiply(value, load(t, j))),
            )
        store(lanes, 0, multiply(of_y, of_t))
        total = np.float32(0)
        for c in range(LANES):
            total += lanes[0, c]
        out[i] += total / LANES


@compiled
def first_order(low: Array, high: Array, unit: Array, entries: Array, squares: Array) -> None:
    """Turns entries of H into those of -D^-½ E D^-½, and adds those of E, squared, to both ends."""
    for e in range(len(entries)):
        i, j = low[e], high[e]
        both = unit[i] * unit[j] * (i != j)
        value = entries[e] * both
        entries[e] = -value * both
        squares[i] += value * value
        squares[j] += value * value


@compiled
def step_lengths(direction: Array, image: Array, norms: Array, floor: Array, alpha: Array) -> None:
    """Turns Ep into (I + E)p, and sets how far to go. A vector that is exhausted stays put."""
    for c in range(len(alpha)):
        alpha[c] = 0
    for i in range(len(image)):
        for c in range(image.shape[1]):
            image[i, c] += direction[i, c]
            alpha[c] += image[i, c] * direction[i, c]
    for c in range(len(alpha)):
        alpha[c] = norms[c] / alpha[c] if alpha[c] > 0 and norms[c] > floor[c] else 0


@compiled
def descend(
    residual: Array, image: Array, alpha: Array, weights: Array, norms: Array, beta: Array
) -> None:
    """Updates the residuals and their plain and weighted squared norms, and sets the next turn."""
    for c in range(len(beta)):
        beta[c], norms[0, c], norms[1, c] = norms[0, c], 0, 0
    for i in range(len(image)):
        weight = weights[i]
        for c in range(image.shape[1]):
            value = residual[i, c] - alpha[c] * image[i, c]
            residual[i, c] = value
            norms[0, c] += value * value
            norms[1, c] += weight * value * value
    for c in range(len(beta)):
        beta[c] = norms[0, c] / beta[c] if alpha[c] else 0
        if not alpha[c]:
            norms[1, c] = 0


@compiled
def turn(solution: Array, direction: Array, residual: Array, alpha: Array, beta: Array) -> None:
    """Steps along the present directions and sets the next."""
    for i in range(len(solution)):
        for c in range(solution.shape[1]):
            solution[i, c] += alpha[c] * direction[i, c]
            direction[i, c] = residual[i, c] + beta[c] * direction[i, c]
