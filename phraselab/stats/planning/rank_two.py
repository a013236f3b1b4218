"""A rank-two study's power and reliability, against the number of judgments.

Power is that of the rank-ordered logit's test between two measures, one of which is better by the
assumed effect. Simulated runs, analysed as real ones are, give its standard error at each size.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from phraselab.design.candidate_sets import CONTROL, PAPER_METHODS, CandidateSet, method_names
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.correlation import correlation
from phraselab.stats.planning.assumptions import MOST_SOURCES, Assumptions, steps_around
from phraselab.stats.rank_logit import compare_measures
from phraselab.stats.rank_two_simulation import simulate_answers
from phraselab.stats.rankings import Rankings

FEWEST_SOURCES = 10
MOST_JUDGMENTS = 200_000
ANSWERS_PER_ANNOTATOR = 60
OVER_CONTROLS = 1.5  # how much people prefer any measure's candidates, in log-odds
_PROBE = 0.5  # an effect large enough to measure how much of it the model sees


def invent_sets(count: int) -> list[CandidateSet]:
    """Sets shaped like the paper's: two candidates from each measure, and two controls."""
    _check(count, count)
    methods = [[name] for name in (*PAPER_METHODS, CONTROL) for _ in range(2)]
    return [
        CandidateSet(str(n), [f"{n}{letter}" for letter in "abcdefgh"], methods)
        for n in range(count)
    ]


def plan_rank_two(
    sets: Sequence[CandidateSet],
    assumed: Assumptions,
    planned: int = 5,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """One row for each size; in the `planned` one, that many people answer each source."""
    _check(len(sets), len(sets) * planned)
    if len(method_names(sets)) < 2:
        sets = invent_sets(len(sets))
    steps = steps_around(planned, MOST_JUDGMENTS // len(sets))
    judgments = len(sets) * np.array(steps)
    annotators = np.array([_annotators(len(sets) * step, step) for step in steps])
    variances, testable, reliabilities = [], [], []
    for done, step in enumerate(steps):
        seeds = range(int(np.clip(20_000 // judgments[done], 3, 20)))
        tests = []
        for seed in seeds:
            progress((done + seed / len(seeds)) / len(steps), "Simulating the study")
            tests.append(contrast(sets, simulate_run(sets, assumed, step, seed)))
        squares = [test["se"] ** 2 for test in tests if test]
        variances.append(np.mean(squares) if squares else np.inf)
        testable.append(len(squares) / len(tests))
        reliabilities.append(np.mean([_reliability(sets, assumed, step, s) for s in seeds[:4]]))
    # A few runs give rough errors. Their three sources, fitted over all sizes, give steady ones.
    sources = np.column_stack([np.ones(len(steps)), 1 / judgments, 1 / annotators])
    parts = optimize.nnls(sources / np.array(variances)[:, None], np.ones(len(steps)))[0]
    shift = _share_seen(sets, assumed) * assumed.effect / np.sqrt(sources @ parts + 1e-12)
    degrees = np.minimum(len(sets), annotators) - 1
    critical = special.stdtrit(degrees, 1 - assumed.alpha / 2)
    powers = special.stdtr(degrees, [shift - critical, -shift - critical]).sum(axis=0) * testable
    return [
        {"per_item": step, "planned": step == planned}
        | assumed.effort(len(sets) * step)
        | {"power": float(power), "reliability": max(0.0, float(reliability))}
        for step, power, reliability in zip(steps, powers, reliabilities, strict=True)
    ]


def _check(count: int, judgments: int) -> None:
    if not FEWEST_SOURCES <= count <= MOST_SOURCES:
        raise InputError(
            f"A plan needs from {FEWEST_SOURCES} to {MOST_SOURCES:,} sources, not {count:,}."
        )
    if judgments > MOST_JUDGMENTS:
        raise InputError(f"A plan can simulate {MOST_JUDGMENTS:,} judgments, not {judgments:,}.")


def _annotators(judgments: int, per_source: int) -> int:
    return max(min(judgments // ANSWERS_PER_ANNOTATOR, 500), per_source, 20)


def simulate_run(
    sets: Sequence[CandidateSet], assumed: Assumptions, per_source: int, seed: int = 0
) -> pd.DataFrame:
    """Answers in which the sets' first method beats their second by the assumed effect."""
    first, second, *_ = methods = method_names(sets)
    preference = {name: 0.0 if name == CONTROL else OVER_CONTROLS for name in methods}
    preference[first] = preference[second] + assumed.effect
    annotators = _annotators(len(sets) * per_source, per_source)
    return simulate_answers(
        sets, annotators, per_source, seed, preference=preference, candidate_sd=assumed.item_sd
    )


def contrast(sets: Sequence[CandidateSet], answers: pd.DataFrame) -> dict[str, float] | None:
    """The analysis's test of the first method against the second, if it could be made."""
    first, second, *_ = method_names(sets)
    for test in compare_measures(Rankings.from_answers(answers, dict(enumerate(sets))))[
        "contrasts"
    ]:
        if {test["better"], test["worse"]} == {first, second}:
            return test | {"estimate": test["estimate"] * (1 if test["better"] == first else -1)}
    return None


def _share_seen(sets: Sequence[CandidateSet], assumed: Assumptions) -> float:
    """Differences among candidates blur an effect, so its estimate is smaller than it."""
    many = (list(sets) * (1 + 5000 // len(sets)))[:5000]
    better, worse = (
        contrast(many, simulate_run(many, replace(assumed, effect=effect), 1))
        for effect in (_PROBE, -_PROBE)
    )
    if not (better and worse):
        raise InputError("The first two methods choose too much alike to be compared.")
    return (better["estimate"] - worse["estimate"]) / (2 * _PROBE)


def _reliability(sets: Sequence[CandidateSet], assumed: Assumptions, step: int, seed: int) -> float:
    """The correlation between candidates' votes in two runs of the study."""
    sets = sets[:2000]
    answers = simulate_run(sets, assumed, 2 * step, seed)
    sizes = np.array([len(item.options) for item in sets])
    starts = (np.cumsum(sizes) - sizes)[answers["item"]]
    voted = starts[:, None] + answers[["first", "second"]].to_numpy()
    votes = [np.bincount(voted[half::2].ravel(), minlength=sizes.sum()) for half in (0, 1)]
    return correlation(*votes)
