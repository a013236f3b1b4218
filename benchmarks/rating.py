"""The rating analysis on simulated studies: error rates, coverage, plans and speed.

python -m benchmarks.rating errors|coverage|plan|speed [--runs N] [--cases FROM TO]
"""

import argparse
import resource
import time
from itertools import product

import numpy as np
import pandas as pd

from phraselab.design.rating import sets
from phraselab.design.rating.scale import Scale
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.rating import crowd_of, power
from phraselab.stats.rating.descriptive import mean_interval
from phraselab.stats.rating.model import fit_experiment
from phraselab.stats.rating.norming import pooled_scores
from phraselab.stats.rating.simulate import Crowd, as_points, layout, simulate_points
from phraselab.stats.rating.study import analyse

SEVEN, YES_NO, SLIDER = Scale(), Scale.parse("yes-no"), Scale.parse("slider")
STEEP = Crowd(participant_slope_sd=1.2, item_slope_sd=1.2)
FIRST_SEED = 1000  # plans use lower ones
NULLS = [
    (sets.LATIN_SQUARE, (2,), 24, 16, SEVEN, Crowd()),
    (sets.LATIN_SQUARE, (2,), 40, 8, SEVEN, STEEP),
    (sets.LATIN_SQUARE, (2,), 12, 24, SEVEN, STEEP),
    (sets.LATIN_SQUARE, (3,), 30, 18, SEVEN, STEEP),
    (sets.LATIN_SQUARE, (2, 2), 32, 24, SEVEN, Crowd()),
    (sets.LATIN_SQUARE, (2, 2), 24, 16, SEVEN, STEEP),
    (sets.LATIN_SQUARE, (2,), 32, 24, YES_NO, STEEP),
    (sets.LATIN_SQUARE, (2,), 24, 16, SLIDER, Crowd()),
    (sets.ALL_TO_ALL, (2,), 20, 12, SEVEN, Crowd()),
    (sets.BETWEEN_PARTICIPANTS, (2,), 32, 16, SEVEN, Crowd()),
    (sets.BETWEEN_ITEMS, (2,), 24, 24, SEVEN, Crowd()),
]


def factorial(shape: tuple[int, ...]) -> dict[str, dict[str, str]]:
    """Factors A, B and so on, with these numbers of levels, for conditions 0, 1 and so on."""
    cells = list(product(*map(range, shape)))
    return {
        "ABC"[k]: {str(number): str(cell[k]) for number, cell in enumerate(cells)}
        for k in range(len(shape))
    }


def simulated(trials: pd.DataFrame, means: list, scale: Scale, crowd: Crowd, seed: int):
    """One study's ratings."""
    (points,) = simulate_points(trials, means, scale.size, crowd, FIRST_SEED + seed)
    return trials.assign(rating=points + scale.low, condition=trials["condition"].astype(str))


def p_values(ratings: pd.DataFrame, shape: tuple[int, ...], scale: Scale) -> list[float]:
    """Of each term; none if there is no model."""
    try:
        return [test["p"] for test in fit_experiment(ratings, factorial(shape), scale)["tests"]]
    except InputError:
        return []


def errors(runs: int, cases: slice) -> None:
    """How often a term is significant at 5% when no condition differs, but slopes vary."""
    for design, shape, people, items, scale, crowd in NULLS[cases]:
        size = int(np.prod(shape))
        trials = layout(design, people, items, size)
        studies = (simulated(trials, [0] * size, scale, crowd, seed) for seed in range(runs))
        start = time.process_time()
        found = np.array([p for each in studies if (p := p_values(each, shape, scale))])
        rates = ", ".join(f"{rate:.1%}" for rate in (found < 0.05).mean(axis=0))
        case = f"{design} {shape}, {people} x {items}, {scale}, slopes {crowd.item_slope_sd}"
        print(
            f"{case}: {rates} of {len(found)} fitted, {time.process_time() - start:.0f} s",
            flush=True,
        )


