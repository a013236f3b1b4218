"""Rank-two answers as arrays, and variances that allow for annotators, sources and candidates."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from phraselab.design.candidate_sets import CandidateSet, method_names
from phraselab.errors import InputError
from phraselab.stats.variance import Variance

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Rankings:
    """Annotators and sources are numbered from 0. Only sources with an answer are kept."""

    sets: list[CandidateSet]
    methods: list[str]
    size: np.ndarray  # [source]: how many options
    chose: np.ndarray  # [source, option, method]: whether the method chose the option
    sentence: np.ndarray  # [source, option]: the same number for the same text, in any set
    annotator: np.ndarray  # [answer], as are the next four
    source: np.ndarray
    first: np.ndarray
    second: np.ndarray
    seconds: np.ndarray  # NaN where the time is unknown
    position: np.ndarray  # [answer, option]: place on the screen from 0, or -1 where unknown

    @classmethod
    def from_answers(cls, answers: pd.DataFrame, sets: Mapping[Any, CandidateSet]) -> "Rankings":
        source, keys = pd.factorize(answers["item"])
        answered = [_look_up(sets, key) for key in keys]
        methods = method_names(answered)
        size = np.array([len(item.options) for item in answered])
        chose = np.zeros((len(answered), size.max(), len(methods)), dtype=bool)
        for row, item in enumerate(answered):
            for option, names in enumerate(item.methods):
                chose[row, option, [methods.index(name) for name in names]] = True
        sentence = np.full(chose.shape[:2], -1)
        texts = pd.Series([text for item in answered for text in item.options])
        sentence[np.arange(size.max()) < size[:, None]] = pd.factorize(texts)[0]
        first, second = (answers[place].to_numpy(np.int64) for place in ("first", "second"))
        outside = (np.minimum(first, second) < 0) | (np.maximum(first, second) >= size[source])
        if (outside | (first == second)).any():
            raise InputError("First and second place must be two different options of the item.")
        unknown = pd.Series(None, index=answers.index, dtype=object)
        return cls(
            sets=answered,
            methods=methods,
            size=size,
            chose=chose,
            sentence=sentence,
            annotator=pd.factorize(answers["annotator"])[0],
            source=source,
            first=first,
            second=second,
            seconds=pd.to_numeric(answers.get("response_ms", unknown)).to_numpy(float) / 1000,
            position=_positions(answers.get("order", unknown).tolist(), size[source]),
        )

    def __len__(self) -> int:
        return len(self.source)

    def tally(self, options: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[source, option]: how often these answers named each; `options` has one per answer."""
        sources, width = self.chose.shape[:2]
        counts = np.bincount((self.source * width + options)[rows], minlength=sources * width)
        return counts.reshape(sources, width)

    def across_sets(self, influence: np.ndarray) -> np.ndarray:
        """What a sentence that is a candidate in several sets, and liked or disliked in them all,
        adds to each estimate's variance. `influence` is [source, option, estimate]."""
        # What a candidate gains, the rest of its set lose, which moves the estimate further.
        parts = (influence * (self.size / (self.size - 1))[:, None, None])[self.sentence >= 0]
        together = membership(self.sentence[self.sentence >= 0]) @ parts
        return np.maximum(np.sum(together**2, axis=0) - np.sum(parts**2, axis=0), 0)

    def across_sources(self, influence: np.ndarray) -> Variance:
        """What annotators who answer several sources add to the variance of a mean over sources.

        `influence` is the part of the estimate's error that each answer bears on.
        """
        answers = np.bincount(self.annotator)
        if len(answers) < 2:
            return Variance(0, 1)
        # What sources alone would give a person's sum; one who answered them all averages it out.
        alone = np.bincount(self.annotator, influence**2) * (1 - answers / len(self.sets))
        # As in a jackknife, since the estimate has been drawn towards those who answer most.
        share = answers / len(self)
        added = np.sum((np.bincount(self.annotator, influence) ** 2 - alone) / (1 - share) ** 2)
        return Variance(max(float(added), 0), max(1 / np.sum(share**2) - 1, 1))


def _look_up(sets: Mapping[Any, CandidateSet], key: Hashable) -> CandidateSet:
    if key not in sets:
        raise InputError(f"An answer is to item {key}, which has no candidate set.")
    return sets[key]


def _positions(orders: list[Any], size: np.ndarray) -> np.ndarray:
    lengths = np.array([len(order) if hasattr(order, "__len__") else 0 for order in orders])
    known = np.flatnonzero(lengths == size)
    options = np.fromiter(chain.from_iterable(orders[row] for row in known), dtype=np.int64)
    rows = np.repeat(known, size[known])
    starts = np.repeat(np.cumsum(size[known]) - size[known], size[known])
    position = np.full((len(orders), size.max()), -1, dtype=np.int16)
    position[rows, options] = np.arange(len(options)) - starts
    return position


class Clusters:
    """Two-way cluster-robust inference, over annotators and over sources."""

    def __init__(self, annotator: np.ndarray, source: np.ndarray) -> None:
        cell = annotator * (source.max() + 1) + source
        self._members = [membership(labels) for labels in (annotator, source, cell)]
        self.fewest = min(members.shape[0] for members in self._members)

    @property
    def critical(self) -> float:
        return float(special.stdtrit(self.fewest - 1, (1 + CONFIDENCE) / 2))

    def variance(self, influence: np.ndarray) -> np.ndarray:
        """Of each estimate whose error is the sum of a column of `influence` [answer, estimate].

        The two-way formula can fall below a one-way variance, or below zero, by chance, so the
        largest of the three is taken.
        """
        by_annotator, by_source, by_cell = (
            np.square(members @ influence).sum(axis=0) * members.shape[0] / (members.shape[0] - 1)
            for members in self._members
        )
        return np.maximum.reduce([by_annotator + by_source - by_cell, by_annotator, by_source])


def membership(labels: np.ndarray) -> sparse.csr_array:
    """A row for each distinct label, which sums the entries that have it."""
    groups = pd.factorize(labels)[0]
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
