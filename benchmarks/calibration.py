"""How often each default test finds an effect that is not there, in simulated studies.

python -m benchmarks.calibration [--task forced-choice|rank-two] [--studies N] [--rows N...]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from phraselab.design.candidate_sets import CONTROL, PAPER_METHODS, CandidateSet
from phraselab.design.pairing import balanced_pairs
from phraselab.progress import silent
from phraselab.stats.agreement import kappa
from phraselab.stats.choice import accuracy
from phraselab.stats.choice.calibration import calibrated, side_bias
from phraselab.stats.choice.layouts import ByPhrase, Symmetric
from phraselab.stats.choice.nested import NestedModels
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.rank_two import analyse
from phraselab.stats.rank_two_simulation import simulate_answers
from phraselab.stats.rankings import Rankings
from phraselab.stats.simulate import simulate_merit, simulate_study

ALPHA = 0.05
MEASURES = list("abcdefgh")
METHODS = [*PAPER_METHODS, CONTROL]
LENGTHS = {"adjective_length": 0, "noun_length": 0}


@dataclass(frozen=True)
class Choices:
    """A forced-choice study in which no predictor has an effect on average. SDs are log-odds."""

    phrases: int
    overlap: int  # answers to each pair
    phrase_sd: float
    annotators: int = 20
    taste_sd: float = 0  # among annotators, in each measure's effect
    pair_sd: float = 0
    better_left: bool = False  # ready-made pairs that never swap sides

    def __str__(self) -> str:
        twists = [
            f"{self.annotators} annotators" * (self.annotators != 20),
            f"tastes differ (SD {self.taste_sd})" * bool(self.taste_sd),
            f"pairs differ (SD {self.pair_sd})" * bool(self.pair_sd),
            "ready-made, better phrase left" * self.better_left,
        ]
        twist = ", ".join(filter(None, twists))
        return f"{self.phrases:,} | {self.overlap} | {self.phrase_sd} | {twist}"

    def simulate(self, seed: int) -> ChoiceData:
        random = np.random.default_rng([seed, 9])
        phrases = simulate_study(5 * self.phrases, effects=LENGTHS, seed=seed)[1]
        phrases[MEASURES] = random.normal(size=(self.phrases, len(MEASURES)))
        merit = simulate_merit(phrases, {}, seed=seed).to_numpy()
        merit = merit + random.normal(0, self.phrase_sd, self.phrases)
        if self.better_left:
            pairs = np.arange(self.phrases).reshape(-1, 2)
            pairs = np.take_along_axis(pairs, np.argsort(-merit[pairs]), axis=1)
        else:
            pairs = np.array(balanced_pairs(self.phrases, 5, seed))
        # As in a real crowd, a few people do much of the work, and nobody sees a pair twice.
        keenness = random.gumbel(size=(len(pairs), self.annotators))
        keenness += np.log(random.exponential(size=self.annotators))
        annotator = np.argsort(-keenness)[:, : self.overlap].ravel()
        left, right = np.repeat(pairs, self.overlap, axis=0).T
        values = phrases[MEASURES].to_numpy()
        taste = random.normal(0, self.taste_sd, (self.annotators, len(MEASURES)))[annotator]
        lead = merit[right] - merit[left] + np.sum(taste * (values[right] - values[left]), axis=1)
        lead += random.normal(0, 0.25, self.annotators)[annotator]
        lead += np.repeat(random.normal(0, self.pair_sd, len(pairs)), self.overlap)
        judgments = {
            "annotator": annotator,
            "left": phrases.index[left],
            "right": phrases.index[right],
            "chose_right": random.random(len(lead)) < expit(lead),
        }
        return ChoiceData(pd.DataFrame(judgments), phrases)

    def findings(self, seed: int) -> dict[str, list[bool]]:
        """The default tests of `analyse`, without the time that the published ones take."""
        study = self.simulate(seed)
        models, comparisons = calibrated(NestedModels(study, Symmetric, {}, silent))
        slopes = [c for model in models[:1] for c in model["coefficients"] if c["name"] in LENGTHS]
        tests: dict[str, Iterable[Any]] = {
            "on choices": comparisons,
            "accuracy": accuracy.against_chance(study),
            "on scores": calibrated(NestedModels(study, ByPhrase, {}, silent))[1],
            "baseline": slopes,
            "side bias": filter(None, map(side_bias, models[:1])),
        }
        return {name: [row["p"] < ALPHA for row in rows] for name, rows in tests.items()}


CHOICES = [
    Choices(30, 1, 0.65),
    Choices(30, 5, 0.65),
    Choices(100, 1, 0),
    Choices(100, 1, 0.65),
    Choices(100, 5, 0),
    Choices(100, 5, 0.65),
    Choices(100, 5, 1.3),
    Choices(500, 1, 0.65),
    Choices(500, 3, 0.65),
    Choices(100, 3, 0.65, annotators=5),
    Choices(100, 3, 0.65, annotators=10, taste_sd=0.2),
    Choices(60, 5, 0.3, pair_sd=0.8),
    Choices(100, 10, 1.3, better_left=True),
]


@dataclass(frozen=True)
class Ranks:
    """A rank-two study in which no method is better on average."""

    sources: int
    overlap: int  # answers to each source
    annotators: int
    candidate_sd: float = 1.5
    taste_sd: float = 0.3  # among annotators, for each method; a third of it for each place down
    sentence_sd: float = 0  # of a sentence's appeal in every set; each method has its favourites

    def __str__(self) -> str:
        parts = (self.sources, self.overlap, self.annotators, self.candidate_sd, self.taste_sd)
        return " | ".join(map(str, (*parts, self.sentence_sd)))

    def sets(self, seed: int) -> list[CandidateSet]:
        random = np.random.default_rng([seed, 9])
        pool = 40 if self.sentence_sd else 10**6
        return [
            CandidateSet.merge(
                str(source),
                [(f"{m} {n}", [m]) for m in METHODS for n in random.choice(pool, 2, replace=False)],
            )
            for source in range(self.sources)
        ]

    def simulate(self, sets: list[CandidateSet], annotators: int, seed: int) -> pd.DataFrame:
        answers = simulate_answers(
            sets,
            annotators,
            self.overlap,
            seed,
            preference=dict.fromkeys(METHODS, 0),
            position_effect=0,
            candidate_sd=self.candidate_sd,
            annotator_sd=self.taste_sd,
            sentence_sd=self.sentence_sd,
            care_sd=0.4,
            position_sd=self.taste_sd / 3,
        )
        pace = np.random.default_rng([seed, 8]).lognormal(0, 0.5, annotators)
        return answers.assign(response_ms=answers["response_ms"] * pace[answers["annotator"]])

    @cached_property
    def true_kappa(self) -> float:
        """That of very large studies."""
        found = []
        for seed in range(10**6, 10**6 + 10):
            sets = replace(self, sources=1500).sets(seed)
            rankings = Rankings.from_answers(self.simulate(sets, 600, seed), dict(enumerate(sets)))
            found.append(kappa(rankings, [rankings.first])["kappa"])
        return float(np.mean(found))

    def findings(self, seed: int) -> dict[str, list[bool]]:
        sets = self.sets(seed)
        result = analyse(self.simulate(sets, self.annotators, seed), dict(enumerate(sets)))
        shares = [row[votes] for row in result["votes"] for votes in ("first", "all")]
        positions = [row for row in result["effects"] if row["name"] not in METHODS]
        agreement, time = result["kappa"]["first"], result["time"]["p"]
        return {
            "methods": [row["p"] < ALPHA for row in result["contrasts"]],
            "votes": [not cell["low"] <= 1 <= cell["high"] for cell in shares],
            "positions": [row["p"] < ALPHA for row in positions],
            "kappa": [not agreement["low"] <= self.true_kappa <= agreement["high"]],
            "time": [] if time is None else [time < ALPHA],
        }


RANKS = [
    Ranks(30, 5, 20),
    Ranks(100, 2, 20),
    Ranks(100, 5, 40, candidate_sd=0, taste_sd=0),
    Ranks(100, 5, 40),
    Ranks(100, 5, 8),
    Ranks(100, 10, 30, taste_sd=0.7),
    Ranks(500, 3, 30),
    Ranks(200, 5, 40, candidate_sd=1, sentence_sd=1),
]


def rate(studies: list[list[bool]]) -> str:
    """The share of tests that rejected, with its standard error: a study's tests are dependent."""
    found, tests = (np.array([count(study) for study in studies]) for count in (sum, len))
    if not tests.any():
        return "none"
    share = found.sum() / tests.sum()
    error = np.sqrt(len(studies) * np.var(found - share * tests, ddof=1)) / tests.sum()
    return f"{100 * share:.1f} ± {100 * error:.1f}"


