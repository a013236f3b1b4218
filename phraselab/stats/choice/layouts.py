"""The three ways in which a study becomes a mixed model: by side, symmetric, and by phrase."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from phraselab.stats.choice.results import Family
from phraselab.stats.choice.study import Study
from phraselab.stats.mixed.structure import Array, Term, make_term


class Layout(ABC):
    """The rows of a study that have all the `complete` predictors."""

    key: str
    family: Family = "binomial"
    unit = "answers"
    y: Array
    phrases: Array  # which of the study's phrases the rows involve

    def __init__(self, study: Study, complete: list[str]) -> None:
        self.study, self.complete = study, complete
        rows = study.answers_with(complete)
        self.sides = {"left": study.left[rows], "right": study.right[rows]}
        self.y, self.annotator = study.chose_right[rows], study.annotator[rows]
        self.phrases = np.zeros(len(study.shown), bool)
        for side in self.sides.values():
            self.phrases[side] = True

    @abstractmethod
    def columns(self, predictor: str) -> dict[str, Array]:
        """By side, or under "" if the model has no sides."""

    @abstractmethod
    def terms(self) -> list[Term]: ...


class BySide(Layout):
    """The model of Vecchi et al.: each word and predictor has an effect for each side."""

    key = "choice"

    def columns(self, predictor: str) -> dict[str, Array]:
        return {side: self.study.values[predictor][at] for side, at in self.sides.items()}

    def terms(self) -> list[Term]:
        return [
            make_term("annotator", pd.Series(self.annotator)),
            *(
                make_term(f"{word}_{side}", pd.Series(codes[at]))
                for side, at in self.sides.items()
                for word, codes in self.study.words.items()
            ),
        ]


class Symmetric(Layout):
    """Each word and predictor has one effect, added on the right and subtracted on the left."""

    key = "symmetric"

    def columns(self, predictor: str) -> dict[str, Array]:
        values = self.study.values[predictor]
        return {"": values[self.sides["right"]] - values[self.sides["left"]]}

    def terms(self) -> list[Term]:
        left, right = self.sides.values()
        return [
            make_term("annotator", pd.Series(self.annotator)),
            *(
                make_term(word, pd.Series(codes[right]), minus=pd.Series(codes[left]))
                for word, codes in self.study.words.items()
            ),
        ]


class ByPhrase(Layout):
    """Each phrase's share of wins, with intercepts for its words (the paper's appendix D)."""

    key = "score"
    family = "gaussian"
    unit = "phrases"

    def __init__(self, study: Study, complete: list[str]) -> None:
        self.study, self.complete = study, complete
        self.phrases = study.phrases_with(complete)
        self.y = study.score[self.phrases]

    def columns(self, predictor: str) -> dict[str, Array]:
        return {"": self.study.values[predictor][self.phrases]}

    def terms(self) -> list[Term]:
        words = self.study.words.items()
        return [make_term(word, pd.Series(codes[self.phrases])) for word, codes in words]
