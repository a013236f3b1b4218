"""The random-effects matrix Z, and where Z'WZ is non-zero. Shared by models on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Array = NDArray[Any]

LARGEST_BLOCK = 64
STRIP = 6000  # effects whose share of a block of vectors fits in a core's own cache
MOST_STRIPS = 32


@dataclass(frozen=True)
class Term:
    """Effects with one variance. Row i gains values[s][i] * effect[codes[s][i]] for each s."""

    name: str
    levels: pd.Index
    codes: list[Array]
    values: list[Array]
    scale: float = 1.0  # a slope's values were divided by this

    @property
    def is_estimable(self) -> bool:
        """It needs two levels, one that recurs, and signs that do not cancel in every row."""
        return 1 < len(self.levels) < sum(map(len, self.codes)) and bool(self.values[0].any())

    def matrix(self) -> sparse.csr_array:
        """Its columns of Z, in the data's units, with one column for each level."""
        rows = len(self.codes[0])
        places = np.tile(np.arange(rows), len(self.codes)), np.concatenate(self.codes)
        values = np.concatenate(self.values) * self.scale
        return sparse.csr_array((values, places), (rows, len(self.levels)))

    def duplicates(self, other: "Term") -> bool:
        """Whether it is the same term, but for the names of its levels."""
        return (
            len(self.levels) == len(other.levels)
            and np.array_equal(self.values, other.values)
            and np.array_equal(_by_appearance(self.codes), _by_appearance(other.codes))
        )


def _by_appearance(codes: list[Array]) -> Array:
    return pd.factorize(np.concatenate(codes))[0]


def make_term(
    name: str, group: pd.Series, *, minus: pd.Series | None = None, slope: Array | None = None
) -> Term:
    """An intercept or slope for each level of `group`, less that of the level in `minus`."""
    scale = 1.0 if slope is None else float(np.sqrt(np.mean(slope**2)))
    values = np.ones(len(group)) if slope is None else slope / scale
    # Sorted levels make the probe vectors, and so the fit, independent of the order of rows.
    if minus is None:
        codes, levels = pd.factorize(group, sort=True)
        return Term(name, levels, [codes], [values], scale)
    codes, levels = pd.factorize(pd.concat([group, minus]), sort=True)
    added, subtracted = np.split(codes, 2)
    values = values * (added != subtracted)
    return Term(name, levels, [added, subtracted], [values, -values], scale)


