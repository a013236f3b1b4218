"""The three ways in which a study becomes a mixed model: by side, symmetric, and by phrase."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd

from phraselab.stats.choice.results import Family
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.comparison_graph import linked_groups, side_evidence
from phraselab.stats.mixed.structure import Array, Term, make_term

FEWEST_PER_PAIR = 1.2  # answers, on average


class Layout(ABC):
    """The rows of a study that have all the `complete` predictors."""

    key: str
    family: Family = "binomial"
    unit = "answers"
    quick = False  # whether its tests can do without a precise log-likelihood
    y: Array
    phrases: Array  # which of the study's phrases the rows involve

    def __init__(self, study: ChoiceData, complete: list[str]) -> None:
        self.study, self.complete = study, complete
        rows = study.answers_with(complete)
        self.sides = {"left": study.left[rows], "right": study.right[rows]}
        self.y, self.annotator = study.chose_right[rows], study.annotator[rows]
        self.pair = study.pair[rows]
        self.phrases = np.zeros(len(study.shown), bool)
        for side in self.sides.values():
            self.phrases[side] = True

    @cached_property
    def intercept(self) -> Array | None:
        """The intercept's column, if the model has one."""
        return np.ones(len(self.y))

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
    """The default model. Each word, phrase and predictor has one effect, added on the right and
    subtracted on the left, so that answers about one phrase are not taken as independent."""

    key = "symmetric"
    quick = True

    def columns(self, predictor: str) -> dict[str, Array]:
        values = self.study.values[predictor]
        return {"": values[self.sides["right"]] - values[self.sides["left"]]}

    @cached_property
    def intercept(self) -> Array | None:
        return side_evidence(self.sides["left"], self.sides["right"], len(self.phrases))

    @cached_property
    def contrasts(self) -> int:
        """How many independent differences between phrases the answers bear on."""
        groups = linked_groups(self.sides["left"], self.sides["right"], len(self.phrases))
        return len(groups) - len(np.unique(groups))

    def terms(self) -> list[Term]:
        left, right = self.sides.values()
        shared = {
            word: codes
            for word, codes in self.study.words.items()
            if len(np.unique(codes[self.phrases])) < self.phrases.sum()
        }
        terms = [
            make_term(name, pd.Series(codes[right]), minus=pd.Series(codes[left]))
            for name, codes in (shared | {"phrase": np.arange(len(self.phrases))}).items()
        ]
        # A pair's own effect needs pairs that recur, and more of them than phrases could explain.
        if self.contrasts < len(np.unique(self.pair)) <= len(self.pair) / FEWEST_PER_PAIR:
            terms.append(make_term("pair", pd.Series(self.pair), slope=np.sign(right - left)))
        terms = [term for term in terms if term.is_estimable]
        if self.intercept is None and terms:
            return terms  # annotators' biases would take the credit for the better side
        return [make_term("annotator", pd.Series(self.annotator), slope=self.intercept), *terms]


class ByPhrase(Layout):
    """Each phrase's share of wins, with intercepts for its words (the paper's appendix D)."""

    key = "score"
    family = "gaussian"
    unit = "phrases"

    def __init__(self, study: ChoiceData, complete: list[str]) -> None:
        self.study, self.complete = study, complete
        self.phrases = study.phrases_with(complete)
        self.y = study.score[self.phrases]

    def columns(self, predictor: str) -> dict[str, Array]:
        return {"": self.study.values[predictor][self.phrases]}

    def terms(self) -> list[Term]:
        words = self.study.words.items()
        return [make_term(word, pd.Series(codes[self.phrases])) for word, codes in words]
