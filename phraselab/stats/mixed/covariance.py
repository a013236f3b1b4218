"""Σ, the covariance of one level's effects from every term, and the vector of its parameters.

Σ is block diagonal, with a block for each term. Its parameters are the blocks' lower triangles,
with √2 times each entry off the diagonal, so that a rotation of Σ is a rotation of the vector.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg import lapack

from phraselab.stats.mixed.structure import Array

ZERO_VARIANCE = 1e-10  # stands for zero, where the gradient would be 0/0


class Blocks:
    """The shape of Σ. Parameter i is the entry in `row[i]` and `column[i]`, of term `term[i]`."""

    def __init__(self, widths: list[int]) -> None:
        self.slices = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        self.wide = [block for block in self.slices if block.stop - block.start > 1]
        self.size = size = sum(widths)
        cells = [
            (row, column, term)
            for term, block in enumerate(self.slices)
            for row in range(block.start, block.stop)
            for column in range(block.start, row + 1)
        ]
        self.row, self.column, self.term = np.array(cells).T
        self.count, self.on_diagonal = len(cells), self.row == self.column
        self.diagonal = np.flatnonzero(self.on_diagonal)  # the parameters that are variances
        self.term_of_effect = self.term[self.diagonal]
        self._half = np.where(self.on_diagonal, 0.5, 0.5**0.5)
        self._identity = np.eye(size)
        self._both_halves = 2 * self._half * self._half[:, None]
        # Each entry of Σ is `share` times the parameter in place `parameter`.
        self.parameter, self.share = np.zeros((size, size), int), np.zeros((size, size))
        for cell in ((self.row, self.column), (self.column, self.row)):
            self.parameter[cell], self.share[cell] = np.arange(self.count), 0.5 / self._half
        ends = np.array([self.row, self.column])
        self._corners = ends[:, None, :, None] * size + ends[None, :, None, :]
        self._lower, self._upper = self.row * size + self.column, self.column * size + self.row

    def vector(self, matrix: Array) -> Array:
        """The parameters of the symmetric part of a matrix."""
        return (matrix.take(self._lower) + matrix.take(self._upper)) * self._half

    def matrix(self, vector: Array) -> Array:
        """The matrix that has these parameters."""
        return vector.take(self.parameter) * self.share

    def congruence(self, t: Array) -> Array:
        """The matrix that takes the parameters of any M to those of TMT'."""
        corners = t.take(self._corners)
        return self._both_halves * (corners[0, 0] * corners[1, 1] + corners[0, 1] * corners[1, 0])

    def congruence_sum(self, j: int, k: int, products: Array) -> Array:
        """The sum of `congruence` over many T that take term k's effects to term j's.

        `products[a, c, b, d]` is the sum of T[a, c] * T[b, d].
        """
        first, second = np.ix_(self.term == j, self.term == k)
        a, b = self.row[first] - self.slices[j].start, self.column[first] - self.slices[j].start
        c, d = self.row[second] - self.slices[k].start, self.column[second] - self.slices[k].start
        return self._both_halves[first, second] * (products[a, c, b, d] + products[a, d, b, c])

    def eigen(self, matrix: Array, metric: Array | None = None) -> tuple[Array, Array]:
        """Block by block, the values λ and vectors V with V'MV = diag(λ) and V'(metric)V = I."""
        if metric is None:
            values, vectors = matrix.diagonal().copy(), self._identity.copy()
        else:
            scale = metric.diagonal()
            values, vectors = matrix.diagonal() / scale, self._identity * scale**-0.5
        for block in self.wide:
            if metric is None:
                found = lapack.dsyev(matrix[block, block])
            else:
                found = lapack.dsygv(matrix[block, block], metric[block, block])
            if found[2]:
                raise np.linalg.LinAlgError("the random slopes cannot be told apart")
            values[block], vectors[block, block] = found[:2]
        return values, vectors

    def nearest_covariance(self, vector: Array) -> Array:
        """The nearest parameters of a matrix that has no negative variance in any direction."""
        if not self.wide:
            return np.maximum(vector, 0)
        values, vectors = self.eigen(self.matrix(vector))
        return self.vector(vectors * np.maximum(values, 0) @ vectors.T)


@dataclass(frozen=True)
class Covariance:
    """Σ = Q diag(s) Q'. Derivatives and steps are written in the coordinates of Q."""

    blocks: Blocks
    variances: Array  # s
    rotation: Array  # Q

    @classmethod
    def of(cls, blocks: Blocks, matrix: Array) -> "Covariance":
        """From Σ itself. Variances that are negative or lost in rounding become zero."""
        variances, rotation = blocks.eigen(matrix)
        least = np.full(blocks.size, 2 * ZERO_VARIANCE)
        for block in blocks.wide:
            least[block] += 1e-13 * variances[block.stop - 1]
        # Steady signs let a point share the probes' errors with its neighbours.
        rotation *= np.copysign(1, rotation.sum(axis=0))
        return cls(blocks, np.where(variances > least, variances, ZERO_VARIANCE), rotation)

    def moved(self, step: Array) -> "Covariance":
        """After a step in its own coordinates."""
        local = self.blocks.matrix(step) + np.diag(self.variances)
        return Covariance.of(self.blocks, self.rotation @ local @ self.rotation.T)

    @cached_property
    def live(self) -> Array:
        """For each direction, whether its variance is above zero."""
        return self.variances > ZERO_VARIANCE

    @cached_property
    def roots(self) -> Array:
        """√s."""
        return np.sqrt(self.variances)

    @cached_property
    def factor(self) -> Array:
        """Λ = Q diag(√s), so that Σ = ΛΛ'."""
        return self.rotation * self.roots

    @property
    def matrix(self) -> Array:
        """Σ, with its zeros exact."""
        return self.factor * self.live @ self.factor.T
