"""How well a semantic space agrees with published human judgments."""

from pathlib import Path
from typing import Any

import numpy as np

from phraselab.corpus.store import TokenStore
from phraselab.semantics.evaluation import evaluate, spearman
from phraselab.semantics.evaluation_sets import COLUMN_NAMES, read_set
from phraselab.semantics.measures import MEASURES
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.space import Space
from phraselab.tables import read_table

ML = "mitchell-lapata-2010.csv"
SETS = {
    "rg-65.tsv": "RG-65",
    "men.tsv": "MEN",
    "almuhareb-poesio-402.tsv": "Almuhareb-Poesio (purity)",
    ML: "Mitchell-Lapata",
}


def expected_accuracy(values: np.ndarray, scores: np.ndarray) -> float:
    """How often the phrase with the higher value would be chosen in a random pairing.

    Single answers are not published. A score is a phrase's chance against a random opponent, so
    the winner's mean percentile follows from the scores alone; this is exact if a pair's chance
    is 1/2 plus the difference of its scores.
    """
    ordered = np.sort(values)
    percentile = sum(np.searchsorted(ordered, values, side) for side in ("left", "right")) / 2
    return 0.5 + 4 * float(np.cov(percentile / len(values), scores)[0, 1])


def measure_all(space: Space, store: TokenStore, human: Path) -> dict[str, Any]:
    """The space's result on each of SETS, and each measure's on the `choices`."""
    found: dict[str, Any] = {
        name: evaluate(space, store, read_set(read_table(human / name, expect=COLUMN_NAMES)))
        for name in SETS
    }
    choices = read_table(human / "an-choices.csv")
    table, scores = score_phrases(space, store, choices.text(0)), np.array(choices.numbers("score"))
    found["choices"] = {}
    for name in MEASURES:
        values = table[name].to_numpy() * (-1 if name.startswith("density") else 1)
        known = ~np.isnan(values)
        found["choices"][name] = {
            "covered": known.mean(),
            "spearman": spearman(values, scores),
            "accuracy": expected_accuracy(values[known], scores[known]),
        }
    return found