class Structure:
    """An edge is a pair of effects, `low` < `high`, that meet in at least one row.

    `products` (edges x rows) holds z[row, low] * z[row, high], so `products @ w` is the upper
    triangle of Z'WZ. Its transpose takes covariances on the edges back to variances of rows.
    """

    def __init__(self, terms: Sequence[Term], rows: int) -> None:
        self.terms = list(terms)
        self.rows = rows
        self.starts = np.cumsum([0, *(len(term.levels) for term in terms)])
        self.size = int(self.starts[-1])
        self.term_of = np.repeat(np.arange(len(terms)), np.diff(self.starts))
        owners = [k for k, term in enumerate(terms) for _ in term.codes]
        columns = np.array(
            [codes + self.starts[k] for k, term in enumerate(terms) for codes in term.codes]
        )
        values = np.array([values for term in terms for values in term.values])
        row_starts = np.arange(rows + 1, dtype=np.int32) * len(owners)
        self.z = sparse.csr_array(
            (values.T.ravel(), columns.T.astype(np.int32).ravel(), row_starts), (rows, self.size)
        )
        self.z_squared = self._like_z(self.z.data**2)
        self._find_edges(owners, columns, values)

    def _like_z(self, data: Array) -> sparse.csr_array:
        return sparse.csr_array((data, self.z.indices, self.z.indptr), self.z.shape)

    def _find_edges(self, owners: list[int], columns: Array, values: Array) -> None:
        def terms_of(pair: tuple[int, int]) -> tuple[int, int]:
            return owners[pair[0]], owners[pair[1]]

        pairs = sorted(combinations(range(len(owners)), 2), key=terms_of)
        data = np.empty(len(pairs) * self.rows)
        row = np.empty(len(data), np.int32)
        keys, firsts, done = [np.empty(0, np.int64)], [], 0
        for _, group in groupby(pairs, terms_of):
            a, b = np.array(list(group)).T
            key = np.minimum(columns[a], columns[b]) * self.size
            key = (key + np.maximum(columns[a], columns[b])).ravel()
            order = np.argsort(key)
            key = key[order]
            first = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])
            data[done : done + len(key)] = (values[a] * values[b]).ravel()[order]
            row[done : done + len(key)] = order % self.rows
            keys.append(key[first])
            firsts.append(first + done)
            done += len(key)
        low, high = np.divmod(np.concatenate(keys), self.size)
        self._edge_runs = [len(run) for run in firsts]
        self._edge_terms = np.array(sorted(set(map(terms_of, pairs))), int).reshape(-1, 2)
        self.low, self.high = low.astype(np.uint32), high.astype(np.uint32)
        edge_starts = np.concatenate([*firsts, [done]]).astype(np.int32)
        self.products = sparse.csr_array((data, row, edge_starts), (len(low), self.rows))

    def weighted(self, matrix: sparse.csr_array, weights: Array) -> sparse.csc_array:
        """matrix' diag(weights), for `z` or `z_squared`."""
        return self._like_z((matrix.data.reshape(self.rows, -1) * weights[:, None]).ravel()).T

    def on_edges(self, by_term: Array) -> Array:
        """For each edge, the product of its two terms' values."""
        return np.repeat(by_term[self._edge_terms].prod(axis=1), self._edge_runs)

    def sum_by_term(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts[:-1])

    def spread_by_term(self, values: Array) -> Array:
        """One column for each term, holding its share of `values` and zeros elsewhere."""
        columns = np.zeros((self.size, len(self.terms)))
        columns[np.arange(self.size), self.term_of] = values
        return columns

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        """Both triangles of the pattern; each entry is the number of its edge.

        It is cut into strips of columns, stacked one above another, so that a product with it
        reads one strip of the vectors at a time.
        """
        number = np.tile(np.arange(len(self.low), dtype=np.int32), 2)
        low, high = self.low.view(np.int32), self.high.view(np.int32)
        apart = np.tile(low != high, 2)
        rows, columns = np.r_[high, low][apart], np.r_[low, high][apart]
        strips = min(max(self.size // STRIP, 1), MOST_STRIPS)
        rows += columns // -(-self.size // strips) * self.size
        return sparse.csr_array((number[apart], (rows, columns)), (strips * self.size, self.size))

    @cached_property
    def blocks(self) -> list[Array]:
        """Effects that meet only in small groups, as one (groups x size) array for each size.

        They come from the largest term and any that it is nested in or shares a grouping with.
        The exact solver eliminates them first.
        """
        chosen = np.zeros(self.size, bool)
        group = np.arange(self.size)
        for k in np.argsort(-np.diff(self.starts), kind="stable"):
            trial = chosen | (self.term_of == k)
            inside = np.flatnonzero(trial[self.low] & trial[self.high])
            if len(inside) > trial.sum() * LARGEST_BLOCK / 8:
                continue
            edges = (np.ones(len(inside)), (self.low[inside], self.high[inside]))
            graph = sparse.csr_array(edges, (self.size, self.size))
            labels = connected_components(graph, directed=False)[1]
            if np.bincount(labels).max() <= LARGEST_BLOCK:
                chosen, group = trial, labels
        members = np.flatnonzero(chosen)
        members = members[np.argsort(group[members], kind="stable")]
        sizes = np.bincount(group)[group[members]]
        return [members[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

    @property
    def core_size(self) -> int:
        """The order of the dense matrix that the exact solver must factorise."""
        return self.size - sum(block.size for block in self.blocks)
