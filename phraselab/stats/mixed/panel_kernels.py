"""The compiled loops of `SparsePanels`. Each takes the arrays of a `PanelIndex`.

A panel has a row for each effect of its block. Its first columns are the block's own, and the
others are the core's columns that the block meets. Only the core's upper triangle is used.
"""

from typing import NamedTuple

import numpy as np

from phraselab.stats.mixed.kernels import compiled
from phraselab.stats.mixed.structure import Array


class PanelIndex(NamedTuple):
    """Block k has the effects `lead[firsts[k]:firsts[k + 1]]`, and its columns likewise."""

    lead: Array
    firsts: Array
    columns: Array
    column_starts: Array
    starts: Array  # of the panels in the workspace


# Unsigned indexes spare numba its test for negative ones, and so let it use vector instructions.
U = np.uint64


@compiled
def _shape(firsts: Array, column_starts: Array, k: int) -> tuple[U, U, U]:
    """The panel's height, its number of core columns, and where those are listed."""
    height, count = firsts[k + 1] - firsts[k], column_starts[k + 1] - column_starts[k]
    return U(height), U(count), U(column_starts[k])


@compiled
def eliminate(
    lead: Array,
    firsts: Array,
    columns: Array,
    column_starts: Array,
    starts: Array,
    work: Array,
    core: Array,
    before: Array,
    line: Array,
) -> float:
    """Turns each panel [A, B] into [A⁻¹, T], takes B'T from the core, and returns log|A|."""
    logdet = 0.0
    for k in range(len(starts) - 1):
        height, count, listed = _shape(firsts, column_starts, k)
        start, width = U(starts[k]), height + count
        for a in range(height):
            for b in range(a):
                work[start + a * width + b] = work[start + b * width + a]
            for j in range(count):
                before[a * count + j] = work[start + a * width + height + j]
        for a in range(height):  # Gauss-Jordan, in place
            row = start + a * width
            pivot, work[row + a] = work[row + a], 1.0
            logdet += np.log(pivot)
            for j in range(width):
                work[row + j] /= pivot
                line[j] = work[row + j]
            for b in range(height):
                if b != a:
                    other = start + b * width
                    times, work[other + a] = work[other + a], 0.0
                    for j in range(width):
                        work[other + j] -= times * line[j]
        for i in range(count):
            for j in range(i, count):
                line[j] = before[i] * work[start + height + j]
            for a in range(U(1), height):
                times, row = before[a * count + i], start + a * width + height
                for j in range(i, count):
                    line[j] += times * work[row + j]
            target = columns[listed + i]
            for j in range(i, count):
                core[target, columns[listed + j]] -= line[j]
    return logdet


@compiled
def invert(
    lead: Array,
    firsts: Array,
    columns: Array,
    column_starts: Array,
    starts: Array,
    work: Array,
    core: Array,
    product: Array,
    line: Array,
) -> None:
    """Given S⁻¹ in the core, turns each panel [A⁻¹, T] into H⁻¹ on the same entries."""
    for k in range(len(starts) - 1):
        height, count, listed = _shape(firsts, column_starts, k)
        start, width = U(starts[k]), height + count
        for j in range(height * count):
            product[j] = 0.0
        for i in range(count):  # TS⁻¹, from one triangle of S⁻¹
            source = columns[listed + i]
            for j in range(i, count):
                line[j] = core[source, columns[listed + j]]
            line[i] /= 2
            for a in range(height):
                row, out = start + a * width + height, a * count
                times, total = work[row + i], 0.0
                for j in range(i, count):
                    total += work[row + j] * line[j]
                    product[out + j] += times * line[j]
                product[out + i] += total
        for a in range(height):
            for b in range(height):
                total, row = 0.0, start + b * width + height
                for j in range(count):
                    total += product[a * count + j] * work[row + j]
                work[start + a * width + b] += total
        for a in range(height):
            for j in range(count):
                work[start + a * width + height + j] = -product[a * count + j]


@compiled
def reduce(
    lead: Array,
    firsts: Array,
    columns: Array,
    column_starts: Array,
    starts: Array,
    work: Array,
    right: Array,
    in_core: Array,
) -> None:
    """Takes T' times the leading rows of `right` from the core's rows."""
    for k in range(len(starts) - 1):
        height, count, listed = _shape(firsts, column_starts, k)
        for a in range(height):
            effect = U(lead[U(firsts[k]) + a])
            row = U(starts[k]) + a * (height + count) + height
            for j in range(count):
                times, target = work[row + j], columns[listed + j]
                for c in range(right.shape[1]):
                    in_core[target, c] -= times * right[effect, c]


@compiled
def substitute(
    lead: Array,
    firsts: Array,
    columns: Array,
    column_starts: Array,
    starts: Array,
    work: Array,
    right: Array,
    in_core: Array,
    out: Array,
) -> None:
    """Adds to the leading rows of `out` A⁻¹ times `right`, less T times the core's solution."""
    for k in range(len(starts) - 1):
        height, count, listed = _shape(firsts, column_starts, k)
        for a in range(height):
            effect, row = U(lead[U(firsts[k]) + a]), U(starts[k]) + a * (height + count)
            for b in range(height):
                times, source = work[row + b], U(lead[U(firsts[k]) + b])
                for c in range(right.shape[1]):
                    out[effect, c] += times * right[source, c]
            for j in range(count):
                times, column = work[row + height + j], columns[listed + j]
                for c in range(right.shape[1]):
                    out[effect, c] -= times * in_core[column, c]