def coverage(runs: int, cases: slice) -> None:
    """How often the 95% intervals of a condition's mean and of a pooled score hold the truth."""
    for people, items in [(24, 16), (40, 8), (12, 24)]:
        trials = layout(sets.LATIN_SQUARE, people, items, 2)
        first = trials[trials["condition"] == 0]
        studies = simulate_points(first, [1, 0], 7, Crowd(), 1, runs).astype(float)
        ends = np.array([mean_interval(y, first["participant"], first["item"]) for y in studies])
        held = (ends[:, 0] < studies.mean()) & (studies.mean() < ends[:, 1])
        print(f"Mean of a condition, {people} x {items}: {held.mean():.1%}")
    for words, each, raters, studies in [(2000, 3, 200, 1), (2000, 10, 200, 1), (12, 5, 10, 200)]:
        found = []
        for seed in range(studies):
            ratings, truth = norming(words, each, raters, seed)
            raw = ratings.groupby("stimulus")["rating"].mean()
            found.append(pooled_scores(ratings, SEVEN).assign(truth=truth, raw=raw))
        scores = pd.concat(found)
        held = scores["truth"].between(scores["low"], scores["high"]).mean()
        pooled, plain = (
            ((scores[s] - scores["truth"]) ** 2).mean() ** 0.5 for s in ("pooled", "raw")
        )
        print(f"Pooled, {words} x {each}: {held:.1%}; RMSE {pooled:.3f}, raw means {plain:.3f}")


def norming(words: int, each: int, raters: int, seed: int = 1) -> tuple[pd.DataFrame, np.ndarray]:
    """Ratings of words by random raters, and each word's mean among all possible raters."""
    draw = np.random.default_rng(seed)
    own, word = draw.normal(0, 1.3, words), np.repeat(np.arange(words), each)
    rater = draw.integers(raters, size=len(word))
    latent = own[word] + draw.normal(size=raters)[rater] + draw.logistic(size=len(word))
    others = draw.normal(size=20_000) + draw.logistic(size=20_000)
    grid = np.linspace(-7, 7, 141)
    truth = np.interp(own, grid, [as_points(at + others, 7).mean() + 1 for at in grid])
    table = {"participant": rater, "stimulus": word, "rating": as_points(latent, 7) + 1}
    return pd.DataFrame(table).assign(item=word, set="words", condition=""), truth


def plan(runs: int, cases: slice) -> None:
    """The plan's power beside that of full runs, each fitted as a real study is."""
    for design, shape, people, items, scale, effect in [
        (sets.LATIN_SQUARE, (2,), 24, 16, SEVEN, 0.6),
        (sets.LATIN_SQUARE, (2,), 48, 24, SEVEN, 0.5),
        (sets.LATIN_SQUARE, (2,), 12, 8, SEVEN, 1.2),
        (sets.LATIN_SQUARE, (2, 2), 32, 24, SEVEN, 0.5),
        (sets.LATIN_SQUARE, (2,), 32, 24, YES_NO, 0.6),
        (sets.ALL_TO_ALL, (2,), 16, 12, SEVEN, 0.7),
        (sets.BETWEEN_PARTICIPANTS, (2,), 48, 16, SEVEN, 0.9),
        (sets.BETWEEN_ITEMS, (2,), 24, 24, SEVEN, 0.9),
    ][cases]:
        assumed, size = Assumptions(effect=effect, item_sd=0.5), int(np.prod(shape))
        means = np.repeat([effect / 2, -effect / 2], size // 2).tolist()
        trials = layout(design, people, items, size)
        studies = (simulated(trials, means, scale, crowd_of(assumed), seed) for seed in range(runs))
        found = np.mean([p_values(each, shape, scale)[0] < 0.05 for each in studies])
        planned = power(design, people, items, scale.size, assumed, size)
        case = f"{design} {shape}, {people} x {items}, {scale}, effect {effect}"
        print(f"{case}: planned {planned:.1%}, full runs {found:.1%}", flush=True)


def speed(runs: int, cases: slice) -> None:
    """CPU time of the whole analysis, after one small one has loaded the compiled code."""
    studies = {"2x2x2, warming up": (16, 16), "2x2x2, 100 people x 100 trials": (100, 100)}
    for name, size in studies.items():
        ratings = simulated(layout(sets.LATIN_SQUARE, *size, 8), [0, 1] * 4, SEVEN, Crowd(), 1)
        start = time.process_time()
        analyse(ratings.assign(set="main"), SEVEN, {"main": factorial((2, 2, 2))})
        print(f"{name}: {time.process_time() - start:.1f} s", flush=True)
    ratings, start = norming(50_000, 20, 5_000)[0], time.process_time()
    assert not analyse(ratings, SEVEN, {})["messages"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"1,000,000 norming answers: {time.process_time() - start:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (errors, coverage, plan, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cases", type=int, nargs=2, default=[0, None], metavar=("FROM", "TO"))
    given = parser.parse_args()
    parts[given.part](given.runs, slice(*given.cases))
