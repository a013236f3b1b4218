"""Compiled loops over the rows, and over the entries of Z'WZ."""

import numpy as np
from numba import njit

from phraselab.simd_rows import prefetch
from phraselab.stats.mixed.structure import Array

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

AHEAD = 16  # rows whose effects are fetched from memory before they are needed
LONG_RUN = 8  # neighbouring rows of one level, which are quicker to sum a column at a time


def distinct_pairs(a: Array, b: Array, a_count: int, b_count: int) -> tuple[Array, Array, Array]:
    """Numbers the different pairs (a, b) in sorted order: each row's number, and the pairs."""
    order, spare, low, high = np.empty((4, len(a)), np.uint32)
    _sort_by(b, np.arange(len(a), dtype=np.uint32), np.zeros(b_count + 1, np.uint32), spare)
    _sort_by(a, spare, np.zeros(a_count + 1, np.uint32), order)
    number = np.empty(len(a), np.uint32)
    count = _number_pairs(a, b, order, number, low, high)
    return number, low[:count], high[:count]


@compiled
def _sort_by(keys: Array, order: Array, starts: Array, out: Array) -> None:
    """A stable counting sort of the rows in `order`."""
    for key in keys:
        starts[key + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for row in order:
        out[starts[keys[row]]] = row
        starts[keys[row]] += 1


@compiled
def _number_pairs(a: Array, b: Array, order: Array, number: Array, low: Array, high: Array) -> int:
    count, last_a, last_b = 0, -1, -1
    for row in order:
        count += (a[row] != last_a) | (b[row] != last_b)
        last_a, last_b = a[row], b[row]
        low[count - 1], high[count - 1], number[row] = last_a, last_b, count - 1
    return count


@compiled
def accumulate(
    pair: Array, left: Array, right: Array, weights: Array, sign: float, out: Array
) -> None:
    """out[a, b, pair[i]] += sign * weights[i] * left[a, i] * right[b, i]."""
    rows = len(pair)
    if len(left) == len(right) == 1:
        for i in range(rows):
            out[0, 0, pair[i]] += sign * weights[i] * left[0, i] * right[0, i]
        return
    start = end = np.uint64(0)
    while start < rows:
        at = pair[start]
        while end < rows and pair[end] == at:
            end += np.uint64(1)
        if end - start >= LONG_RUN:
            for a in range(len(left)):
                for b in range(len(right)):
                    total = 0.0
                    for i in range(start, end):
                        total += weights[i] * left[a, i] * right[b, i]
                    out[a, b, at] += sign * total
        else:
            for i in range(start, end):
                for a in range(len(left)):
                    weighted = sign * weights[i] * left[a, i]
                    for b in range(len(right)):
                        out[a, b, at] += weighted * right[b, i]
        start = end


@compiled
def add_forms(
    pair: Array, left: Array, right: Array, entries: Array, times: float, out: Array
) -> None:
    """out[i] += times * left[:, i]' entries[:, :, pair[i]] right[:, i]."""
    for a in range(len(left)):
        for b in range(len(right)):
            for i in range(len(pair)):
                out[i] += times * left[a, i] * right[b, i] * entries[a, b, pair[i]]


@compiled
def symmetric_product(
    low: Array, high: Array, own: int, entries: Array, x: Array, out: Array
) -> None:
    """out += Mx, for a matrix M laid out as in `Pattern`."""
    for e in range(len(entries)):
        i, j, value = low[e], high[e], entries[e]
        for c in range(x.shape[1]):
            out[i, c] += value * x[j, c]
        if e >= own:
            for c in range(x.shape[1]):
                out[j, c] += value * x[i, c]


@compiled
def spread(places: Array, values: Array, squared: bool, x: Array, out: Array) -> None:
    """out = Zx, for Z laid out as in `Rows`."""
    for i in range(len(places)):
        total = 0.0
        for k in range(places.shape[1]):
            total += values[i, k] * (values[i, k] if squared else 1.0) * x[places[i, k]]
        out[i] = total


@compiled
def collect(places: Array, values: Array, squared: bool, x: Array, out: Array) -> None:
    """out += Z'x."""
    for i in range(len(places)):
        for k in range(places.shape[1]):
            out[places[i, k]] += values[i, k] * (values[i, k] if squared else 1.0) * x[i]


@compiled
def normal_product(places: Array, values: Array, weights: Array, x: Array, out: Array) -> None:
    """out += Z'WZx, in one pass."""
    for i in range(len(places)):
        total = 0.0
        for k in range(places.shape[1]):
            total += values[i, k] * x[places[i, k]]
        total *= weights[i]
        for k in range(places.shape[1]):
            out[places[i, k]] += values[i, k] * total


@compiled
def spread_columns(places: Array, values: Array, squared: bool, x: Array, out: Array) -> None:
    """out += Zx, for several columns."""
    for i in range(len(places)):
        later = min(i + AHEAD, len(places) - 1)
        for k in range(places.shape[1]):
            prefetch(x, places[later, k])
            j, value = places[i, k], values[i, k] * (values[i, k] if squared else 1.0)
            for c in range(x.shape[1]):
                out[i, c] += value * x[j, c]


@compiled
def collect_columns(
    places: Array, values: Array, squared: bool, weights: Array, x: Array, out: Array
) -> None:
    """out += Z'Wx, for several columns."""
    for i in range(len(places)):
        later = min(i + AHEAD, len(places) - 1)
        for k in range(places.shape[1]):
            prefetch(out, places[later, k])
            j, value = places[i, k], weights[i] * values[i, k] * (values[i, k] if squared else 1.0)
            for c in range(x.shape[1]):
                out[j, c] += value * x[i, c]
