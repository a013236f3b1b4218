"""Split-half reliability: how well counted scores from two halves of the answers agree."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from phraselab.stats.best_worst.picks import EMPTY, Picks
from phraselab.stats.correlation import correlation, fisher_interval

MOST_SPLITS, FEWEST_SPLITS = 100, 10
ANSWERS_TO_SPLIT = 2_000_000  # in all, since splits of a large study hardly differ
FEWEST_TEXTS = 4
HOW = {
    "answers": "each tuple's answers were dealt at random into two halves",
    "tuples": "the tuples were dealt at random into two halves, each with all its answers",
    "annotators": "the annotators were dealt at random into two halves, each with all their "
    "answers",
}


def split_half(picks: Picks, split: str = "answers", seed: int = 0) -> dict[str, Any] | None:
    """Pearson's correlation between the halves (`value`) and Spearman's, as means over random
    splits of one of the kinds in `HOW`. `whole` is the Spearman-Brown step up to all the answers.

    The 95% interval is for other texts like these. None if too few texts are in both halves.
    """
    random, answers = np.random.default_rng(seed), len(picks.asked)
    units = {"answers": np.arange(answers), "tuples": picks.asked, "annotators": picks.annotator}
    strata = picks.asked if split == "answers" else np.zeros(units[split].max() + 1, int)
    if np.bincount(strata).max() < 2:
        return None
    answer, place = np.nonzero(picks.shown != EMPTY)
    cells = (picks.shown[answer, place], units[split][answer])
    shown = sparse.csr_array((np.ones(len(answer)), cells))
    marks = sparse.csr_array((picks.marks[answer, place].astype(float), cells))
    all_shown, all_marks = shown.sum(axis=1), marks.sum(axis=1)
    found = []
    for _ in range(int(np.clip(ANSWERS_TO_SPLIT // answers, FEWEST_SPLITS, MOST_SPLITS))):
        half = _half(strata, random)
        times, net = shown @ half, marks @ half
        both = (times > 0) & (times < all_shown)
        if both.sum() >= FEWEST_TEXTS:
            scores = net[both] / times[both], (all_marks - net)[both] / (all_shown - times)[both]
            found.append((correlation(*scores), correlation(*rankdata(scores, axis=1)), both.sum()))
    if not found:
        return None
    value, spearman, texts = map(float, np.mean(found, axis=0))
    low, high = fisher_interval(value, texts)
    return {
        "value": value,
        "low": low,
        "high": high,
        "spearman": spearman,
        "whole": 2 * value / (1 + value) if value > 0 else 0.0,
        "split": split,
        "how": HOW[split],
        "splits": len(found),
        "texts": round(texts),
    }


def _half(strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """1 for a random half of each stratum's units. A coin decides on an odd one."""
    order = np.argsort(strata + random.random(len(strata)))
    coins = random.integers(0, 2, strata.max() + 1)
    half = np.empty(len(strata))
    half[order] = (np.arange(len(strata)) + coins[strata[order]]) % 2
    return half
