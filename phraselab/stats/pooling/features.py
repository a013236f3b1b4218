"""Turning word vectors and predictor columns into features, replayably for new phrases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

# (words, "adjective" or "noun") -> one unit row per word, zeros for a word without a vector
WordVectors = Callable[[Sequence[str], str], np.ndarray]

ROLES = ("adjective", "noun")
LANDMARKS = 1000
RANK = 200
SHARPNESS = 1.0
QUANTILES = np.linspace(0, 1, 33)


@dataclass
class WordKernel:
    """Features whose dot products approximate exp(s (cosine - 1)) between words, by Nystrom's
    method, rotated so that the leading ones say most about the words it was fitted to."""

    landmarks: np.ndarray
    centre: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray) -> Self | None:
        known = vectors[vectors.any(axis=1)]
        if len(known) < 3:
            return None
        landmarks = np.random.default_rng(0).permutation(known)[:LANDMARKS]
        values, basis = np.linalg.eigh(_similarity(landmarks, landmarks))
        kept = values > 1e-4
        whitening = basis[:, kept] / np.sqrt(values[kept])
        similarity = _similarity(known, landmarks)
        centre = similarity.mean(axis=0)
        features = (similarity - centre) @ whitening
        values, rotation = np.linalg.eigh(features.T @ features / len(known))
        if values[-1] < 1e-6:
            return None
        leading = rotation[:, ::-1][:, :RANK] / np.sqrt(values[-RANK:].sum())
        return cls(landmarks, centre, whitening @ leading)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        features = (_similarity(vectors, self.landmarks) - self.centre) @ self.projection
        return (features * vectors.any(axis=1)[:, None]).astype(np.float32)


def _similarity(vectors: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (vectors @ landmarks.T - 1))


def predictor_columns(phrases: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns, with each word's length where that is not among them."""
    columns = phrases.select_dtypes("number").astype(float)
    lengths = {f"{role}_length": phrases[role].str.len() for role in ROLES}
    columns = columns.assign(**{k: v.where(v > 0) for k, v in lengths.items() if k not in columns})
    return columns.where(np.isfinite(columns))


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
