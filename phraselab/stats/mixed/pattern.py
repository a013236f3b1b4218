"""Where Z'WZ is non-zero, and sums over the rows onto those entries. Shared by nested models."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from phraselab.stats.mixed import kernels
from phraselab.stats.mixed.effects import Effects
from phraselab.stats.mixed.rows import Rows
from phraselab.stats.mixed.structure import SIGNS, Array, Term


class Link(NamedTuple):
    """The pairs of a level of one term and a level of another that meet in some row.

    Its entries fill `span`, as an array of `shape`: the first term's effects, the second's, and
    the pairs. Each of `meetings` says which pair every row adds to, and with what sign.
    """

    first: int
    second: int
    meetings: list[tuple[Array, float]]
    span: slice
    shape: tuple[int, int, int]

    def of(self, entries: Array) -> Array:
        """A view of its share of the entries."""
        return entries[self.span].reshape(self.shape)


class Pattern:
    """Entry e of a symmetric matrix lies in row `low[e]` and column `high[e]`.

    The first `own` entries are those within a level, in both triangles. The rest join different
    levels, and stand for their mirror images too.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms, self.effects = list(terms), Effects(terms)
        self.rows, self.own = len(terms[0].codes[0]), len(self.effects.low)
        self.diagonal = np.flatnonzero(self.effects.low == self.effects.high)
        self.links: list[Link] = []
        for k, term in enumerate(terms):
            self._add(k, k, [(codes, 1.0) for codes in term.codes], len(term.levels))
        ends = [(self.effects.low.astype(np.uint32), self.effects.high.astype(np.uint32))]
        for k, term in enumerate(terms):
            if len(term.codes) > 1:
                # A row that sets a level against itself adds zero, so any pair will do for it.
                apart = term.codes[0] != term.codes[1]
                sides = np.where(
                    apart, [np.minimum(*term.codes), np.maximum(*term.codes)], [[0], [1]]
                )
                ends.append(self._join(k, k, [tuple(sides.astype(np.uint32))]))
        for j, k in combinations(range(len(terms)), 2):
            ends.append(self._join(j, k, list(product(terms[j].codes, terms[k].codes))))
        self.low, self.high = map(np.concatenate, zip(*ends, strict=True))

    def _add(self, j: int, k: int, meetings: list[tuple[Array, float]], pairs: int) -> None:
        shape = len(self.terms[j].titles), len(self.terms[k].titles), pairs
        start = self.links[-1].span.stop if self.links else 0
        span = slice(start, start + shape[0] * shape[1] * pairs)
        self.links.append(Link(j, k, meetings, span, shape))

    def _join(self, j: int, k: int, codes: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        """Adds the link of two terms, and returns the two ends of its entries."""
        first, second = self.terms[j], self.terms[k]
        a, b = map(np.concatenate, zip(*codes, strict=True))
        pair, low, high = kernels.distinct_pairs(a, b, len(first.levels), len(second.levels))
        signs = [s * t for s in SIGNS[: len(first.codes)] for t in SIGNS[: len(second.codes)]]
        meetings = zip(pair.reshape(-1, self.rows), [-1.0] if j == k else signs, strict=True)
        self._add(j, k, list(meetings), len(low))
        ends = np.empty((2, *self.links[-1].shape), np.uint32)
        starts, slices = self.effects.starts.astype(np.uint32), self.effects.blocks.slices
        ends[0] = starts[slices[j], None, None] + low
        ends[1] = starts[slices[k], None] + high
        return ends[0].ravel(), ends[1].ravel()

    @cached_property
    def z(self) -> Rows:
        """Z itself, row by row."""
        return Rows.of(self.terms, self.effects)

    def crossproducts(self, link: Link, weights: Array, out: Array) -> None:
        """Adds a link's entries of Z'WZ to `out`, which has the link's shape."""
        left, right = self.terms[link.first].columns, self.terms[link.second].columns
        for pair, sign in link.meetings:
            kernels.accumulate(pair, left, right, weights, sign, out)

    def against(self, columns: Array, weights: Array) -> Array:
        """Z'W times some columns, which are given as rows."""
        parts = []
        for term in self.terms:
            part = np.zeros((len(term.titles), len(columns), len(term.levels)))
            for codes, sign in zip(term.codes, SIGNS, strict=False):
                kernels.accumulate(codes, term.columns, columns, weights, sign, part)
            parts += [run.T for run in part]
        return np.concatenate(parts)

    def add_forms(self, link: Link, entries: Array, out: Array) -> None:
        """Adds to `out` a link's share of the diagonal of ZMZ', from its entries of M."""
        left, right = self.terms[link.first].columns, self.terms[link.second].columns
        times = 1 if link.span.start < self.own else 2
        for pair, sign in link.meetings:
            kernels.add_forms(pair, left, right, entries, times * sign, out)

    def congruent(self, link: Link, t: Array, entries: Array, out: Array) -> None:
        """Writes a link's entries of T'MT to `out`. T has a block for each term, as Σ has."""
        first, second = (self.effects.blocks.slices[k] for k in (link.first, link.second))
        cells = link.shape[0] * link.shape[1]
        if cells == 1:
            np.multiply(
                entries, t.item(first.start, first.start) * t.item(second.start, second.start), out
            )
        else:
            both = t.T[first, None, first, None] * t.T[None, second, None, second]
            np.matmul(
                both.reshape(cells, cells), entries.reshape(cells, -1), out.reshape(cells, -1)
            )
