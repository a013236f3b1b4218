"""The leaderboard's intervals: their coverage, their agreement over halves, and their speed.

    python -m benchmarks.leaderboard coverage [--runs N]
    python -m benchmarks.leaderboard halves ANSWERS.csv
    python -m benchmarks.leaderboard speed ANSWERS.csv --peer PYTHON [--resamples N]

ANSWERS.csv is LLMFAO's crowd file. PYTHON is an interpreter that has Evalica.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.simulated_systems import World
from phraselab.design.matches import design_matches
from phraselab.stats.leaderboard import leaderboard

EVALICA = """
import sys, time, evalica, pandas as pd
table, resamples = pd.read_csv(sys.argv[1]), int(sys.argv[2])
codes = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
winners = [codes[winner] for winner in table.winner]
start = time.process_time()
evalica.bootstrap(evalica.bradley_terry, table.left, table.right, winners, n_resamples=resamples,
                  bootstrap_method="percentile", random_state=1)
print(time.process_time() - start)
"""


class Case(NamedTuple):
    """A simulated study. With `uneven`, some systems vary five times as much as others."""

    systems: int
    prompts: int
    pairs: int
    overlap: int = 3
    annotators: int = 40
    output_sd: float = 1.0
    uneven: bool = False
    taste_sd: float = 0.0
    margin: float = 0.8


CASES = {
    "2 systems, 5 prompts": Case(2, 5, 5, overlap=10),
    "2 systems, 100 prompts": Case(2, 100, 100),
    "3 systems, 8 prompts": Case(3, 8, 24, overlap=5),
    "10 systems, 2 prompts": Case(10, 2, 90),
    "10 systems, 3 prompts": Case(10, 3, 135),
    "10 systems, 5 prompts": Case(10, 5, 200),
    "10 systems, 13 prompts": Case(10, 13, 400),
    "10 systems, 50 prompts": Case(10, 50, 1000),
    "10 systems, 1,000 prompts, an answer each": Case(10, 1000, 1000, overlap=1),
    "10 systems, 100 answers": Case(10, 20, 100, overlap=1),
    "59 systems, 13 prompts": Case(59, 13, 2100, overlap=4, annotators=120),
    "no ties": Case(10, 13, 400, margin=0),
    "prompts do not matter": Case(10, 13, 400, output_sd=0),
    "prompts matter twice as much": Case(10, 13, 400, output_sd=2),
    "systems vary unequally": Case(10, 13, 400, uneven=True),
    "40 annotators with tastes": Case(10, 50, 1000, taste_sd=0.7),
    "5 annotators with tastes": Case(10, 50, 1000, annotators=5, taste_sd=0.5),
    "3 annotators without": Case(10, 50, 1000, annotators=3),
}


def coverage(runs: int) -> None:
    """Prints how often intervals hold the true score, and rank ranges the true rank."""
    print("| study | intervals | rank ranges | width |\n|---|---|---|---|")
    for name, case in CASES.items():
        draw, count = np.random.default_rng(1), case.systems
        sd = draw.permutation(np.linspace(0.3, 1.5, count)) if case.uneven else case.output_sd
        world = World(np.linspace(-1, 1, count), sd, case.taste_sd, margin=case.margin)
        truth = world.true_scores()
        rank = 1 + np.argsort(np.argsort(-truth))
        texts = {str(system): str(system) for system in range(count)}
        matches = design_matches(dict.fromkeys(range(case.prompts), texts), case.pairs)
        design = np.repeat(np.array(matches).astype(int), case.overlap, axis=0).T
        held, ranked, width = [], [], []
        for _ in range(runs * max(10 // count, 1)):
            found = pd.DataFrame(
                leaderboard(world.answers(*design, case.annotators, draw))["systems"]
            )
            found = found.set_index(found.system.astype(int)).sort_index()
            held.append((found.low <= truth) & (truth <= found.high))
            ranked.append((found.rank_low <= rank) & (rank <= found.rank_high))
            width.append(found.high - found.low)
        shares = np.mean(held), np.mean(ranked)
        cells = [name, *(f"{share:.1%}" for share in shares), f"{np.mean(width):.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def halves(table: pd.DataFrame, splits: int = 40) -> None:
    """Prints how often two halves of the prompts give a system scores that their errors explain."""
    draw, prompts, agreeing, overlapping = np.random.default_rng(1), table.prompt.unique(), [], []
    for _ in range(splits):
        first = table.prompt.isin(draw.permutation(prompts)[: len(prompts) // 2])
        a, b = (
            pd.DataFrame(leaderboard(table[half])["systems"]).set_index("system")
            for half in (first, ~first)
        )
        a, b = a.align(b, join="inner")
        gap, reaches = a.score - b.score, (a.high - a.score, b.high - b.score)
        gap = (gap - gap.mean()).abs()
        agreeing.append((gap <= np.hypot(*reaches)).mean())
        overlapping.append((gap <= np.add(*reaches)).mean())
    low, mean, high = min(agreeing), np.mean(agreeing), max(agreeing)
    print(f"Difference within its interval: {mean:.1%} ({low:.0%}-{high:.0%} in {splits} splits)")
    print(f"Intervals overlap: {np.mean(overlapping):.1%}")


def speed(real: pd.DataFrame, peer: str, resamples: int) -> None:
    """Prints CPU seconds. On the large table, Evalica's are scaled up from `resamples`."""
    draw, count = np.random.default_rng(1), 1_000_000
    left = draw.integers(100, size=count)
    right = (left + draw.integers(1, 100, count)) % 100
    world = World(draw.normal(0, 0.7, 100))
    large = world.answers(draw.integers(5000, size=count), left, right, 2000, draw)
    for name, table, done in (("LLMFAO", real, 1000), ("1,000,000 answers", large, resamples)):
        start = time.process_time()
        leaderboard(table)
        ours = time.process_time() - start
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder) / "answers.csv")
            command = [peer, "-c", EVALICA, str(path), str(done)]
            theirs = float(subprocess.check_output(command)) * 1000 / done
        print(f"{name}: {ours:.2f} s; Evalica {theirs:.1f} s, {theirs / ours:.0f} times as long")


def main() -> None:
    """Runs the part that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["coverage", "halves", "speed"])
    parser.add_argument("answers", nargs="?")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--peer")
    parser.add_argument("--resamples", type=int, default=1000)
    options = parser.parse_args()
    if options.part == "coverage":
        return coverage(options.runs)
    table = pd.read_csv(options.answers).rename(columns={"worker": "annotator"})
    if options.part == "halves":
        return halves(table)
    return speed(table, options.peer, options.resamples)


if __name__ == "__main__":
    main()
