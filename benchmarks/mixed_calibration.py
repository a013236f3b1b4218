"""How often the tests of a slope that varies by group reject a true null at 5%, in simulation.

python -m benchmarks.mixed_calibration [--runs N]
"""

import argparse

import numpy as np
import pandas as pd

from phraselab.stats.mixed import fit, term_tests

ROWS_PER_GROUP = 24
MODELS = {
    "gaussian, REML": ("v", "gaussian", True),
    "gaussian": ("v", "gaussian", False),
    "binomial": ("y", "binomial", False),
    "ordinal": ("rating", "ordinal", False),
}


def simulated(groups: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng([groups, seed])
    g = np.arange(groups).repeat(ROWS_PER_GROUP)
    x = np.arange(len(g)) % 2 - 0.5
    eta = random.normal(0, 0.8, groups)[g] + random.normal(0, 0.8, groups)[g] * x
    latent = eta + random.logistic(size=len(g))
    outcomes = {"y": latent > 0, "rating": np.digitize(latent, [-2, -0.7, 0.7, 2])}
    return pd.DataFrame({"g": g, "x": x, "v": eta + random.normal(size=len(g)), **outcomes})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs = parser.parse_args().runs
    print("| family | groups | coefficient's p | term's p |\n|---|---|---|---|")
    for name, (outcome, family, reml) in MODELS.items():
        for groups in (8, 30):
            tables = (simulated(groups, seed) for seed in range(runs))
            fits = [fit(f"{outcome} ~ x + (x|g)", table, family, reml) for table in tables]
            p = [(one.fixed["x"].p, term_tests(one)[0]["p"]) for one in fits if one.converged]
            wald, term = (np.array(p, float) < 0.05).mean(axis=0)
            print(f"| {name} | {groups} | {wald:.1%} | {term:.1%} |", flush=True)


if __name__ == "__main__":
    main()
