"""The matrix-free solver's inner loops. Each works on a block of vectors side by side."""

import numpy as np

from phraselab.stats.mixed.kernels import compiled
from phraselab.stats.mixed.structure import Array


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
def count_neighbours(low: Array, high: Array, own: int, strip: Array, counts: Array) -> None:
    """How many entries off the diagonal each row of each strip has."""
    for e in range(len(low)):
        if low[e] != high[e]:
            counts[strip[high[e]] + low[e]] += 1
            if e >= own:
                counts[strip[low[e]] + high[e]] += 1


@compiled
def list_neighbours(
    low: Array, high: Array, own: int, strip: Array, ends: Array, columns: Array, sources: Array
) -> None:
    """Fills the rows from their starts, which it leaves at their `ends`."""
    for e in range(len(low)):
        i, j = low[e], high[e]
        for _ in range((i != j) * (1 + (e >= own))):
            row = strip[j] + i
            columns[ends[row]], sources[ends[row]] = j, e
            ends[row] += 1
            i, j = j, i


@compiled
def scale_entries(low: Array, high: Array, entries: Array, unit: Array, out: Array) -> None:
    """The entries of diag(unit) M diag(unit)."""
    for e in range(len(out)):
        out[e] = entries[e] * unit[low[e]] * unit[high[e]]


@compiled
def fill_strips(
    starts: Array, sources: Array, entries: Array, values: Array, squares: Array
) -> None:
    """Copies E's entries into its strips, and adds each row's sum of squares to `squares`."""
    for row in range(len(starts) - 1):
        total = np.float32(0)
        for e in range(starts[row], starts[row + 1]):
            values[e] = entries[sources[e]]
            total += values[e] * values[e]
        squares[row % len(squares)] += total


@compiled
def explain_entries(
    low: Array, high: Array, entries: Array, unit: Array, y: Array, t: Array, out: Array
) -> None:
    """The entries of diag(unit) (E - the mean of yt') diag(unit)."""
    for e in range(len(out)):
        i, j = low[e], high[e]
        total = np.float32(0)
        for c in range(y.shape[1]):
            total += y[i, c] * t[j, c]
        out[e] = (entries[e] - total / y.shape[1]) * unit[i] * unit[j]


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
