"""A forced-choice study's power and reliability, against the number of judgments.

Reliability comes from simulated answers to the balanced design, scored as real ones would be.
Power is that of the likelihood-ratio test which adds a measure, left and right, to the baseline
model. Hundreds of refits would take hours, so the test is replaced by its score test on the same
design, linearised: with V the covariance that the model assumes and c = V^-1 X, the statistic is
U' (X'c)^-1 U, where U = c'y is normal with a mean and covariance that follow from the truth.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import expit, ndtri

from phraselab.design.pairing import balanced_pairs, feasible_per_side
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.planning.assumptions import (
    ANSWERS_PER_ANNOTATOR,
    MOST_PHRASES,
    Assumptions,
    steps_around,
)
from phraselab.stats.planning.reliability import correlation
from phraselab.stats.pooling.features import ROLES
from phraselab.stats.pooling.scores import long_run_share, pool_answers
from phraselab.stats.pooling.terms import membership
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study

FEWEST_PHRASES = 10
MOST_JUDGMENTS = 2_500_000
ANNOTATOR_SD = 0.25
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
    for seed in range(runs):
        world, answers = simulate_run(phrases, assumed, steps[-1], overlap, seed)
        for done, step in enumerate(steps):
            progress((seed + done / len(steps)) / runs, "Simulating the study")
            sample = answers[answers["round"] < step]
            figures.append(_power(world, sample, assumed) | _reliability(world, sample))
    means = pd.DataFrame(figures).groupby(steps * runs).mean().to_dict("index")
    return [
        {"per_item": step, "planned": step == planned}
        | assumed.effort(count * step * overlap)
        | means[step]
        for step in steps
    ]


def _check(count: int, judgments: int) -> None:
    if not FEWEST_PHRASES <= count <= MOST_PHRASES:
        raise InputError(
            f"A plan needs from {FEWEST_PHRASES} to {MOST_PHRASES:,} phrases, not {count:,}."
        )
    if judgments > MOST_JUDGMENTS:
        raise InputError(f"A plan can simulate {MOST_JUDGMENTS:,} judgments, not {judgments:,}.")


def simulate_run(
    phrases: pd.DataFrame, assumed: Assumptions, per_side: int, overlap: int = 1, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The phrases, numbered from 0, with a `measure` of the assumed effect, their `merit` and
    true `share`; and answers, of which the first so many `round`s are a balanced design too."""
    random, count = np.random.default_rng([seed, 4]), len(phrases)
    world = phrases.reset_index(drop=True).assign(measure=random.normal(size=count))
    merit = simulate_merit(world, {"measure": assumed.effect}, word_sd=assumed.word_sd, seed=seed)
    merit += random.normal(0, assumed.item_sd, count)
    pairs = pd.DataFrame(balanced_pairs(count, per_side, seed), columns=["left", "right"])
    pairs["round"] = pairs.groupby("left").cumcount()
    pairs = pd.concat([pairs] * overlap, ignore_index=True)
    people = len(pairs) // ANSWERS_PER_ANNOTATOR + 3
    answers = simulate_choices(
        pairs, merit, annotators=people, annotator_sd=ANNOTATOR_SD, seed=seed
    )
    share = long_run_share(merit.to_numpy(), merit.to_numpy(), ANNOTATOR_SD**2)
    return world.assign(merit=merit, share=share), answers


def _reliability(world: pd.DataFrame, answers: pd.DataFrame) -> dict[str, float]:
    wins = np.where(answers["chose_right"], answers["right"], answers["left"])
    scores = {
        "reliability": np.bincount(wins, minlength=len(world)),
        "pooled_reliability": pool_answers(answers, world[list(ROLES)], intervals=False)["score"],
    }
    return {name: correlation(score, world["share"]) ** 2 for name, score in scores.items()}


def _power(world: pd.DataFrame, answers: pd.DataFrame, assumed: Assumptions) -> dict[str, float]:
    left, right = answers["left"].to_numpy(), answers["right"].to_numpy()
    words = [_groups(world[role]) for role in ROLES]
    lead_variance = 2 * (2 * assumed.word_sd**2 + assumed.item_sd**2 + assumed.effect**2)
    chance = expit(_NORMAL * np.sqrt(lead_variance + ANNOTATOR_SD**2))
    slope = np.mean(chance * (1 - chance))  # of an answer's probability on its log-odds

    # The model has no effect for the phrase itself, so its words take up what they can of that.
    showings, factors = (
        len(answers) / len(world),
        [(_groups(answers["annotator"]), ANNOTATOR_SD**2)],
    )
    for groups in words:
        sizes = groups.sum(axis=0) * showings
        same_phrase = len(answers) * (showings - 1) / max(np.sum(sizes * (sizes - 1)), 1)
        variance = assumed.word_sd**2 + same_phrase * assumed.item_sd**2 + 1e-6
        factors += [(groups[left], variance), (groups[right], variance)]
    unexplained = max(0.25 - slope**2 * sum(variance for _, variance in factors), 0.05)
    z = sparse.hstack([groups for groups, _ in factors], "csr", float)
    penalty = [np.full(g.shape[1], unexplained / (slope**2 * variance)) for g, variance in factors]
    normal = (z.T @ z + sparse.diags_array(np.concatenate(penalty))).tocsr()
    scaling = sparse.diags_array(1 / normal.diagonal())
    measure = ((world["measure"] - world["measure"].mean()) / world["measure"].std()).to_numpy()
    x = np.column_stack([measure[left], measure[right]])
    absorbed = [z @ cg(normal, z.T @ column, rtol=1e-4, M=scaling)[0] for column in x.T]
    c = (x - np.column_stack(absorbed)) / unexplained

    by_phrase = (membership(right, len(world)) - membership(left, len(world))).T @ c
    covariance = (0.25 - slope**2 * lead_variance) * c.T @ c
    covariance += (slope * assumed.item_sd) ** 2 * by_phrase.T @ by_phrase
    for groups in words:
        by_word = groups.T @ by_phrase
        covariance += (slope * assumed.word_sd) ** 2 * by_word.T @ by_word
    noise = np.random.default_rng(0).multivariate_normal([0, 0], covariance, 20_000)
    inverse = np.linalg.inv(x.T @ c)

    def rejections(effect: float) -> float:
        scores = noise + slope * effect * (measure @ by_phrase)
        statistic = np.sum(scores @ inverse * scores, axis=1)
        return float(np.mean(statistic > -2 * np.log(assumed.alpha)))  # chi-squared on 2 df

    return {"power": rejections(assumed.effect), "false_alarms": rejections(0)}


def _groups(labels: pd.Series) -> sparse.csr_array:
    codes, levels = pd.factorize(labels)
    return membership(codes, len(levels))
