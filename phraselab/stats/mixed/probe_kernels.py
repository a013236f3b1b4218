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
    """out = (Z'Z + diag(own)) x."""
    for j in range(len(x)):
        store(out, j, multiply(filled(own[j]), load(x, j)))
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
