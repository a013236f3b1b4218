"""In simulation: how often pooled intervals cover the truth, and what choosing pairs adaptively
would save over the balanced design.

python -m benchmarks.pooling_simulation
"""

import numpy as np
import pandas as pd

from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.forced_choice import invent_phrases, simulate_run
from phraselab.stats.pooling.scores import pool_answers, pool_counts

WORDS = ["adjective", "noun"]
ADAPTIVE_PHRASES = 4000
ADAPTIVE_RUNS = 4


def coverage() -> None:
    print("| phrases | showings | covered, from single answers | from counts |\n|---|---|---|---|")
    for count in (50, 500, 25_000):
        phrases = invent_phrases(count)
        for per_side in (1, 2, 5, 15):
            covered = []
            for seed in range(max(1, 3000 // count)):
                world, answers = simulate_run(phrases, Assumptions(), per_side, seed=seed)
                wins = np.where(answers["chose_right"], answers["right"], answers["left"])
                chosen, shown = np.bincount(wins, minlength=count), np.full(count, 2 * per_side)
                both = pool_answers(answers, world[WORDS]), pool_counts(world[WORDS], shown, chosen)
                covered.append([world["share"].between(s["low"], s["high"]).mean() for s in both])
            cells = " | ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
            print(f"| {count:,} | {2 * per_side} | {cells} |", flush=True)


def _errors(world: pd.DataFrame, scores: pd.DataFrame) -> list[float]:
    error = (scores["score"] - world["share"]).abs()
    return [np.sqrt(np.mean(error**2)), error.quantile(0.95)]


def _adaptive_run(
    world: pd.DataFrame, answers: pd.DataFrame, matched: bool, seed: int
) -> dict[float, list[float]]:
    """From four showings each, every round gives two more to the less certain half."""
    random, count, errors = np.random.default_rng(seed), len(world), {}
    merit = world["merit"].to_numpy()
    while len(answers) <= 10 * count:
        scores = pool_answers(answers, world[WORDS])
        errors[len(answers) / count] = _errors(world, scores)
        unsure = np.argsort((scores["low"] - scores["high"]).to_numpy())[: count // 2]
        for _ in range(2):
            strength = scores["score"].to_numpy()[unsure] if matched else 0
            lined_up = unsure[np.argsort(strength + random.normal(0, 0.01, len(unsure)))]
            pairs = random.permuted(lined_up.reshape(-1, 2), axis=1)
            answers = pd.concat([answers, _answer(pairs, merit, random)])
    return errors


def _answer(pairs: np.ndarray, merit: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    left, right = pairs.T
    chose_right = random.logistic(size=len(pairs)) < merit[right] - merit[left]
    return pd.DataFrame({"annotator": 0, "left": left, "right": right, "chose_right": chose_right})


def adaptive() -> None:
    """The saving is against the balanced design that would reach the same true error."""
    sizes, phrases = [4, 5, 6, 7, 9, 10, 12, 14], invent_phrases(ADAPTIVE_PHRASES)
    balanced, adapted = [], {False: [], True: []}
    for seed in range(ADAPTIVE_RUNS):
        world, design = simulate_run(phrases, Assumptions(), sizes[-1], seed=seed)
        pairs, random = design[["left", "right"]].to_numpy(), np.random.default_rng([seed, 1])
        answers = _answer(pairs, world["merit"].to_numpy(), random)
        samples = (answers[design["round"] < size] for size in sizes)
        balanced.append([_errors(world, pool_answers(sample, world[WORDS])) for sample in samples])
        for matched, runs in adapted.items():
            runs.append(_adaptive_run(world, answers[design["round"] < 2], matched, seed))
    curves = np.mean(balanced, axis=0).T
    print(
        "\n| least certain phrases meet | mean showings | saving at equal mean squared error "
        "| at equal 95th percentile of error |\n|---|---|---|---|"
    )
    for matched, runs in adapted.items():
        for size in (5, 10):
            errors = np.mean([run[size] for run in runs], axis=0)
            needed = [np.interp(-e, -curve, sizes) for e, curve in zip(errors, curves, strict=True)]
            cells = " | ".join(f"{1 - size / need:z.0%}" for need in needed)
            opponents = "those of similar score" if matched else "each other at random"
            print(f"| {opponents} | {2 * size} | {cells} |")


if __name__ == "__main__":
    coverage()
    adaptive()
