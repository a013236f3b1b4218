"""E, the part of H off its diagonal D, scaled so that H = D^½(I + E)D^½."""

import math

import numpy as np

from phraselab import simd_rows
from phraselab.stats.krylov import Descent, conjugate_gradients
from phraselab.stats.mixed import probe_kernels as kernels
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.pattern import Link, Pattern
from phraselab.stats.mixed.structure import Array

WIDTH = simd_rows.LANES  # vectors in a block


def as_block(columns: Array) -> Array:
    """Up to WIDTH columns in single precision, filled out with zeros."""
    block = simd_rows.zeros(len(columns))
    block[:, : columns.shape[1]] = columns
    return block


class Coupling:
    """Products with E go through the rows. Its entries are visited once, a link at a time, for:

    `squares`, the diagonal of E²; `within`, the first-order part of H⁻¹ within each level; and
    `first_order`, what that part of H⁻¹ adds to the diagonal of ZΛH⁻¹Λ'Z'.
    """

    def __init__(self, pattern: Pattern, weights: Array, covariance: Covariance) -> None:
        self.weights, self.z = weights, pattern.z.rotated(covariance.rotation)
        self.theta = pattern.effects.each(covariance.roots)
        self.excess = self.theta**2 * self.z.squared.collect(weights)  # the diagonal of H - I
        unit = (1 + self.excess) ** -0.5
        self._values = np.empty(self.z.values.shape, np.float32)
        kernels.scale_rows(self.z.places, self.z.values, weights, self.theta * unit, self._values)
        self._own = (self.excess * unit**2).astype(np.float32)

        self.squares, self.first_order = np.zeros(len(unit)), np.zeros(pattern.rows)
        self.within = np.zeros(pattern.own)

        def visit(link: Link, flat: Array) -> None:
            entries = flat.reshape(link.shape)
            pattern.crossproducts(link, weights, entries)
            pattern.congruent(link, covariance.factor, entries, entries)
            ends = pattern.low[link.span], pattern.high[link.span]
            kernels.first_order(*ends, unit, flat, self.squares)

        def add_forms(link: Link, flat: Array) -> None:
            entries = flat.reshape(link.shape)
            pattern.congruent(link, covariance.factor.T, entries, entries)
            pattern.add_forms(link, entries, self.first_order)

        own, others = pattern.links[: len(pattern.terms)], pattern.links[len(pattern.terms) :]
        for link in own:
            if link.shape[0] > 1:
                visit(link, self.within[link.span])
                add_forms(link, self.within[link.span].copy())
        self.squares /= 2  # within a level, both triangles were counted
        spare = np.empty(max((math.prod(link.shape) for link in others), default=0))
        for link in others:
            (flat := spare[: math.prod(link.shape)]).fill(0)
            visit(link, flat)
            add_forms(link, flat)

    def __matmul__(self, block: Array) -> Array:
        out = simd_rows.zeros(len(block))
        kernels.couple(self.z.places, self._values, -self._own, block, out)
        return out

    def solve(self, right: Array, tolerance: float, weights: Array | None = None) -> Descent:
        """(I + E)⁻¹ times up to WIDTH columns, to a weighted squared residual of `tolerance`."""
        out, rest = simd_rows.zeros(len(right)), 1 - self._own

        def multiply(block: Array) -> Array:
            kernels.couple(self.z.places, self._values, rest, block, out)
            return out

        width = right.shape[1]
        if width == WIDTH:
            return conjugate_gradients(multiply, right, tolerance, weights, copy=as_block)
        padded = simd_rows.zeros(len(right))

        def multiply_few(columns: Array) -> Array:
            padded[:, :width] = columns
            return multiply(padded)[:, :width].copy()

        return conjugate_gradients(multiply_few, right, tolerance, weights)
