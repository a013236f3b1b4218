"""Exact nearest rows by cosine, in the reduced and in the full space."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from phraselab.semantics.vectors import dots

_FOLDS = 16
_FEW_CANDIDATES = 64


@dataclass(frozen=True)
class Neighbourhoods:
    """Each query's nearest rows, nearest first."""

    rows: np.ndarray
    cosines: np.ndarray
    pooled: np.ndarray  # the squared length of the sum of the neighbours

    @property
    def isolation(self) -> np.ndarray:
        return self.cosines.mean(axis=1)

    @property
    def density(self) -> np.ndarray:
        """The mean cosine over all pairs among the query and its neighbours."""
        count = self.rows.shape[1]
        return (self.pooled - count + 2 * self.cosines.sum(axis=1)) / (count * (count + 1))


def nearest(queries: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` rows with the highest dot product for each query, and those products."""
    width = -(-len(rows) // _FOLDS)
    scores = np.empty((len(queries), _FOLDS * width), np.float32)
    scores[:, len(rows) :] = -np.inf
    np.matmul(queries, rows.T, out=scores[:, : len(rows)])
    # The best rows lie in the groups with the best maxima, and maxima are far cheaper to find.
    groups = _largest(scores.reshape(-1, _FOLDS, width).max(axis=1), min(count, width))
    members = (groups[:, None, :] + width * np.arange(_FOLDS)[:, None]).reshape(len(queries), -1)
    scores = np.take_along_axis(scores, members, 1)
    best = _largest(scores, min(count, len(rows)))
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)
    return np.take_along_axis(members, best, 1), np.take_along_axis(scores, best, 1)


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(scores, -count)[:, -count:]


def reduced_neighbourhoods(queries: np.ndarray, rows: np.ndarray, count: int) -> Neighbourhoods:
    """The `count` nearest rows to each query vector, in the reduced space."""
    found, cosines = nearest(queries, rows, count)
    total = rows[found].sum(axis=1)
    return Neighbourhoods(found, cosines, dots(total, total))


def full_neighbourhoods(
    queries: np.ndarray, rows: csr_array, columns: csr_array, count: int
) -> Neighbourhoods:
    """The `count` nearest rows to each query vector, in the full, sparse space.

    Queries have length 1, rows have no negative values, and `columns` is `rows` transposed.
    """
    shape = (len(queries), min(count, rows.shape[0]))
    result = Neighbourhoods(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(len(queries)))
    by_row, by_column = ((m.indptr, m.indices.view(np.uint32), m.data) for m in (rows, columns))
    for index, query in enumerate(queries.copy()):
        scores = np.zeros(rows.shape[0], np.float32)
        result.pooled[index] = _search(
            query, by_row, by_column, scores, result.rows[index], result.cosines[index]
        )
    return result


Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _search(
    query: np.ndarray,
    by_row: Sparse,
    by_column: Sparse,
    scores: np.ndarray,
    found: np.ndarray,
    cosines: np.ndarray,
) -> float:
    """Fills `found` and `cosines`; returns the squared length of the sum of the found rows.

    A product of two LMI vectors has a few large components. Those are taken first, which gives
    each row a lower bound; the length of the remaining ones bounds what any row can still gain.
    Only rows that can still reach the top are scored in full. Uses up `query`.
    """
    starts, members, values = by_column
    ceiling, candidates, needed = 2.0, len(scores), 0.0
    while candidates > _FEW_CANDIDATES + len(found):
        floor, rest = ceiling / 3, 0.0
        for column in range(len(query)):
            weight = query[column]
            if weight < floor:
                rest += weight * weight
            elif weight < ceiling:
                for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
                    scores[members[entry]] += weight * values[entry]
        ceiling = floor
        _keep_best(scores, found, cosines)
        needed = cosines[-1] - np.sqrt(rest) - 1e-6
        if rest == 0:
            needed = max(needed, 1e-30)
            break
        candidates = 0
        for row in range(len(scores)):
            candidates += scores[row] >= needed

    starts, members, values = by_row
    for row in range(len(scores)):
        if scores[row] >= needed:
            score = np.float32(0)
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                score += query[members[entry]] * values[entry]
            scores[row] = score
    _keep_best(scores, found, cosines)

    query[:] = 0
    for row in found:
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            query[members[entry]] += values[entry]
    pooled = 0.0
    for value in query:
        pooled += value * value
    return pooled


@njit(cache=True, nogil=True)
def _keep_best(scores: np.ndarray, found: np.ndarray, best: np.ndarray) -> None:
    best[:] = last = -1.0
    for row in range(len(scores)):
        if scores[row] > last:
            place = len(best) - 1
            while place and best[place - 1] < scores[row]:
                found[place], best[place] = found[place - 1], best[place - 1]
                place -= 1
            found[place], best[place] = row, scores[row]
            last = best[-1]
