"""Best-worst scaling: the design's speed and balance, the intervals' coverage, and Ruddit.

    python -m benchmarks.best_worst design [--peer FOLDER]
    python -m benchmarks.best_worst coverage [--texts N]
    python -m benchmarks.best_worst server
    python -m benchmarks.best_worst errors [--runs N]
    python -m benchmarks.best_worst ruddit ANSWERS.csv SCORES.csv [--peer FOLDER]

FOLDER holds the packages bwsample and choix, as `pip install --target` leaves them.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harness.installation import Installation
from harness.simulated_scaling import long_run_scores
from phraselab.design.tuples import balance, balanced_tuples
from phraselab.stats.best_worst.picks import Picks, counted_scores
from phraselab.stats.best_worst.pooled import pooled_scores
from phraselab.stats.best_worst.reliability import split_half
from phraselab.stats.best_worst.simulation import Judges
from phraselab.stats.best_worst.study import position_scores, scores_by_column

PLACEHOLDER = "gold_comment"  # in Ruddit, it stands for any comment that served as gold
ANSWERING = """
import time
from django.test import Client
client, spent = Client(HTTP_HOST="127.0.0.1"), {"best-worst": 0, "forced-choice": 0}
def post(path, body, token=""):
    headers = {"Authorization": f"Bearer {token}"}
    return client.post(f"/api/v1/{path}/", body, "application/json", headers=headers).json()
for task, choice in [("best-worst", [0, 1]), ("forced-choice", [0])] * 10:
    reply = post(f"studies/{task}/join", {"consent": True})
    token, start = reply["token"], time.process_time()
    for _ in range(200):
        reply = post("answers", {"trial": reply["trial"]["id"], "choice": choice}, token)
    spent[task] += time.process_time() - start
print({task: f"{seconds / 2:.2f} ms an answer" for task, seconds in spent.items()})
"""


class Scenario(NamedTuple):
    """A simulated study."""

    texts: int
    overlap: int = 3
    size: int = 4
    appearances: int = 8
    judges: Judges = Judges()
    skewed: bool = False


SCENARIOS = {
    "10 texts": Scenario(10),
    "10 texts, 30 answers a tuple": Scenario(10, overlap=30),
    "30 texts": Scenario(30),
    "200 texts": Scenario(200),
    "2,000 texts": Scenario(2_000),
    "an answer a tuple": Scenario(200, overlap=1),
    "2 answers a text": Scenario(200, overlap=1, appearances=2),
    "20 answers a tuple": Scenario(200, overlap=20),
    "tuples of 3": Scenario(200, size=3, appearances=6),
    "tuples of 7": Scenario(200, size=7, appearances=14),
    "people agree closely": Scenario(200, judges=Judges(noise=0.4)),
    "people hardly agree": Scenario(200, judges=Judges(noise=3)),
    "skewed values": Scenario(200, skewed=True),
    "a fifth of people guess": Scenario(200, judges=Judges(careless=0.2)),
    "company sways people": Scenario(200, overlap=6, judges=Judges(context=0.7)),
    "40 people with tastes": Scenario(200, judges=Judges(taste=0.7)),
    "4 people with tastes": Scenario(200, judges=Judges(people=4, taste=0.7)),
}


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """What a call returns, and the CPU seconds that it took."""
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def design(peer: bool) -> None:
    """Times designs, and says how even they are."""
    small = [(count, 4, 8) for count in (13, 20, 25, 30, 50)] + [(30, 4, 6), (100, 7, 14)]
    for case in [*small, (5_000, 4, 8), (50_000, 4, 8), (50_000, 4, 6), (50_000, 7, 14)]:
        tuples, seconds = timed(balanced_tuples, *case)
        print("{:,} texts in {}s, {} times:".format(*case), f"{seconds:.2f} s", balance(tuples))
    if peer:
        import bwsample

        tuples, seconds = timed(bwsample.sample, list(range(5_000)), 4, "twice")
        print(f"bwsample, 5,000 texts in 4s: {seconds:.2f} s", balance(tuples))


def server() -> None:
    """Times `study create` on 50,000 texts, and storing an answer beside forced choice."""
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder) / "home") as site:
        path = Path(folder) / "texts.csv"
        path.write_text("\n".join(["text", *(f"text {n}" for n in range(50_000))]))
        site.run("study", "list")
        for task in ("best-worst", "forced-choice"):
            before = sum(os.times()[2:4])
            site.run("study", "create", task, "--task", task, "--items", path, "--open")
            print(f"study create, {task}: {sum(os.times()[2:4]) - before:.1f} s")
        print(site.python(ANSWERING))


def coverage(texts: int) -> None:
    """The share of long-run scores inside their 95% intervals, over about `texts` texts a case."""
    random = np.random.default_rng(1)
    for name, case in SCENARIOS.items():
        tuples, found = balanced_tuples(case.texts, case.size, case.appearances), []
        for _ in range(min(max(2, texts // case.texts), texts // 40)):
            values = (random.exponential if case.skewed else random.normal)(size=case.texts)
            picks = case.judges.answer(values, tuples, case.overlap, random)
            true = long_run_scores(case.judges, values, case.size)[picks.texts]
            found.append(pooled_scores(picks).join(counted_scores(picks)).assign(true=true))
        table = pd.concat(found)
        covered = table["true"].between(table["low"], table["high"]).mean()
        errors = table[["score", "pooled"]].sub(table["true"], axis=0).pow(2).mean() ** 0.5
        print(f"{name}: {covered:.1%} covered; error {errors.round(3).to_dict()}")


def errors(runs: int) -> None:
    """How often the other tests and intervals of the results err, when nothing is there to find."""
    random, judges = np.random.default_rng(1), Judges(taste=0.5)
    for texts in (30, 200):
        tuples, found, reliabilities = balanced_tuples(texts), [], []
        for _ in range(runs):
            picks = judges.answer(random.normal(size=texts), tuples, 3, random)
            scores = counted_scores(picks)["score"]
            kinds = scores_by_column("", pd.Series(picks.texts % 3, picks.texts), scores)
            numbers = scores_by_column("", pd.Series(picks.texts, picks.texts), scores)
            position = min(row["p"] for row in position_scores(picks))
            found.append((position < 0.05, kinds["p"] < 0.05, numbers["low"] * numbers["high"] > 0))
            reliabilities.append(split_half(picks))
        rates = pd.DataFrame(found, columns=["position", "categories", "correlation"]).mean()
        table = pd.DataFrame(reliabilities)
        usual = table["value"].mean()
        missed = ((table["low"] > usual) | (table["high"] < usual)).mean()
        print(f"{texts} texts: false alarms {rates.to_dict()}; reliability missed {missed:.3f}")


def as_picks(table: pd.DataFrame) -> Picks:
    """Ruddit's rows. Its placeholder can be both best and worst, in two different places."""
    options = table.filter(like="Item").drop(columns=["BestItem", "WorstItem"]).to_numpy()
    best = (options == table[["BestItem"]].to_numpy()).argmax(axis=1)
    last = (options[:, ::-1] == table[["WorstItem"]].to_numpy()).argmax(axis=1)
    return Picks.of(options.tolist(), best, options.shape[1] - 1 - last)


