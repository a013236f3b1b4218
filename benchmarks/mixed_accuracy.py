"""The default solver against the exact one: log-likelihoods, likelihood ratios, standard errors.

python -m benchmarks.mixed_accuracy --data DIR [--large | --null]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.mixed_designs import DESIGNS, Case, reference
from phraselab.stats.forced_choice import analyse
from phraselab.stats.mixed import fit
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study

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


def null_rejections(studies: int = 100) -> None:
    """Studies of 200 phrases, each with ten measures that are pure noise."""
    print("| phrases' own SD | showings a side | Table 2 rejects | Table D1 rejects |")
    print("|---|---|---|---|")
    for phrase_sd, showings in ((0, 5), (0.65, 5), (0.65, 20)):
        rejected: dict[str, list[bool]] = {"comparisons": [], "score_comparisons": []}
        for seed in range(studies):
            random = np.random.default_rng(seed)
            phrases = simulate_study(1000, effects=dict.fromkeys("abcdefghij", 0), seed=seed)[1]
            merit = simulate_merit(phrases, {}, seed=seed) + random.normal(0, phrase_sd, 200)
            rounds = np.array([random.permutation(phrases.index) for _ in range(showings)])
            pairs = pd.DataFrame({"left": rounds.ravel(), "right": np.roll(rounds, 1, 1).ravel()})
            result = analyse(simulate_choices(pairs, merit, annotators=12, seed=seed), phrases)
            for table, tests in rejected.items():
                tests += [row["p"] < 0.05 for row in result[table]]
        shares = " | ".join(f"{np.mean(tests):.1%}" for tests in rejected.values())
        print(f"| {phrase_sd} | {showings} | {shares} |", flush=True)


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
