"""Mixed models beside GPBoost, fit call against fit call.

python -m benchmarks.mixed --data DIR [--designs | --scale | --first-use]

GPBoost must be importable: `pip install --target FOLDER gpboost`, and name FOLDER in PYTHONPATH.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from loky import ProcessPoolExecutor

from benchmarks.mixed_designs import DESIGNS, Case, by_side, reference, study
from phraselab.stats.forced_choice import analyse
from phraselab.stats.mixed import fit

FULL = 115_000
STUDY_SIZES = (500, 2000, 10_000, FULL)


def timed(
    call: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = call()
        seconds.append(clock() - start)
    return float(np.median(seconds)), result


def gpboost_fit(case: Case) -> tuple[float, float]:
    """It gets scaled predictors and ready matrices, and computes no standard errors."""
    import gpboost

    x = case.data[case.predictors]
    x = np.c_[np.ones(len(x)), (x - x.mean()) / x.std()]
    groups, y = (
        case.data[case.groups].astype(str).to_numpy(),
        case.data[case.outcome].to_numpy(float),
    )

    def call() -> float:
        model = gpboost.GPModel(
            group_data=groups,
            likelihood="bernoulli_logit" if case.family == "binomial" else "gaussian",
            matrix_inversion_method="iterative",
            num_parallel_threads=os.cpu_count(),
        )
        model.fit(y=y, X=x)
        return -model.get_current_neg_log_likelihood()

    return timed(call, 3 if len(y) <= 10_000 else 1)


def beside_gpboost(cases: dict[str, Case]) -> float:
    """Prints the table, and returns GPBoost's time for the last case."""
    print("| one cold fit | Phraselab | GPBoost | ratio | log-likelihood | GPBoost's |")
    print("|---|---|---|---|---|---|")
    for name, case in cases.items():
        ours, model = timed(partial(fit, case.formula, case.data, case.family), 3)
        theirs, loglik = gpboost_fit(case)
        print(
            f"| {name} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.0f}x "
            f"| {model.loglik:.2f} ± {model.loglik_se:.2f} | {loglik:.2f} |",
            flush=True,
        )
    return theirs


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def whole_analysis(answers: int) -> tuple[float, float, float]:
    analyse(*study(5000))  # loads the compiled kernels
    judgments, phrases = study(answers + answers // 100)
    cold, result = timed(lambda: analyse(judgments[:answers], phrases))
    warm, _ = timed(lambda: analyse(judgments, phrases, result["warm"]))
    return cold, warm, peak_megabytes()


def one_fit(answers: int, sizes: dict[str, int]) -> tuple[float, float]:
    small, case = by_side(*study(5000)), by_side(*study(answers, **sizes))
    fit(small.formula, small.data)
    seconds, converged = timed(
        lambda: fit(case.formula, case.data).converged,
        3 if answers == FULL else 1,
        time.process_time,
    )
    assert converged
    return seconds, peak_megabytes()


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def scale() -> None:
    print("| one cold fit | CPU time | ratio | peak memory |\n|---|---|---|---|")
    base = None
    for name, answers, sizes in (
        ("115,000 answers", FULL, {}),
        ("1,150,000 answers, the same words", 10 * FULL, {}),
        ("1,150,000, ten times the words", 10 * FULL, {"adjectives": 7000, "nouns": 40_000}),
    ):
        seconds, memory = in_new_process(one_fit, answers, sizes)
        base = base or seconds
        print(
            f"| {name} | {seconds:.2f} s | {seconds / base:.1f}x | {memory:,.0f} MB |", flush=True
        )


def first_use(data: Path) -> None:
    """The whole `fit` command: start-up, reading and fitting, before and after numba compiles."""
    print("| `fit` command | first run after installation | later runs |\n|---|---|---|")
    for size in ("2k", "10k", "115k"):
        path = data / "mixed" / f"choices-{size}.csv.xz"
        case = reference(pd.read_csv(path))
        command = [sys.executable, "-m", "server", "fit", path, "--formula", case.formula]
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
            first, later = timed(run)[0], timed(run, 3)[0]
        print(f"| {len(case.data):,} answers | {first:.1f} s | {later:.1f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--designs", action="store_true", help="other simulated designs instead")
    parser.add_argument("--scale", action="store_true", help="1,150,000 answers instead")
    parser.add_argument("--first-use", action="store_true", help="the command's time instead")
    options = parser.parse_args()
    if options.first_use:
        return first_use(options.data)
    if options.scale:
        return scale()
    if options.designs:
        beside_gpboost({name: make() for name, make in DESIGNS.items()})
        return None
    # First, because a child starts with its parent's peak memory.
    sizes = {answers: in_new_process(whole_analysis, answers) for answers in STUDY_SIZES}
    folder = options.data / "mixed"
    tables = [pd.read_csv(folder / f"choices-{size}.csv.xz") for size in ("2k", "10k", "115k")]
    peer = beside_gpboost({f"{len(table):,} answers": reference(table) for table in tables})
    print("\n| whole analysis, 31 models | cold | after 1% more answers | peak memory |")
    print("|---|---|---|---|")
    for answers, (cold, warm, memory) in sizes.items():
        print(f"| {answers:,} answers | {cold:.1f} s | {warm:.1f} s | {memory:,.0f} MB |")
    print(f"| as a share of GPBoost's one model | {cold / peer:.0%} | {warm / peer:.0%} | |")
    return None


if __name__ == "__main__":
    main()