def ruddit(answers: Path, scores: Path, peer: bool) -> None:
    """Agreement with the published scores, and of each half's scores with the other half."""
    table, published = pd.read_csv(answers), pd.read_csv(scores, index_col=0).iloc[:, 0]
    picks, reading = timed(as_picks, table)
    gap = (counted_scores(picks)["score"] - published).abs().max()
    print(f"largest difference from the {len(published):,} published scores: {gap:.4f}")
    pooled, seconds = timed(pooled_scores, picks)
    print(f"pooled scores with intervals: {reading + seconds:.2f} s", pooled.attrs)
    for split in ("answers", "tuples"):
        print(*timed(split_half, picks, split))
    print("without the rows that hold the placeholder:")
    _halves(table[~(table == PLACEHOLDER).any(axis=1)])
    print("all rows:")
    _halves(table)
    if peer:
        _peers(picks)


def _halves(table: pd.DataFrame) -> None:
    picks, found = as_picks(table), []
    for seed in range(10):
        side = np.random.default_rng(seed).permutation(len(picks.tuples))[picks.asked] % 2
        halves = [as_picks(table[side == half]) for half in (0, 1)]
        one, other = (pooled_scores(half).join(counted_scores(half)) for half in halves)
        one, other = one.align(other.drop(PLACEHOLDER, errors="ignore"), "inner", axis=0)
        reach = np.hypot(one["high"] - one["low"], other["high"] - other["low"]) / 2
        agree = ((one["pooled"] - other["pooled"]).abs() <= reach).mean()
        for a, b in ((one, other), (other, one)):
            found.append((a["score"].corr(b["score"]), a["pooled"].corr(b["score"]), agree))
    names = ["counts with counts", "pooled with counts", "intervals agree"]
    print(pd.DataFrame(found, columns=names).agg(["mean", "min", "max"]).round(4))


def _peers(picks: Picks) -> None:
    import bwsample
    import choix

    rows = list(zip(picks.shown.tolist(), picks.marks.tolist(), strict=True))
    states = [([mark % 3 for mark in marks], list(map(str, shown))) for shown, marks in rows]
    counts, counting = timed(bwsample.count, states, use_logical=False)
    _, ranking = timed(bwsample.rank, counts[0], method="btl")
    print(f"bwsample's Bradley-Terry scores, without intervals: {counting + ranking:.1f} s")
    bests = [(s[m.index(1)], [t for t in s if t != s[m.index(1)]]) for s, m in rows]
    _, seconds = timed(choix.lsr_top1, len(picks.texts), bests, alpha=0.01)
    print(f"choix's one-pass scores from the bests alone, without intervals: {seconds:.1f} s")


def main() -> None:
    """Runs the part that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["design", "server", "coverage", "errors", "ruddit"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--texts", type=int, default=4_000)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--peer")
    given = parser.parse_args()
    if given.peer:
        sys.path.append(given.peer)
    if given.part == "design":
        design(bool(given.peer))
    elif given.part == "coverage":
        coverage(given.texts)
    elif given.part == "server":
        server()
    elif given.part == "errors":
        errors(given.runs)
    else:
        ruddit(*given.files, peer=bool(given.peer))


if __name__ == "__main__":
    main()
