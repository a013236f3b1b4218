"""The parts that add up to a phrase's strength. Each is a linear map from its own weights,
applied to many weight vectors (columns) at once."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np
from scipy import sparse

FEW_FEATURES = 8  # which are quicker to apply as part of one sparse matrix


class PoolingTerm(Protocol):
    @property
    def size(self) -> int: ...

    def apply(self, weights: np.ndarray) -> np.ndarray:
        """Z w"""

    def gather(self, values: np.ndarray) -> np.ndarray:
        """Z' v"""

    def diagonal(self, precision: np.ndarray) -> np.ndarray:
        """The diagonal of Z' diag(precision) Z."""


def membership(codes: np.ndarray, levels: int) -> sparse.csr_array:
    """One row per code, with a one in that column; the row of a negative code is empty."""
    columns, starts = codes[codes >= 0].astype(np.int32), np.zeros(len(codes) + 1, np.int32)
    np.cumsum(codes >= 0, out=starts[1:])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(codes), levels))


class LevelWeights:
    """One weight per level or, given features, a weighted sum of each level's features."""

    def __init__(self, codes: np.ndarray, levels: int, features: np.ndarray | None = None):
        self.rows = membership(codes, levels)
        self.columns = self.rows.T
        self.features = features
        self.size = levels if features is None else features.shape[1]

    def apply(self, weights: np.ndarray) -> np.ndarray:
        return self.rows @ (weights if self.features is None else self.features @ weights)

    def gather(self, values: np.ndarray) -> np.ndarray:
        totals = self.columns @ values
        return totals if self.features is None else self.features.T @ totals

    def diagonal(self, precision: np.ndarray) -> np.ndarray:
        totals = self.columns @ precision
        return totals if self.features is None else totals @ self.features**2


@dataclass
class Words:
    """Which word fills one position of each row (-1 for none), and each word's features."""

    codes: np.ndarray
    features: np.ndarray


class Interaction:
    """a' W n over the two words' features: similar adjectives suit similar nouns. This is a
    product kernel, without ever forming a phrase-by-phrase matrix."""

    def __init__(self, adjectives: Words, nouns: Words):
        both = np.flatnonzero((adjectives.codes >= 0) & (nouns.codes >= 0))
        self.order = both[np.argsort(adjectives.codes[both], kind="stable")]
        self.length = len(adjectives.codes)
        self.adjectives = adjectives.features
        self.nouns = nouns.features[nouns.codes[self.order]]
        edges = np.searchsorted(adjectives.codes[self.order], range(len(self.adjectives) + 1))
        self.runs = [slice(start, end) for start, end in pairwise(edges)]
        self.shape = (self.adjectives.shape[1], self.nouns.shape[1])
        self.size = self.shape[0] * self.shape[1]

    def apply(self, weights: np.ndarray) -> np.ndarray:
        columns = weights.shape[1]
        tastes = self.adjectives @ weights.reshape(self.shape[0], -1)
        ordered = np.empty((len(self.order), columns), np.float32)
        for run, taste in zip(self.runs, tastes.reshape(len(tastes), -1, columns), strict=True):
            np.dot(self.nouns[run], taste, out=ordered[run])
        values = np.zeros((self.length, columns), np.float32)
        values[self.order] = ordered
        return values

    def gather(self, values: np.ndarray) -> np.ndarray:
        return self._gather(self.adjectives, self.nouns, values)

    def diagonal(self, precision: np.ndarray) -> np.ndarray:
        return self._gather(self.adjectives**2, self.nouns**2, precision[:, None])[:, 0]

    def _gather(self, adjectives: np.ndarray, nouns: np.ndarray, values: np.ndarray) -> np.ndarray:
        ordered = values[self.order]
        totals = np.empty((len(self.runs), self.shape[1], values.shape[1]), np.float32)
        for run, total in zip(self.runs, totals, strict=True):
            np.dot(nouns[run].T, ordered[run], out=total)
        return (adjectives.T @ totals.reshape(len(totals), -1)).reshape(self.size, -1)


class TermSum:
    """Several terms as one, with their weights end to end: each term's are in its `parts`."""

    def __init__(self, terms: dict[str, PoolingTerm], rows: int) -> None:
        edges = [0, *accumulate(term.size for term in terms.values())]
        self.parts = {name: slice(*e) for name, e in zip(terms, pairwise(edges), strict=True)}
        self.terms, self.size = terms, edges[-1]
        self.dense: list[tuple[PoolingTerm, slice]] = []
        blocks = []
        for name, term in terms.items():
            if isinstance(term, LevelWeights) and term.features is None:
                blocks.append(term.rows)
            elif isinstance(term, LevelWeights) and term.size <= FEW_FEATURES:
                blocks.append(term.rows @ sparse.csr_array(term.features))
            else:
                blocks.append(sparse.csr_array((rows, term.size), dtype=np.float32))
                self.dense.append((term, self.parts[name]))
        self.sparse = sparse.hstack(blocks, "csr")
        self.transposed = self.sparse.T

    def apply(self, weights: np.ndarray) -> np.ndarray:
        values = self.sparse @ weights
        for term, part in self.dense:
            values += term.apply(weights[part])
        return values

    def gather(self, values: np.ndarray) -> np.ndarray:
        totals = self.transposed @ values
        for term, part in self.dense:
            totals[part] = term.gather(values)
        return totals

    def diagonal(self, precision: np.ndarray) -> np.ndarray:
        return np.concatenate([term.diagonal(precision) for term in self.terms.values()])
