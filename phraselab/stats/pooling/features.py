"""Turning word vectors and predictor columns into features, replayably for new phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pandas as pd

from phraselab.errors import InputError

ROLES = ("adjective", "noun")
EMBEDDING = "embedding"  # an optional column, with a vector for each whole phrase
RANK, EMBEDDING_RANK = 128, 512
QUANTILES = np.linspace(0, 1, 33)


class Profiles(Protocol):
    """What a corpus says about words. `phraselab.semantics.profiles.WordProfiles` is one."""

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """One unit row per word, zeros for a word without a vector."""

    def describe(self, adjectives: Sequence[str], nouns: Sequence[str]) -> dict[str, np.ndarray]:
        """Further predictors by name, each with a value or NaN for every pair."""


@dataclass
class WordAxes:
    """The directions in which a study's adjectives, its nouns or its phrases differ most."""

    centre: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, rank: int = RANK) -> Self | None:
        known = vectors[vectors.any(axis=1)]
        if len(known) < 3:
            return None
        centre = known.mean(axis=0)
        spreads, axes = np.linalg.eigh((known - centre).T @ (known - centre) / len(known))
        leading = np.flatnonzero(spreads > 1e-6)[-rank:]
        if not len(leading):
            return None
        return cls(centre, axes[:, leading] / np.sqrt(spreads[leading].sum()))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        features = (vectors - self.centre) @ self.projection
        return (features * vectors.any(axis=1, keepdims=True)).astype(np.float32)


def embeddings(phrases: pd.DataFrame) -> np.ndarray:
    """The EMBEDDING column as a matrix."""
    if EMBEDDING not in phrases:
        raise InputError(f"The model was fitted with a column “{EMBEDDING}”, which is missing.")
    return np.array(phrases[EMBEDDING].tolist(), np.float32)


def predictor_columns(phrases: pd.DataFrame, profiles: Profiles | None) -> pd.DataFrame:
    """The numeric columns, the words' lengths if not among them, and what the profiles add."""
    added = {f"{role}_length": phrases[role].str.len().replace(0, np.nan) for role in ROLES}
    if profiles:
        added |= profiles.describe(*(phrases[role].tolist() for role in ROLES))
    columns = phrases.select_dtypes("number")
    columns = columns.assign(**{k: np.asarray(v) for k, v in added.items() if k not in columns})
    return columns.astype(float).replace([np.inf, -np.inf], np.nan)


@dataclass
class Ranks:
    """Each predictor as its rank among the phrases fitted, linear and squared, so that neither
    scale nor outliers matter. A missing value counts as the middle one."""

    names: list[str]
    knots: np.ndarray

    @classmethod
    def fit(cls, columns: pd.DataFrame) -> Self:
        varied = columns.loc[:, columns.nunique() > 1]
        return cls(list(varied), varied.quantile(QUANTILES).to_numpy(float).T)

    def __call__(self, columns: pd.DataFrame) -> np.ndarray:
        values = columns.reindex(columns=self.names).to_numpy(float)
        ranks = np.empty(values.shape)
        for index, knots in enumerate(self.knots):
            distinct, tie = np.unique(knots, return_inverse=True)
            middles = np.bincount(tie, QUANTILES) / np.bincount(tie)
            ranks[:, index] = np.interp(values[:, index], distinct, middles)
        linear = (ranks - 0.5) * np.sqrt(12)
        return np.nan_to_num(np.hstack([linear, (linear**2 - 1) / 3])).astype(np.float32)
