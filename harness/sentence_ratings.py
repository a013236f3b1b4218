"""Sentence measures scored against Mitchell and Lapata's ratings of phrase pairs."""

from pathlib import Path

import pandas as pd

from phraselab.semantics.sentences.measure import Measure
from phraselab.tables import read_table

PAIR = ["type", "left", "right"]
TYPES = ["adjectivenouns", "compoundnouns", "verbobjects"]


def read_ratings(data: Path) -> pd.DataFrame:
    """With `item`, the pair's number, and `tuning`, true for a random half of each type's pairs."""
    ratings = read_table(data / "human/mitchell-lapata-2010.csv").frame()
    pairs = ratings[PAIR].drop_duplicates().sort_values(PAIR).reset_index(drop=True)
    pairs["tuning"] = pairs.sample(frac=1, random_state=0).groupby("type").cumcount() % 2 == 0
    return ratings.merge(pairs.reset_index(names="item"))


def scored(measure: Measure, ratings: pd.DataFrame) -> pd.DataFrame:
    """The ratings, with the measure's `score` for each pair."""
    return ratings.assign(score=measure.pairs(ratings["left"].tolist(), ratings["right"].tolist()))


def by_type(ratings: pd.DataFrame) -> list[float]:
    """Spearman's rho over all single ratings. Every pair must have a score."""
    assert ratings["score"].notna().all()
    groups = dict(list(ratings.groupby("type")))
    return [groups[t]["rating"].corr(groups[t]["score"], method="spearman") for t in TYPES]
