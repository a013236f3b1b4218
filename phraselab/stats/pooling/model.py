"""What a phrase's strength is made of, on the logit scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from phraselab.stats.pooling.features import (
    EMBEDDING,
    EMBEDDING_RANK,
    ROLES,
    Profiles,
    Ranks,
    WordAxes,
    embeddings,
    predictor_columns,
)
from phraselab.stats.pooling.posterior import OWN
from phraselab.stats.pooling.terms import Interaction, LevelWeights, PoolingTerm, Words

# Where learning starts: roughly what adjective-noun judgments show.
TYPICAL_VARIANCES = {
    OWN: 0.35,
    "adjective": 0.1,
    "noun": 0.1,
    "similar adjectives": 0.1,
    "similar nouns": 0.1,
    "similar phrases": 0.2,
    EMBEDDING: 0.2,
    "predictors": 0.003,
    "intercept": 1.0,
    "annotator": 0.1,
    "side bias": 0.05,
    "usual side": 1.0,  # wide, so that a side that always wins is put down to its phrases
    "prompt": 0.35,
}


def with_words(phrases: pd.DataFrame) -> pd.DataFrame:
    """Adds `adjective` and `noun`, if absent, from the two-word phrases that index the table."""
    if all(role in phrases for role in ROLES):
        return phrases.assign(**{role: phrases[role].fillna("").astype(str) for role in ROLES})
    words = [text.casefold().split() for text in phrases.index]
    pairs = [pair if len(pair) == 2 else ["", ""] for pair in words]
    columns = pd.DataFrame(pairs, columns=ROLES, dtype=str)
    return phrases.assign(**{role: columns[role].array for role in ROLES})


@dataclass
class PhraseStructure:
    """The words and features of the phrases that a model was fitted to."""

    words: dict[str, list[str]]
    axes: dict[str, WordAxes]
    ranks: Ranks

    @classmethod
    def fit(cls, phrases: pd.DataFrame, profiles: Profiles | None) -> Self:
        words = {role: sorted(set(phrases[role].unique()) - {""}) for role in ROLES}
        axes = {}
        for role in ROLES:
            if profiles and words[role] and (found := WordAxes.fit(profiles.vectors(words[role]))):
                axes[role] = found
        # A researcher's own predictor may have that name too, but is then a number.
        has_vectors = EMBEDDING in phrases and phrases[EMBEDDING].dtype == object
        if has_vectors and (found := WordAxes.fit(embeddings(phrases), EMBEDDING_RANK)):
            axes[EMBEDDING] = found
        return cls(words, axes, Ranks.fit(predictor_columns(phrases, profiles)))

    def terms(
        self, phrases: pd.DataFrame, profiles: Profiles | None, spare_rows: int = 0
    ) -> dict[str, PoolingTerm]:
        """The terms that phrases share, for these or any other phrases."""

        def padded(codes: np.ndarray) -> np.ndarray:
            return np.pad(codes, (0, spare_rows), constant_values=-1)

        terms: dict[str, PoolingTerm] = {}
        similar = {}
        for role in ROLES:
            fitted = pd.Index(self.words[role], dtype=str)
            terms[role] = LevelWeights(padded(fitted.get_indexer(phrases[role])), len(fitted))
            codes, words = pd.factorize(phrases[role].where(phrases[role] != ""))
            if profiles and role in self.axes and len(words):
                features = self.axes[role](profiles.vectors(list(words)))
                similar[role] = Words(padded(codes), features)
                terms[f"similar {role}s"] = LevelWeights(padded(codes), len(words), features)
        if len(similar) == len(ROLES):
            terms["similar phrases"] = Interaction(similar["adjective"], similar["noun"])
        rows = padded(np.arange(len(phrases)))
        if EMBEDDING in self.axes and len(phrases):
            features = self.axes[EMBEDDING](embeddings(phrases))
            terms[EMBEDDING] = LevelWeights(rows, len(phrases), features)
        terms["predictors"] = LevelWeights(
            rows, len(phrases), self.ranks(predictor_columns(phrases, profiles))
        )
        return terms


def own_and_intercept(phrases: int) -> dict[str, PoolingTerm]:
    """The effects that every pooling model has: each phrase's own, and a shared one."""
    return {
        OWN: LevelWeights(np.arange(phrases), phrases),
        "intercept": LevelWeights(np.zeros(phrases, int), 1),
    }
