"""Three views of the same answers, each an outcome, its predictors' columns and its groups."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.stats.choice.results import Family
from phraselab.stats.mixed.structure import Array

WORDS = ["adjective", "noun"]


class Answers:
    """Judgments as indexes into the phrases that were shown."""

    def __init__(self, judgments: pd.DataFrame, phrases: pd.DataFrame) -> None:
        codes, texts = pd.factorize(pd.concat([judgments["left"], judgments["right"]]), sort=True)
        if len(unknown := texts.difference(phrases.index)):
            raise InputError(f"The phrase {unknown[0]!r} was judged but is not among the phrases.")
        self.left, self.right = np.split(codes, 2)
        self.chose_right = judgments["chose_right"].to_numpy(float)
        self.annotator = pd.factorize(judgments["annotator"], sort=True)[0]
        phrases = phrases.loc[texts]
        self.predictors = phrases.drop(columns=WORDS, errors="ignore").astype(float)
        self.predictors = self.predictors.replace([np.inf, -np.inf], np.nan)
        # A phrase that is not two words stands in for both of its own.
        words = phrases.reindex(columns=WORDS).replace("", None)
        if words.isna().all(axis=None):
            self.words = {"phrase": np.arange(len(texts))}
        else:
            own = pd.Series(texts, texts)
            named = {word: words[word].where(words[word].notna(), own) for word in WORDS}
            self.words = {word: pd.factorize(named[word], sort=True)[0] for word in WORDS}
        winners = np.where(self.chose_right, self.right, self.left)
        self.scores = np.bincount(winners, minlength=len(texts)) / np.bincount(codes)


@dataclass(frozen=True)
class View:
    family: Family
    unit: str  # what a row is
    y: Array
    columns: Callable[[Array], dict[str, Array]]  # a predictor's values -> its column for each side
    groups: dict[str, tuple[Array, Array | None]]  # each row's level, and any that it subtracts


def by_side(answers: Answers) -> View:
    """The paper's model: the two sides share neither coefficients nor word effects."""
    sides = {"left": answers.left, "right": answers.right}
    groups: dict[str, tuple[Array, Array | None]] = {"annotator": (answers.annotator, None)}
    for side, shown in sides.items():
        groups |= {f"{word}_{side}": (codes[shown], None) for word, codes in answers.words.items()}

    def columns(values: Array) -> dict[str, Array]:
        return {side: values[shown] for side, shown in sides.items()}

    return View("binomial", "answers", answers.chose_right, columns, groups)


def symmetric(answers: Answers) -> View:
    """Whatever helps a phrase on the right helps it as much on the left."""
    left, right = answers.left, answers.right
    groups: dict[str, tuple[Array, Array | None]] = {"annotator": (answers.annotator, None)}
    groups |= {word: (codes[right], codes[left]) for word, codes in answers.words.items()}

    def columns(values: Array) -> dict[str, Array]:
        return {"": values[right] - values[left]}

    return View("binomial", "answers", answers.chose_right, columns, groups)


def by_phrase(answers: Answers) -> View:
    """Appendix D: a row for each phrase, with its share of wins as the outcome."""
    groups = {word: (codes, None) for word, codes in answers.words.items()}
    return View("gaussian", "phrases", answers.scores, lambda values: {"": values}, dict(groups))
