"""How far people agree with each other."""

from typing import Any

import numpy as np

from phraselab.stats.rankings import Rankings
from phraselab.stats.variance import Variance


def pairwise_agreement(votes: np.ndarray, places: int) -> np.ndarray:
    """Per source, the share of their picks that two of its answers have in common, on average.

    `votes` is [source, option], and each answer gave `places` of them. NaN with a single answer.
    """
    answers = votes.sum(axis=1) / places
    pairs = np.where(answers > 1, answers * (answers - 1), np.nan)
    return (votes * (votes - 1)).sum(axis=1) / (places * pairs)


def kappa(rankings: Rankings, picks: list[np.ndarray]) -> dict[str, Any] | None:
    """Kappa of a random pair of answers to a random source: (observed - chance) / (1 - chance).

    `picks` has the option that each answer gave each place. Options differ from source to source,
    so chance is that of guessing, as in Randolph's kappa; unlike his, sets and their numbers of
    answers may differ in size. The interval allows for sources and annotators. None until a source
    with a real choice has two answers.
    """
    places, votes = len(picks), np.sum([rankings.tally(pick) for pick in picks], axis=0)
    observed, chance = pairwise_agreement(votes, places), places / rankings.size
    usable = ~np.isnan(observed) & (chance < 1)
    if not usable.any():
        return None
    room = (1 - chance[usable]).sum()
    value, sources = float((observed - chance)[usable].sum() / room), int(usable.sum())
    low = high = None
    if sources > 2:
        expected, source = chance + value * (1 - chance), rankings.source
        answers = np.bincount(source)[source]
        # Each answer's agreement with the others to its source; a pair counts for both its answers.
        own = sum(votes[source, pick] - 1 for pick in picks) / (places * np.maximum(answers - 1, 1))
        by_source = sources * (observed - expected)[usable].var(ddof=1)
        people = rankings.across_sources(2 * usable[source] * (own - expected[source]) / answers)
        df = min(sources - 1, people.df) if rankings.annotator.any() else sources - 1
        margin = Variance(by_source + people.value, df).reach / room
        low, high = float(max(value - margin, -1)), float(min(value + margin, 1))
    return {
        "kappa": value,
        "low": low,
        "high": high,
        "observed": float(observed[usable].mean()),
        "chance": float(chance[usable].mean()),
        "sources": sources,
    }
