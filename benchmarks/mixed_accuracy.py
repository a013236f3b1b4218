"""The default solver against the exact one: log-likelihoods, likelihood ratios, standard errors.

python -m benchmarks.mixed_accuracy --data DIR [--large]
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.mixed_designs import DESIGNS, Case, reference
from phraselab.stats.mixed import fit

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--large", action="store_true", help="also the designs of 115,000 rows")
    options = parser.parse_args()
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
