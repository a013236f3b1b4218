"""The default solver against the exact one: log-likelihoods, likelihood ratios, standard errors.

python -m benchmarks.mixed_accuracy --data DIR [--large | --null]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.mixed_designs import DESIGNS, Case, reference
from phraselab.progress import silent
from phraselab.stats.choice.layouts import ByPhrase
from phraselab.stats.choice.nested import NestedModels
from phraselab.stats.choice.study import Study
from phraselab.stats.mixed import fit
from phraselab.stats.simulate import (
    BASELINE_EFFECTS,
    simulate_choices,
    simulate_merit,
    simulate_study,
)

PHRASE_SD = 0.65  # in log-odds, beyond what the words explain
LARGEST_EXACT = 10_000  # rows; beyond that, the simulated designs take minutes each


def compare(name: str, case: Case) -> None:
    larger = " + ".join([case.formula, *case.added])
    default, exact = (
        [fit(formula, case.data, case.family, exact=forced) for formula in (case.formula, larger)]
        for forced in (None, True)
    )
    ratio, exact_ratio = (2 * (pair[1].loglik - pair[0].loglik) for pair in (default, exact))
    ours, theirs = default[0], exact[0]
    se = max(abs(ours.fixed[term].se / theirs.fixed[term].se - 1) for term in theirs.fixed)
    sd = max(abs(ours.sd[term] - theirs.sd[term]) for term in theirs.sd)
    print(
        f"| {name} | {ours.solver} | {ours.loglik - theirs.loglik:+.3f} ± {ours.loglik_se:.3f} "
        f"| {ratio - exact_ratio:+.3f} of {exact_ratio:.1f} | {se:.1%} | {sd:.3f} |",
        flush=True,
    )


def null_rejections() -> None:
    """Table D1's tests of five measures of pure noise, in each of 100 simulated studies."""
    print("| phrases | showings a side | significant at 0.05 |\n|---|---|---|")
    for count, showings in ((60, 5), (200, 5), (200, 20)):
        p_values = []
        for seed in range(100):
            random = np.random.default_rng(seed + 999)
            phrases = simulate_study(count * 5, seed=seed)[1]
            merit = simulate_merit(phrases, BASELINE_EFFECTS, seed=seed)
            merit += random.normal(0, PHRASE_SD, count)
            rounds = np.array([phrases.index[random.permutation(count)] for _ in range(showings)])
            pairs = pd.DataFrame({"left": rounds.ravel(), "right": np.roll(rounds, 1, 1).ravel()})
            judgments = simulate_choices(pairs, merit, annotators=12, seed=seed)
            phrases[list("abcde")] = random.normal(size=(5, count)).T
            table = NestedModels(Study(judgments, phrases), ByPhrase, {}, silent).comparisons
            p_values += [row["p"] for row in table]
        print(f"| {count} | {showings} | {np.mean(np.array(p_values) < 0.05):.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--large", action="store_true", help="also the designs of 115,000 rows")
    parser.add_argument("--null", action="store_true", help="rates of false findings instead")
    options = parser.parse_args()
    if options.null:
        null_rejections()
        return
    print("| data | default | log-likelihood | likelihood ratio | worst s.e. | worst s.d. |")
    print("|---|---|---|---|---|---|")
    for size in ("2k", "10k"):
        table = pd.read_csv(options.data / "mixed" / f"choices-{size}.csv.xz")
        compare(f"choices-{size}", reference(table))
    for name, make in DESIGNS.items():
        if len((case := make()).data) <= LARGEST_EXACT or options.large:
            compare(name, case)


if __name__ == "__main__":
    main()
