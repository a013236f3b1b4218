"""How far a model agrees with people, beside how far they agree with each other.

Every answer by a person counts once. Intervals allow for other questions and other annotators.
"""

from typing import Any

import numpy as np
import pandas as pd

from phraselab.stats.variance import Variance

FEWEST_CLUSTERS = 3

Figure = dict[str, Any] | None  # estimate, low, high and answers; None without any answer


def agreement(people: pd.DataFrame, model: pd.DataFrame, reach: int = 0) -> dict[str, Figure]:
    """The chance that two answers to an item have a `value` at most `reach` apart.

    Both tables have whole numbers in `item` and `value`. `people` also has `annotator`, and a
    `cluster` of items that belong together. Only the items that the model answered are used.
    The `difference`, model less people, is over those that two people answered.
    """
    people = people[people["item"].isin(model["item"])]
    alike, answers = _alike(people, model, reach)
    with_model = alike / answers
    alike, answers = _alike(people, people, reach)
    shared = answers > 1
    with_others, paired = (alike[shared] - 1) / (answers[shared] - 1), people[shared]
    # An annotator is on both sides of people's agreement, and so moves it twice as far.
    gap, moves = with_model[shared] - with_others, with_model[shared] - 2 * with_others
    return {
        "model": share(with_model, people),
        "people": share(with_others, paired, 2 * with_others),
        "difference": mean(gap, paired, moves),
    }


def _alike(answers: pd.DataFrame, others: pd.DataFrame, reach: int) -> tuple[Any, Any]:
    """For each answer, how many `others` to its item agree with it, out of how many."""
    values = np.r_[answers["value"], others["value"], 0]
    room = np.ptp(values) + reach + 1
    keys, own = (
        t["item"].to_numpy(np.int64) * room + t["value"].to_numpy() for t in (others, answers)
    )
    keys, items = np.sort(keys), np.sort(others["item"].to_numpy())
    return (
        np.searchsorted(keys, own + reach, "right") - np.searchsorted(keys, own - reach),
        np.searchsorted(items, answers["item"], "right") - np.searchsorted(items, answers["item"]),
    )


def mean(values: Any, rows: pd.DataFrame, by_annotator: Any = None) -> Figure:
    """The mean of the rows' values, with its t interval."""
    if not len(values):
        return None
    estimate, variance = float(np.mean(values)), _variance(values, rows, by_annotator)
    figure = {"estimate": estimate, "low": None, "high": None, "answers": len(values)}
    if variance and variance.value:
        figure |= {"low": estimate - variance.reach, "high": estimate + variance.reach}
    return figure


def share(values: Any, rows: pd.DataFrame, by_annotator: Any = None) -> Figure:
    """As `mean`, with Wilson's interval at the effective sample size, which stays within 0 to 1."""
    if not len(values):
        return None
    p, variance = float(np.mean(values)), _variance(values, rows, by_annotator)
    figure = {"estimate": p, "low": None, "high": None, "answers": len(values)}
    if variance:
        size = p * (1 - p) / variance.value if variance.value > 1e-15 else variance.df + 1
        pull = Variance(1, variance.df).reach ** 2 / size
        centre, reach = p + pull / 2, (pull * p * (1 - p) + pull**2 / 4) ** 0.5
        ends = np.clip(np.array([centre - reach, centre + reach]) / (1 + pull), 0, 1)
        figure |= {"low": float(ends[0]), "high": float(ends[1])}
    return figure


def _variance(values: Any, rows: pd.DataFrame, by_annotator: Any) -> Variance | None:
    """Between clusters, plus what one annotator's answers in different clusters have in common."""
    values, cluster = np.asarray(values, float), pd.factorize(rows["cluster"])[0]
    if (clusters := cluster.max() + 1) < FEWEST_CLUSTERS:
        return None
    # By the jackknife, which holds with few clusters of unequal size.
    left_out = np.bincount(cluster, values - values.mean()) / (len(values) - np.bincount(cluster))
    variance = Variance(float(left_out @ left_out) * (clusters - 1) / clusters, clusters - 1)
    if "annotator" not in rows or rows["annotator"].nunique() < 2:
        return variance
    moves = values if by_annotator is None else by_annotator
    person = pd.factorize(rows["annotator"])[0]
    sizes, cells = np.bincount(person), pd.factorize(person * clusters + cluster)[0]
    # The share of the figure that is left without each annotator: a pair goes with either of them.
    rest = np.maximum(1 - (1 if by_annotator is None else 2) * sizes / len(moves), 0.25)
    parts = (moves - moves.mean()) / len(moves) / rest[person]
    whole, within = (np.bincount(codes, parts) for codes in (person, cells))
    common = max(float(whole @ whole - within @ within * (1 - 1 / len(sizes))), 0)
    common *= 1 - 1 / len(sizes)
    # A few busy annotators give less to go on than their number suggests.
    effective = (sizes**2.0).sum() ** 2 / (sizes**4.0).sum()
    return variance + Variance(common, max(effective - 1, 1))
