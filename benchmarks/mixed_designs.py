"""The data and models of the mixed-model benchmarks. All the answers here are simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from phraselab.semantics.measures import MEASURES
from phraselab.stats.simulate import BASELINE_EFFECTS, simulate_study

# From no effect to about twice the strongest that Vecchi et al. found.
EFFECTS = BASELINE_EFFECTS | dict(zip(MEASURES, np.linspace(0, 0.3, len(MEASURES)), strict=True))


@dataclass
class Case:
    data: pd.DataFrame
    outcome: str
    predictors: list[str]
    groups: list[str]
    added: list[str]  # the predictors of a likelihood-ratio test
    family: str = "binomial"

    @property
    def formula(self) -> str:
        terms = [*self.predictors, *(f"(1|{group})" for group in self.groups)]
        return f"{self.outcome} ~ {' + '.join(terms)}"


def reference(table: pd.DataFrame) -> Case:
    names = ("alen", "nlen", "afam", "nfam", "langmod")
    predictors = [f"{name}_{side}" for side in "lr" for name in names]
    groups = ["annotator", "adj_l", "noun_l", "adj_r", "noun_r"]
    return Case(table, "chose_right", predictors, groups, ["cosine_l", "cosine_r"])


def study(answers: int, **settings: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    return simulate_study(answers, effects=EFFECTS, **settings)


def by_side(judgments: pd.DataFrame, phrases: pd.DataFrame) -> Case:
    sides, words = ("left", "right"), ("adjective", "noun")
    data = judgments[["annotator", "chose_right"]].copy()
    for side in sides:
        at = phrases.index.get_indexer(judgments[side])
        for name in (*words, *BASELINE_EFFECTS, MEASURES[1]):
            data[f"{name}_{side}"] = phrases[name].array.take(at)
    predictors = [f"{name}_{side}" for side in sides for name in BASELINE_EFFECTS]
    groups = ["annotator", *(f"{word}_{side}" for side in sides for word in words)]
    return Case(data, "chose_right", predictors, groups, [f"{MEASURES[1]}_{s}" for s in sides])


def crossed(
    rows: int, factors: list[tuple[int, float]], intercept: float, family: str = "binomial"
) -> Case:
    """Factors of (levels, standard deviation), whose levels occur with Zipfian frequencies."""
    random = np.random.default_rng(rows)
    data = pd.DataFrame(random.normal(size=(rows, 4)), columns=["x0", "x1", "x2", "x3"])
    eta = intercept + data.to_numpy() @ [0.5, -0.3, 0.1, 0.01]
    for k, (levels, sd) in enumerate(factors):
        weights = 1 / (np.arange(levels) + 10)
        data[f"g{k}"] = codes = random.choice(levels, rows, p=weights / weights.sum())
        eta += random.normal(0, sd, levels)[codes]
    noisy = eta + random.normal(size=rows)
    data["y"] = noisy if family == "gaussian" else random.random(rows) < expit(eta)
    groups = [f"g{k}" for k in range(len(factors))]
    return Case(data, "y", ["x0", "x1", "x2"], groups, ["x3"], family)


DESIGNS: dict[str, Callable[[], Case]] = {
    "2,000 answers, 60 adjectives": lambda: by_side(*study(2000, adjectives=60, nouns=150)),
    "10,000 answers, strong word effects": lambda: by_side(*study(10_000, word_sd=1.2, seed=1)),
    "10,000 answers, no annotator variance": lambda: by_side(*study(10_000, annotator_sd=0)),
    "10,000 rows, rare outcome": lambda: crossed(10_000, [(1500, 1), (900, 0.7), (20, 0.3)], -2.5),
    "10,000 rows, Gaussian": lambda: crossed(10_000, [(2000, 2), (1500, 1)], 0, "gaussian"),
    "115,000 rows, Zipfian": lambda: crossed(115_000, [(8000, 1), (3000, 0.6), (300, 0.3)], -1),
    "115,000 answers, 20 annotators": lambda: by_side(
        *study(115_000, adjectives=300, nouns=2000, annotators=20, word_sd=0.8, seed=2)
    ),
}