def report(heading: str, cases: list[Any], rows: list[int] | None, studies: int) -> None:
    """A row of rates in per cent for each case, then the rates over them all."""
    everything: dict[str, list[list[bool]]] = defaultdict(list)
    blank = "|" * heading.count("|")
    for row in rows or range(1, len(cases) + 1):
        case = cases[row - 1]
        findings = [case.findings(10**4 * row + study) for study in range(studies)]
        found = {name: [study[name] for study in findings] for name in findings[0]}
        if not everything:
            print(f"| {heading} | {' | '.join(found)} |")
            print("|---" * (len(blank) + 1 + len(found)) + "|")
        for name, tests in found.items():
            everything[name] += tests
        print(f"| {case} | {' | '.join(map(rate, found.values()))} |", flush=True)
    print(f"| all {blank}| {' | '.join(map(rate, everything.values()))} |\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=["forced-choice", "rank-two"])
    parser.add_argument("--studies", type=int, default=100, help="for each row")
    parser.add_argument("--rows", type=int, nargs="+", help="only these, counted from 1")
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.task != "rank-two":
            heading = "phrases | answers a pair | phrase SD | also"
            report(heading, CHOICES, options.rows, options.studies)
        if options.task != "forced-choice":
            heading = "sources | answers each | annotators | candidate SD | taste SD | sentence SD"
            report(heading, RANKS, options.rows, options.studies)


if __name__ == "__main__":
    main()
