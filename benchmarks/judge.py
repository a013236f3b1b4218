"""How often the intervals for a model's agreement with people hold the true value.

python -m benchmarks.judge [--runs N]
"""

import argparse

import numpy as np

from harness.judged_studies import judged_study, true_agreement
from phraselab.stats.judge_agreement import agreement

SHAPES = {  # prompts, items for each, annotators, answers to an item
    "13 prompts, 124 annotators": (13, 40, 124, 4),
    "200 items, 10 annotators": (200, 1, 10, 3),
    "30 items, 30 annotators": (30, 1, 30, 5),
}


def main() -> None:
    """Print each figure's coverage in studies of each shape."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs, truth, chance = parser.parse_args().runs, true_agreement(), np.random.default_rng(1)
    for name, shape in SHAPES.items():
        found = [agreement(*judged_study(chance, *shape)) for _ in range(runs)]
        for figure, value in truth.items():
            held = [(row := each[figure]) and row["low"] <= value <= row["high"] for each in found]
            print(f"{name}: {figure} {sum(map(bool, held)) / runs:.1%}")


if __name__ == "__main__":
    main()
