"""Predicting the scores of phrases that nobody judged, from what judged phrases share with them."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.pooling.features import Profiles, Ranks, WordAxes
from phraselab.stats.pooling.model import (
    TYPICAL_VARIANCES,
    PhraseStructure,
    own_and_intercept,
    with_words,
)
from phraselab.stats.pooling.posterior import OWN, infer
from phraselab.stats.pooling.terms import membership
from phraselab.storage import ArrayFolder, writing

KIND = "predictor"
VERSION = 1
MINIMUM_PHRASES = 10
# Of the scores' variance. Whatever else shared terms cannot explain goes to each phrase's own.
NOISE = 0.3


@dataclass
class Predictor:
    """Phrases are given as in `phraselab.stats.pooling.scores`; scores may be on any scale."""

    structure: PhraseStructure
    weights: dict[str, np.ndarray]
    centre: float
    limits: tuple[float, float]

    @classmethod
    def train(
        cls,
        phrases: pd.DataFrame,
        scores: ArrayLike,
        profiles: Profiles | None = None,
        shown: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """A score counts for less if `shown` says that it rests on fewer answers than others."""
        scores = np.asarray(scores, float)
        answers = np.ones(len(scores)) if shown is None else np.asarray(shown, float)
        usable = np.isfinite(scores) & np.isfinite(answers) & (answers > 0)
        phrases, scores, answers = with_words(phrases[usable]), scores[usable], answers[usable]
        if len(scores) < MINIMUM_PHRASES:
            raise InputError(
                f"Training needs at least {MINIMUM_PHRASES} phrases with a score, "
                f"but has {len(scores)}."
            )
        if np.ptp(scores) == 0:
            raise InputError("Every phrase has the same score, so there is nothing to learn.")
        standard = (scores - scores.mean()) / scores.std()
        precision = answers / answers.mean() / NOISE
        structure, count = PhraseStructure.fit(phrases, profiles), len(scores)
        posterior = infer(
            structure.terms(phrases, profiles) | own_and_intercept(count),
            {name: variance / 2 for name, variance in TYPICAL_VARIANCES.items()},
            membership(np.arange(count), count),
            lambda mean, variance: (precision * (standard - mean), precision),
            progress,
            intervals=False,
        )
        weights = {k: w * float(scores.std()) for k, w in posterior.weights.items() if k != OWN}
        centre = float(scores.mean() + weights.pop("intercept")[0])
        return cls(structure, weights, centre, (float(scores.min()), float(scores.max())))

    def predict(self, phrases: pd.DataFrame, profiles: Profiles | None = None) -> np.ndarray:
        """One value per row, within the range trained on; NaN where nothing is known of either
        word. A phrase's own judgments count only through what they say of its words."""
        phrases = with_words(phrases)
        predicted = np.full(len(phrases), self.centre)
        informed = np.zeros(len(phrases), bool)
        for name, term in self.structure.terms(phrases, profiles).items():
            values = term.apply(self.weights[name][:, None])[:, 0]
            predicted += values
            if name != "predictors":
                informed |= values != 0
        return np.where(informed, np.clip(predicted, *self.limits), np.nan)

    def save(self, folder: Path | str) -> None:
        structure = self.structure
        meta = {
            "centre": self.centre,
            "limits": self.limits,
            "terms": list(self.weights),
            "axes": list(structure.axes),
            "predictors": structure.ranks.names,
            "words": structure.words,
        }
        with writing(folder, KIND, VERSION, meta) as writer:
            writer.array("knots", structure.ranks.knots)
            for name, weights in self.weights.items():
                writer.array(f"{name}.weights", weights)
            for role, found in structure.axes.items():
                for part, values in vars(found).items():
                    writer.array(f"{role}.{part}", values)

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        arrays = ArrayFolder.open(folder, KIND, VERSION)
        meta = arrays.meta
        axes = {
            role: WordAxes(*(arrays.array(f"{role}.{part.name}") for part in fields(WordAxes)))
            for role in meta["axes"]
        }
        ranks = Ranks(meta["predictors"], arrays.array("knots"))
        weights = {name: arrays.array(f"{name}.weights") for name in meta["terms"]}
        low, high = meta["limits"]
        return cls(
            PhraseStructure(meta["words"], axes, ranks), weights, meta["centre"], (low, high)
        )
