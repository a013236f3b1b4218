"""A forced-choice study's power and reliability, against the number of judgments.

Reliability comes from simulated answers to the balanced design, scored as real ones would be.
Power is that of the default test of a measure. Hundreds of refits would take hours, so the model
is linearised on the same design: with V the covariance of the answers that annotators, words and
phrases give, and x the measure's difference between sides, its estimate has the variance
1 / x'V^-1 x.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, ndtri, stdtr, stdtrit

from phraselab.design.pairing import feasible_per_side
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from phraselab.stats.comparison_graph import contests
from phraselab.stats.correlation import correlation
from phraselab.stats.krylov import conjugate_gradients
from phraselab.stats.planning.assumptions import (
    ANSWERS_PER_ANNOTATOR,
    MOST_PHRASES,
    Assumptions,
    steps_around,
)
from phraselab.stats.pooling.features import ROLES
from phraselab.stats.pooling.scores import mean_expit, pool_answers
from phraselab.stats.pooling.terms import membership
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study

FEWEST_PHRASES = 10
MOST_JUDGMENTS = 2_500_000
ANNOTATOR_SD = 0.25
STAGE = "Simulating the study"
_NORMAL = ndtri((np.arange(200) + 0.5) / 200)


def invent_phrases(count: int) -> pd.DataFrame:
    """Phrases that share their words about as the paper's do."""
    _check(count, count)
    return simulate_study(5 * count, effects={})[1]


def plan_forced_choice(
    phrases: pd.DataFrame,
    assumed: Assumptions,
    planned: int = 5,
    overlap: int = 1,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """One row for each size. `phrases` has `adjective` and `noun`; in the `planned` size, each
    is in that many pairs on each side, and `overlap` people answer each pair."""
    count = len(phrases)
    planned = max(1, feasible_per_side(count, planned))
    _check(count, count * planned * overlap)
    most = feasible_per_side(count, MOST_JUDGMENTS // (count * overlap))
    steps = steps_around(planned, most)
    phrases = phrases[list(ROLES)].reset_index(drop=True)
    runs = int(np.clip(3000 // count, 1, 12))  # one large run is steady enough
    figures = []
    edges = 0.05 + 0.95 * np.cumsum([0, *steps]) / sum(steps)  # time follows the answers
    for seed in range(runs):
        run = _simulating(within(progress, seed / runs, (seed + 1) / runs))
        run(0.01, STAGE)
        world, answers = simulate_run(phrases, assumed, steps[-1], overlap, seed)
        for step, start, end in zip(steps, edges, edges[1:], strict=False):
            sample = answers[answers["round"] < step]
            reliability = _reliability(world, sample, within(run, start, end))
            figures.append(reliability | {"power": _power(world, sample, assumed)})
    means = pd.DataFrame(figures).groupby(steps * runs).mean().to_dict("index")
    return [
        {"per_item": step, "planned": step == planned}
        | assumed.effort(count * step * overlap)
        | means[step]
        for step in steps
    ]


def _simulating(progress: Progress) -> Progress:
    return lambda fraction, _: progress(fraction, STAGE)


def _check(count: int, judgments: int) -> None:
    if not FEWEST_PHRASES <= count <= MOST_PHRASES:
        raise InputError(
            f"A plan needs from {FEWEST_PHRASES} to {MOST_PHRASES:,} phrases, not {count:,}."
        )
    if judgments > MOST_JUDGMENTS:
        raise InputError(f"A plan can simulate {MOST_JUDGMENTS:,} judgments, not {judgments:,}.")


def simulate_run(
    phrases: pd.DataFrame,
    assumed: Assumptions,
    per_side: int,
    overlap: int = 1,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The phrases, numbered from 0, with a `measure` of the assumed effect, their `merit` and
    true `share`; and answers, of which the first so many `round`s are a balanced design too."""
    random, count = np.random.default_rng([seed, 4]), len(phrases)
    world = phrases.reset_index(drop=True).assign(measure=random.normal(size=count))
    merit = simulate_merit(world, {"measure": assumed.effect}, word_sd=assumed.word_sd, seed=seed)
    merit += random.normal(0, assumed.item_sd, count)
    # A random ring for each round is balanced, and far quicker to draw than a design. That a pair
    # may repeat makes no difference, as these pairs have no effects of their own.
    rings = random.permuted(np.tile(np.arange(count), (per_side, 1)), axis=1)
    pairs = pd.DataFrame({"left": rings.ravel(), "right": np.roll(rings, 1, axis=1).ravel()})
    pairs["round"] = np.repeat(np.arange(per_side), count)
    pairs = pd.concat([pairs] * overlap, ignore_index=True)
    people = len(pairs) // ANSWERS_PER_ANNOTATOR + 3
    answers = simulate_choices(
        pairs, merit, annotators=people, annotator_sd=ANNOTATOR_SD, seed=seed
    )
    opponents = np.quantile(merit, (np.arange(64) + 0.5) / 64)[:, None]
    share = mean_expit(merit.to_numpy() - opponents, np.array(ANNOTATOR_SD**2)).mean(axis=0)
    return world.assign(merit=merit, share=share), answers


def _reliability(
    world: pd.DataFrame, answers: pd.DataFrame, progress: Progress
) -> dict[str, float]:
    wins = np.where(answers["chose_right"], answers["right"], answers["left"])
    pooled = pool_answers(answers, world[list(ROLES)], progress=progress, intervals=False)
    scores = {
        "reliability": np.bincount(wins, minlength=len(world)),
        "pooled_reliability": pooled["score"],
    }
    return {name: correlation(score, world["share"]) ** 2 for name, score in scores.items()}


def _power(world: pd.DataFrame, answers: pd.DataFrame, assumed: Assumptions) -> float:
    sides = contests(answers["left"].to_numpy(), answers["right"].to_numpy(), len(world))
    lead_variance = 2 * (2 * assumed.word_sd**2 + assumed.item_sd**2 + assumed.effect**2)
    chance = expit(_NORMAL * np.sqrt(lead_variance + ANNOTATOR_SD**2))
    slope = np.mean(chance * (1 - chance))  # of an answer's probability on its log-odds
    noise = (0.25 - slope**2 * (lead_variance + ANNOTATOR_SD**2)) / slope**2

    # Z with each effect in units of its SD, so that V = noise I + Z Z'.
    parts = [sides @ _groups(world[role]) * assumed.word_sd for role in ROLES]
    parts += [sides * assumed.item_sd, _groups(answers["annotator"]) * ANNOTATOR_SD]
    z = sparse.hstack(parts, "csr", float)
    x = sides @ (world["measure"] / world["measure"].std()).to_numpy()
    diagonal = (z.power(2).sum(axis=0) + noise)[:, None]
    z = z @ sparse.diags_array(diagonal[:, 0] ** -0.5)
    right = z.T @ x[:, None]
    run = conjugate_gradients(
        lambda u: z.T @ (z @ u) + noise / diagonal * u, right, 1e-8 * np.sum(right**2)
    )
    absorbed = z @ run.solution[:, 0]
    shift = assumed.effect * np.sqrt(x @ (x - absorbed) / noise)
    degrees = len(world) - 2
    critical = stdtrit(degrees, 1 - assumed.alpha / 2)
    return float(stdtr(degrees, [shift - critical, -shift - critical]).sum())


def _groups(labels: pd.Series) -> sparse.csr_array:
    codes, levels = pd.factorize(labels)
    return membership(codes, len(levels))
