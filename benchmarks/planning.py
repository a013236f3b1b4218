"""A plan's predictions against full simulated runs, each analysed as a real study is.

python -m benchmarks.planning [--runs N]
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from scipy import stats

from phraselab.progress import silent
from phraselab.stats.choice.calibration import calibrated
from phraselab.stats.choice.layouts import Symmetric
from phraselab.stats.choice.nested import NestedModels
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.planning import forced_choice, rank_two
from phraselab.stats.planning.assumptions import RANK_TWO, Assumptions

FIRST_SEED = 100  # plans use lower ones


def choice_run(count: int, per_side: int, assumed: Assumptions, seed: int) -> tuple[bool, float]:
    """Whether Table 2 finds the effect, and the reliability of the raw shares."""
    phrases = forced_choice.invent_phrases(count)
    world, answers = forced_choice.simulate_run(phrases, assumed, per_side, seed=seed)
    study = ChoiceData(answers, world[["adjective", "noun", "measure"]])
    (test,) = calibrated(NestedModels(study, Symmetric, {}, silent))[1]
    found = test["p"] < assumed.alpha
    winners = np.where(answers["chose_right"], answers["right"], answers["left"])
    return found, np.corrcoef(np.bincount(winners, minlength=count), world["share"])[0, 1] ** 2


def observed(found: list[bool]) -> str:
    interval = stats.binomtest(int(sum(found)), len(found)).proportion_ci()
    return f"{np.mean(found):.0%} ({interval.low:.0%}-{interval.high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().runs)
    print("| study | judgments | effect | power: plan | runs (95% CI) | reliability: plan | runs |")
    print("|---|---|---|---|---|---|---|")
    for count, per_side, effect in [
        (200, 5, 0.2),
        (200, 14, 0.2),
        (200, 14, 0),
        (1000, 2, 0.1),
        (1000, 5, 0.1),
    ]:
        assumed = Assumptions(effect=effect)
        sizes = forced_choice.plan_forced_choice(
            forced_choice.invent_phrases(count), assumed, per_side
        )
        plan = next(size for size in sizes if size["planned"])
        found, reliability = zip(
            *(choice_run(count, per_side, assumed, s) for s in seeds), strict=True
        )
        print(
            f"| {count:,} phrases | {plan['judgments']:,} | {effect} | {plan['power']:.0%} "
            f"| {observed(found)} | {plan['reliability']:.2f} | {np.mean(reliability):.2f} |",
            flush=True,
        )
    for count, per_source, effect in [(100, 5, 0.5), (500, 2, 0.3), (500, 10, 0.3)]:
        sets, assumed = rank_two.invent_sets(count), replace(RANK_TWO, effect=effect)
        plan = next(s for s in rank_two.plan_rank_two(sets, assumed, per_source) if s["planned"])
        runs = (rank_two.simulate_run(sets, assumed, per_source, seed) for seed in seeds)
        found = [rank_two.contrast(sets, answers)["p"] < assumed.alpha for answers in runs]
        print(
            f"| {count} sources | {plan['judgments']:,} | {effect} | {plan['power']:.0%} "
            f"| {observed(found)} | | |"
        )
    print()
    for count in (500, 23_000):
        start = time.perf_counter()
        forced_choice.plan_forced_choice(forced_choice.invent_phrases(count), Assumptions())
        print(f"A plan for {count:,} phrases takes {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    main()
