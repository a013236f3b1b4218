"""Where each random effect lies in the vector of them all: by term, then effect, then level."""

from collections.abc import Sequence

import numpy as np

from phraselab.stats.mixed.covariance import Blocks
from phraselab.stats.mixed.structure import Array, Term


class Effects:
    """A run is one effect of one term, over its levels. Each run has a row and column of Σ.

    `low` and `high` list every ordered pair of effects that belong to the same level of a term.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        self.blocks = blocks = Blocks([len(term.titles) for term in terms])
        self.counts = np.array([len(term.levels) for term in terms])[blocks.term_of_effect]
        self.starts = np.concatenate([[0], self.counts.cumsum()])
        self.size = int(self.starts[-1])
        self.spans = [slice(self.starts[b.start], self.starts[b.stop]) for b in blocks.slices]
        first, second = np.nonzero(blocks.term_of_effect[:, None] == blocks.term_of_effect)
        counts = self.counts[first]
        self._cells, self._cell_starts = (first, second), counts.cumsum() - counts
        level = np.arange(counts.sum()) - self._cell_starts.repeat(counts)
        self.low = self.starts[first].repeat(counts) + level
        self.high = self.starts[second].repeat(counts) + level
        self._parameter = blocks.parameter[first, second].repeat(counts)
        self._share = blocks.share[first, second].repeat(counts)

    def each(self, by_run: Array) -> Array:
        """Each effect's entry of a vector that has one for each run."""
        return by_run.repeat(self.counts)

    def sum_by_run(self, values: Array) -> Array:
        """The sum over each run's levels."""
        return np.add.reduceat(values, self.starts[:-1])

    def sum_levels(self, on_pairs: Array) -> Array:
        """A matrix shaped like Σ: values on the pairs `low` and `high`, summed over the levels."""
        total = np.zeros((self.blocks.size, self.blocks.size, *on_pairs.shape[1:]))
        total[self._cells] = np.add.reduceat(on_pairs, self._cell_starts)
        return total

    def outer(self, x: Array, y: Array) -> Array:
        """The sum over levels of xy', for each column of x and y if they have several."""
        return self.sum_levels(x.take(self.low, axis=0) * y.take(self.high, axis=0))

    def outer_sum(self, x: Array) -> Array:
        """The sum over levels and over x's columns of xx'."""
        total = np.zeros((self.blocks.size, self.blocks.size))
        for block, span in zip(self.blocks.slices, self.spans, strict=True):
            runs = x[span].reshape(block.stop - block.start, -1)
            total[block, block] = runs @ runs.T
        return total

    def directions(self, x: Array) -> Array:
        """A column for each parameter of Σ, holding dΣ/dσ times each level's part of x."""
        columns = np.zeros((self.size, self.blocks.count))
        columns[self.low, self._parameter] = x[self.high] * self._share
        return columns

    def transform(self, matrix: Array, x: Array) -> Array:
        """Multiplies each level's part of x by its term's block of a matrix shaped like Σ."""
        out = np.empty(x.shape)
        for block, span in zip(self.blocks.slices, self.spans, strict=True):
            width = block.stop - block.start
            np.dot(matrix[block, block], x[span].reshape(width, -1), out[span].reshape(width, -1))
        return out
