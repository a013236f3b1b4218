"""A table of pairwise answers, checked and numbered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from phraselab.design.matches import MOST_SYSTEMS
from phraselab.errors import InputError
from phraselab.stats.comparison_graph import linked_groups

# About the correlation of two answers that share one output. It sets weights only: with any
# other value the intervals hold as well.
SHARED_OUTPUT = 0.1
OUTCOMES = {"left": 1, "tie": 0, "right": -1}


@dataclass(frozen=True)
class Answers:
    """An entry of each array for each answer. Systems, prompts and annotators count from 0."""

    systems: list[str]
    left: np.ndarray
    right: np.ndarray
    outcome: np.ndarray  # a value of OUTCOMES
    prompt: np.ndarray
    annotator: np.ndarray
    longer: np.ndarray  # (left - right) / (left + right) of the lengths; NaN if unknown
    implied: np.ndarray  # a tie of identical outputs, which no person gave

    @classmethod
    def read(cls, table: pd.DataFrame) -> "Answers":
        """Takes the columns that `leaderboard` describes."""
        for name in ("prompt", "left", "right", "winner"):
            if name not in table:
                raise InputError(f"The answers need a column named {name}.")
            if table[name].isna().any():
                raise InputError(f"The column {name} has missing values.")
        outcome = table["winner"].map(OUTCOMES)
        if outcome.isna().any():
            unknown = table["winner"][outcome.isna()].iloc[0]
            raise InputError(f"A winner is left, right or tie, and not {unknown!r}.")
        codes, systems = pd.factorize(pd.concat([table["left"], table["right"]]), sort=True)
        if len(systems) > MOST_SYSTEMS:
            raise InputError(f"There are {len(systems):,} systems; the limit is {MOST_SYSTEMS}.")
        left, right = np.split(codes, 2)
        if (left == right).any():
            raise InputError(f"{systems[left[left == right][0]]} is compared with itself.")
        optional = table.reindex(columns=["annotator", "left_length", "right_length"])
        people = pd.factorize(optional["annotator"], sort=True)[0]
        unnamed = np.flatnonzero(people < 0)  # each is taken for a different person
        people[unnamed] = people.max(initial=-1) + 1 + np.arange(len(unnamed))
        first, second = optional[["left_length", "right_length"]].to_numpy(float).T
        return cls(
            [str(name) for name in systems],
            left,
            right,
            outcome.to_numpy(np.int8),
            pd.factorize(table["prompt"], sort=True)[0],
            people,
            (first - second) / np.maximum(first + second, 1),
            table["implied"].to_numpy(bool) if "implied" in table else np.zeros(len(table), bool),
        )

    def __len__(self) -> int:
        return len(self.outcome)

    @cached_property
    def outputs(self) -> np.ndarray:
        """The numbers of the left outputs, and in a second row those of the right ones."""
        output = self.prompt * len(self.systems) + np.array([self.left, self.right])
        return pd.factorize(output.ravel())[0].reshape(2, -1)

    @cached_property
    def weights(self) -> np.ndarray:
        """Less for answers about much-shown outputs, so that no one text decides a system's score.

        They are the inverse of Kish's design effect, average 1, and are equal in an even design.
        """
        others = (np.bincount(self.outputs.ravel())[self.outputs] - 1).sum(axis=0)
        weights = 1 / (1 + SHARED_OUTPUT * others)
        return weights / weights.mean()

    def take(self, rows: np.ndarray) -> "Answers":
        """Some of the answers, numbered afresh."""
        kept, codes = np.unique(np.r_[self.left[rows], self.right[rows]], return_inverse=True)
        left, right = np.split(codes, 2)
        prompt, annotator = (
            pd.factorize(column[rows], sort=True)[0] for column in (self.prompt, self.annotator)
        )
        names = [self.systems[n] for n in kept]
        rest = self.longer[rows], self.implied[rows]
        return Answers(names, left, right, self.outcome[rows], prompt, annotator, *rest)

    def linked(self) -> "Answers":
        """The answers about the most systems that chains of comparisons put on one scale."""
        group = linked_groups(self.left, self.right, len(self.systems))
        if not group.any():
            return self
        return self.take(group[self.left] == np.bincount(group).argmax())
