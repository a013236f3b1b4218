"""How far people agree with each other."""

from typing import Any

import numpy as np
import pandas as pd

from phraselab.stats.rankings import critical_t


def pairwise_agreement(votes: np.ndarray, places: int) -> np.ndarray:
    """Per source, the share of their picks that two of its answers have in common, on average.

    `votes` is [source, option], and each answer gave `places` of them. NaN with a single answer.
    """
    answers = votes.sum(axis=1) / places
    pairs = np.where(answers > 1, answers * (answers - 1), np.nan)
    return (votes * (votes - 1)).sum(axis=1) / (places * pairs)


def kappa(votes: np.ndarray, size: np.ndarray, places: int) -> dict[str, Any] | None:
    """Kappa of a random pair of answers to a random source: (observed - chance) / (1 - chance).

    Options differ from source to source, so chance is that of guessing, `places / size`. All
    pairs are used, which is what sampling pairs would give without its noise. The interval
    treats sources as the sample. None until a source with a real choice has two answers.
    """
    observed, chance = pairwise_agreement(votes, places), places / size
    usable = ~np.isnan(observed) & (chance < 1)
    if not usable.any():
        return None
    observed, chance = observed[usable], chance[usable]
    value = float((observed - chance).sum() / (1 - chance).sum())
    sources = len(observed)
    low = high = None
    if sources > 2:
        residual = (observed - chance - value * (1 - chance)) / (1 - chance).sum()
        margin = critical_t(sources - 1) * float(np.sqrt(sources * residual.var(ddof=1)))
        low, high = max(value - margin, -1.0), min(value + margin, 1.0)
    return {
        "kappa": value,
        "low": low,
        "high": high,
        "observed": float(observed.mean()),
        "chance": float(chance.mean()),
        "sources": sources,
    }


def leave_one_out(ratings: pd.DataFrame) -> dict[str, float]:
    """People's agreement on a table of `participant`, `item` and `rating`, as Spearman's rho.

    `with_mean` correlates each person with the mean of the others. `with_each` correlates each
    person with the others' single ratings, pooled, which is how a measure is scored over all
    ratings and so is the figure to set beside it. Both are averaged over people.
    """
    with_mean, with_each = [], []
    for participant, own in ratings.groupby("participant"):
        others = ratings[ratings["participant"] != participant]
        mine = own.groupby("item")["rating"].mean()
        with_mean.append(mine.corr(others.groupby("item")["rating"].mean(), method="spearman"))
        with_each.append(others["item"].map(mine).corr(others["rating"], method="spearman"))
    return {"with_mean": float(np.nanmean(with_mean)), "with_each": float(np.nanmean(with_each))}
