"""E, the part of H off its diagonal, laid out for quick products with a block of vectors."""

import numpy as np

from phraselab.stats.mixed import probe_kernels as kernels
from phraselab.stats.mixed.krylov import Run, conjugate_gradients, zeros_like
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.structure import Array

STRIP = 6000  # effects whose share of a block of vectors fits in a core's own cache
MOST_STRIPS = 32


class Strips:
    """Both triangles of a pattern, as compressed rows. `sources` holds each one's entry.

    The matrix is cut into strips of columns, stacked one above another, so that a product with it
    reads one strip of the vectors at a time.
    """

    def __init__(self, pattern: Pattern) -> None:
        self.size = size = pattern.effects.size
        strips = min(max(size // STRIP, 1), MOST_STRIPS)
        strip = (np.arange(size) // -(-size // strips) * size).astype(np.uint32)
        self.starts = np.zeros(strips * size + 1, np.int64)
        kernels.count_neighbours(pattern.low, pattern.high, pattern.own, strip, self.starts[1:])
        self.starts = self.starts.cumsum()
        self.columns, self.sources = np.empty((2, self.starts[-1]), np.uint32)
        kernels.list_neighbours(
            pattern.low,
            pattern.high,
            pattern.own,
            strip,
            self.starts.copy(),
            self.columns,
            self.sources,
        )


class Coupling:
    """E, from its values on a pattern's entries. `squares` is the diagonal of E²."""

    def __init__(self, strips: Strips, entries: Array) -> None:
        self.strips, self.values = strips, np.empty(len(strips.columns), np.float32)
        self.squares = np.zeros(strips.size)
        kernels.fill_strips(strips.starts, strips.sources, entries, self.values, self.squares)

    def _multiply(self, block: Array, out: Array) -> None:
        out.fill(0)
        kernels.multiply(self.strips.starts, self.strips.columns, self.values, block, out)

    def __matmul__(self, block: Array) -> Array:
        self._multiply(block, out := zeros_like(block))
        return out

    def solve(self, right: Array, tolerance: float, weights: Array | None = None) -> Run:
        """(I + E)⁻¹ right, until each weighted squared residual is within `tolerance`."""
        return conjugate_gradients(self._multiply, right, tolerance, weights)
