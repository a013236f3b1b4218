"""The power of a rating study, by participants and items, from simulated studies.

Fitting the ordinal model to thousands of studies of each size would take hours. Each gets the
same test with the variances estimated in closed form, which the design's balance allows.
benchmarks/rating.py sets the two side by side.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from phraselab.design.rating.sets import BETWEEN_ITEMS, BETWEEN_PARTICIPANTS
from phraselab.progress import Progress, silent
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.rating.simulate import Crowd, layout, simulate_points

PARTICIPANTS = (12, 16, 24, 32, 48, 64, 96)
STUDIES = 2_000
RATINGS_AT_ONCE = 1_000_000
MOST_RATINGS = 20_000_000  # simulated for one size; large studies then get fewer, down to 400
NORMING_CROWD = Crowd(item_sd=1.3)  # words differ more than an experiment's matched items
RATINGS_PER_WORD = (2, 3, 5, 7, 10, 14, 20, 30)


def crowd_of(assumed: Assumptions) -> Crowd:
    """The simulated crowd of a plan."""
    return Crowd(participant_slope_sd=assumed.person_sd, item_slope_sd=assumed.item_sd)


def power(
    design: str, participants: int, items: int, points: int, assumed: Assumptions, cells: int = 2
) -> float:
    """The share of simulated studies that find `assumed.effect` between two levels of a factor.

    The design has `cells` conditions. An even number is taken as half at each level; of an odd
    number, two are compared.
    """
    trials = layout(design, participants, items, cells)
    trials = trials[trials["condition"] < (2 if cells % 2 else cells)]
    means = np.resize([assumed.effect / 2, -assumed.effect / 2], cells)
    studies = min(STUDIES, max(400, MOST_RATINGS // len(trials)))
    at_once = max(1, min(studies, RATINGS_AT_ONCE // len(trials)))
    ratios = np.concatenate(
        [
            _ratios(design, trials, simulate_points(trials, means, points, crowd_of(assumed), *run))
            for run in ((seed, at_once) for seed in range(-(-studies // at_once)))
        ]
    )
    df = min(
        participants - 1 - (design == BETWEEN_PARTICIPANTS), items - 1 - (design == BETWEEN_ITEMS)
    )
    return float(np.mean(np.abs(ratios) > stdtrit(df, 1 - assumed.alpha / 2)))


def _ratios(design: str, trials: pd.DataFrame, points: np.ndarray) -> np.ndarray:
    """Each study's effect over its standard error, from clusters of participants and of items."""
    size = len(trials)
    code = 1.0 - 2 * (trials["condition"].to_numpy() % 2)
    code = (code - code.mean())[:, None]
    members = {
        name: sparse.csr_array((np.ones(size), (pd.factorize(trials[name])[0], np.arange(size))))
        for name in ("participant", "item")
    }
    between = {BETWEEN_PARTICIPANTS: "participant", BETWEEN_ITEMS: "item"}.get(design)
    rest, spent = points.T - points.mean(axis=1), 2
    for name, member in members.items():
        if name != between:  # its intercepts cancel out of the effect
            rest = rest - member.T @ (member @ rest / member.sum(axis=1)[:, None])
            spent += member.shape[0] - 1
    effect = (code * rest).sum(axis=0)
    scores = code * (rest - code * effect / (code**2).sum())
    clustered = [((member @ scores) ** 2).sum(axis=0) for member in members.values()]
    explained = sum(v * m.shape[0] / size for v, m in zip(clustered, members.values(), strict=True))
    spent += sum(member.shape[0] - 1 for member in members.values())
    noise = ((scores**2).sum(axis=0) - explained) * size / max(size - spent, 1)
    variance = noise + sum(np.maximum(each - noise, 0) for each in clustered)
    return effect / np.sqrt(np.maximum(variance, 1e-12))


def mean_reliability(ratings_each: float, points: int, crowd: Crowd) -> float:
    """The reliability of a text's mean of so many ratings."""
    trials = layout(BETWEEN_ITEMS, 200, 200, 1)
    rated = simulate_points(trials, [0], points, crowd, seed=1).reshape(200, 200)
    noise = rated.var(axis=0, ddof=1).mean()
    own = rated.mean(axis=0).var(ddof=1) - noise / 200
    return float(own / (own + noise / ratings_each))


def norming_power(ratings_each: int, points: int, assumed: Assumptions) -> float:
    """The share of simulated pairs of texts, `assumed.effect` apart, that a t test tells apart."""
    trials = layout(BETWEEN_PARTICIPANTS, 2 * ratings_each, 1, 2)
    crowd = Crowd(item_sd=0, participant_slope_sd=0, item_slope_sd=0)
    rated = simulate_points(
        trials, [assumed.effect / 2, -assumed.effect / 2], points, crowd, 1, STUDIES
    )
    first, second = rated[:, ::2], rated[:, 1::2]
    if ratings_each < 2:
        return 0.0
    se = np.sqrt((first.var(axis=1, ddof=1) + second.var(axis=1, ddof=1)) / ratings_each)
    reach = se * stdtrit(2 * ratings_each - 2, 1 - assumed.alpha / 2)
    return float(np.mean(np.abs(first.mean(axis=1) - second.mean(axis=1)) > reach))


def effect_in_points(effect: float, points: int) -> float:
    """The difference in mean rating that an effect in log-odds makes, in mid-scale."""
    trials = layout(BETWEEN_ITEMS, 200, 200, 1)
    higher, lower = (
        simulate_points(trials, [at], points, Crowd(), 1) for at in (effect / 2, -effect / 2)
    )
    return float(higher.mean() - lower.mean())


def plan_experiment(
    design: str,
    cells: int,
    planned: int,
    item_counts: Sequence[int],
    points: int,
    assumed: Assumptions,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """For the usual numbers of participants and the `planned` one, the power with each of
    `item_counts`. `power` is that with the first."""
    steps, sizes = sorted({*PARTICIPANTS, planned}), []
    for done, participants in enumerate(steps):
        progress(done / len(steps), f"Simulating {participants:,} participants")
        powers = {
            items: power(design, participants, items, points, assumed, cells)
            for items in item_counts
        }
        sizes.append(
            {"participants": participants, "planned": participants == planned}
            | {"power": powers[item_counts[0]]}
            | {"by_items": [{"items": items, "power": powers[items]} for items in sorted(powers)]}
        )
    return sizes
