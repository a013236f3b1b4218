"""A forced-choice study's answers as arrays, and which predictors can be used for what."""

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.semantics.measures import BASELINE, PREDICTORS
from phraselab.stats.comparison_graph import pair_numbers
from phraselab.stats.mixed.structure import Array

WORDS = ("adjective", "noun")
BASELINE_COVERAGE = 0.8


class ChoiceData:
    """`left` and `right` index the phrases that were shown, which are in sorted order."""

    def __init__(self, judgments: pd.DataFrame, phrases: pd.DataFrame) -> None:
        needed = ["annotator", "left", "right", "chose_right"]
        for name in needed:
            if name not in judgments or judgments[name].hasnans:
                raise InputError(f"Every judgment needs a value in the column {name}.")
        if not judgments["chose_right"].isin([0, 1, False, True]).all():
            raise InputError("The column chose_right must hold true and false, or 1 and 0.")
        if phrases.index.has_duplicates:
            raise InputError(f"“{phrases.index[phrases.index.duplicated()][0]}” is listed twice.")
        codes, texts = pd.factorize(pd.concat([judgments["left"], judgments["right"]]), sort=True)
        self.left, self.right = np.split(codes, 2)
        self.pair = pair_numbers(self.left, self.right, judgments.get("prompt"))
        self.annotator = pd.factorize(judgments["annotator"], sort=True)[0]
        self.chose_right = judgments["chose_right"].to_numpy(float)
        self.shown = np.bincount(codes, minlength=len(texts))
        self.winner = np.where(self.chose_right, self.right, self.left)
        self.score = np.bincount(self.winner, minlength=len(texts)) / self.shown
        phrases = phrases.reindex(texts)
        self.words = _word_codes(phrases)
        self.messages: list[str] = []
        self.values: dict[str, Array] = {}
        self.baseline: list[str] = []
        self.measures: list[str] = []
        own = sorted(set(phrases.columns) - {*WORDS, *PREDICTORS})
        for name in [*(name for name in PREDICTORS if name in phrases), *own]:
            self._admit(name, phrases[name])

    def _admit(self, name: str, column: pd.Series) -> None:
        try:
            values = column.to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            self.messages.append(f"{name} is left out: it must hold numbers.")
            return
        known = np.isfinite(values)
        coverage = (known[self.left] & known[self.right]).mean() if len(self.left) else 0
        if coverage == 0:
            self.messages.append(f"{name} is left out: no answer has it for both phrases.")
        elif np.ptp(values[known]) <= 1e-12 * np.abs(values[known]).max():
            self.messages.append(f"{name} is left out: it is the same for every phrase.")
        else:
            self.values[name] = np.where(known, values, np.nan)
            in_baseline = name in BASELINE and coverage >= BASELINE_COVERAGE
            (self.baseline if in_baseline else self.measures).append(name)
            if name in BASELINE and not in_baseline:
                self.messages.append(
                    f"{name} is known for only {coverage:.0%} of the answers, so it is tested "
                    "as a measure and not kept in the baseline."
                )

    def phrases_with(self, predictors: list[str]) -> Array:
        known = np.ones(len(self.shown), bool)
        for name in predictors:
            known &= ~np.isnan(self.values[name])
        return known

    def answers_with(self, predictors: list[str]) -> Array:
        known = self.phrases_with(predictors)
        return known[self.left] & known[self.right]


def _word_codes(phrases: pd.DataFrame) -> dict[str, Array]:
    """A phrase that is not two words stands as its own adjective and its own noun."""
    words = phrases.reindex(columns=list(WORDS)).astype(object).fillna("")
    paired = (words != "").all(axis=1).to_numpy()
    own = np.arange(len(phrases))
    if not paired.any():
        return {"phrase": own}
    return {
        word: np.where(paired, pd.factorize(words[word], sort=True)[0], len(own) + own)
        for word in WORDS
    }
