"""The analysis of a rank-two study: Washtell's Tables 2 to 4, kappas and a rank-ordered logit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats.agreement import kappa, pairwise_agreement
from phraselab.stats.rank_logit import compare_measures
from phraselab.stats.rankings import Clusters, Rankings
from phraselab.stats.variance import Variance

LEVELS = ("low", "middle", "high")  # thirds of the range of agreement on first place
FEWEST_FOR_UNANIMITY = 2
MOST_EXAMPLES = 50
MOST_POINTS = 1000


def analyse(answers: pd.DataFrame, sets: Mapping[Any, CandidateSet]) -> dict[str, Any]:
    """Every table of the study as plain JSON values.

    `answers` has a row per answer: `annotator`, `item` (a key of `sets`), `first` and `second`
    (option indexes) and, where known, `order` (option indexes as shown) and `response_ms`.
    A part that cannot be computed yet is empty or None, and `messages` says why.
    """
    if answers.empty:
        return {"judgments": 0, "models": [], "messages": ["There are no answers to analyse yet."]}
    rankings = Rankings.from_answers(answers, sets)
    firsts = rankings.tally(rankings.first)
    votes = firsts + rankings.tally(rankings.second)
    agreement = pairwise_agreement(firsts, places=1)
    logit = compare_measures(rankings)
    result = {
        "judgments": len(rankings),
        "sources": len(rankings.sets),
        "methods": rankings.methods,
        "votes": vote_shares(rankings, np.arange(len(rankings))),
        "kappa": {
            "first": kappa(rankings, [rankings.first]),
            "both": kappa(rankings, [rankings.first, rankings.second]),
        },
        "by_agreement": _by_agreement(rankings, agreement),
        "time": _time_against_agreement(rankings, agreement),
        "annotators": _answers_per_annotator(rankings),
        "unanimous": _unanimous(rankings, firsts, votes),
        "models": logit["models"],
        "effects": logit["effects"],
        "contrasts": logit["contrasts"],
    }
    return result | {"messages": _messages(rankings, result, logit["message"])}


def _messages(rankings: Rankings, result: dict[str, Any], about_model: str) -> list[str]:
    messages = []
    if not rankings.methods:
        messages.append("The items do not say which method chose each candidate.")
    elif result["votes"][0]["first"]["low"] is None:
        messages.append("Intervals need answers from two annotators and on two sources.")
    if result["kappa"]["first"] is None:
        messages.append("Agreement needs a source that has been answered twice.")
    if unordered := int((rankings.position[:, 0] < 0).sum()):
        messages.append(
            f"The order on screen is unknown for {unordered:,} of the answers, so the model "
            "cannot allow for position in those."
        )
    return [*messages, about_model] if about_model else messages


def vote_shares(rankings: Rankings, rows: np.ndarray) -> list[dict[str, Any]]:
    """Table 2 over these answers. A vote counts for every method that chose the candidate."""
    source = rankings.source[rows]
    clusters = Clusters(rankings.annotator[rows], source)
    chance = (rankings.chose.sum(axis=1) / rankings.size[:, None])[source]
    first = rankings.chose[source, rankings.first[rows]].astype(float)
    both = (first + rankings.chose[source, rankings.second[rows]]) / 2
    firsts = rankings.tally(rankings.first, rows)
    places = (firsts + rankings.tally(rankings.second, rows)) / 2
    of_first, of_both = (_across_sets(rankings, votes) for votes in (firsts, places))
    return [
        {
            "method": method,
            "first": _share(first[:, column], chance[:, column], 1, clusters, of_first[column]),
            "all": _share(both[:, column], chance[:, column], 2, clusters, of_both[column]),
        }
        for column, method in enumerate(rankings.methods)
    ]


def _across_sets(rankings: Rankings, votes: np.ndarray) -> np.ndarray:
    """What recurring candidates add to the variance of each method's share of these votes."""
    chose, answers = rankings.chose, votes.sum(axis=1)[:, None, None]
    picked, size = chose.sum(axis=1, keepdims=True), rankings.size[:, None, None]
    won, by_chance = np.einsum("so,som->m", votes, chose), np.sum(answers * picked / size, (0, 1))
    share = np.minimum(picked / size * won / np.maximum(by_chance, 1e-12), 1)
    expected = np.where(
        chose, share / np.maximum(picked, 1), (1 - share) / np.maximum(size - picked, 1)
    )
    return rankings.across_sets(
        (chose - share) * (votes[:, :, None] - answers * expected) / votes.sum()
    )


def _share(
    won: np.ndarray, chance: np.ndarray, places: int, clusters: Clusters, added: float
) -> dict[str, Any]:
    """`won` and `chance` are each answer's share of votes for one method, seen and expected."""
    share, expected = float(won.mean()), float(chance.mean())
    ratio = share / expected if expected else None
    cell = {"votes": round(won.sum() * places), "share": share, "chance": expected, "ratio": ratio}
    if ratio is None or clusters.fewest < 2:
        return cell | dict.fromkeys(("low", "high", "share_low", "share_high"))
    influence = np.column_stack([won - ratio * chance, won - share]) / len(won)
    of_ratio, of_share = (
        _wilson(share, variance, len(won) * places, clusters)
        for variance in clusters.variance(influence) + added
    )
    return cell | {
        "low": of_ratio[0] / expected,
        "high": of_ratio[1] / expected,
        "share_low": of_share[0],
        "share_high": of_share[1],
    }


def _wilson(share: float, variance: float, votes: int, clusters: Clusters) -> tuple[float, float]:
    """Wilson's interval on the number of independent votes that would give this variance."""
    spread = share * (1 - share)
    effective = min(spread / variance, votes) if spread and variance > 1e-15 else clusters.fewest
    alpha = 2 * special.ndtr(-clusters.critical)  # at which the normal quantile is Student's
    low, high = proportion_confint(share * effective, effective, alpha, method="wilson")
    return float(low), float(high)


def _by_agreement(rankings: Rankings, agreement: np.ndarray) -> list[dict[str, Any]]:
    level = np.minimum(np.floor(agreement * len(LEVELS) + 1e-9), len(LEVELS) - 1)
    return [
        {
            "level": name,
            "from": number / len(LEVELS),
            "to": (number + 1) / len(LEVELS),
            "sources": int((level == number).sum()),
            "judgments": len(rows),
            "votes": vote_shares(rankings, rows),
        }
        for number, name in enumerate(LEVELS)
        if len(rows := np.flatnonzero(level[rankings.source] == number))
    ]


def _time_against_agreement(rankings: Rankings, agreement: np.ndarray) -> dict[str, Any] | None:
    """A source's time is its median, since a page left open would swamp a mean."""
    seconds = pd.Series(rankings.seconds)
    if seconds.isna().all():
        return None
    sources = pd.DataFrame(
        {"agreement": agreement, "seconds": seconds.groupby(rankings.source).median()}
    ).dropna()
    rho = p = None
    if len(sources) > 3 and sources.nunique().min() > 1:
        rho = float(sources.corr(method="spearman").to_numpy()[0, 1])
        ranks = sources.rank()
        standard = (ranks - ranks.mean()) / ranks.std(ddof=0)
        influence = (standard.prod(axis=1) - rho * (standard**2).mean(axis=1)) / len(sources)
        variance = Variance(max(1 - rho**2, 1e-12) / (len(sources) - 2), len(sources) - 2)
        variance += rankings.across_sources(influence.reindex(rankings.source).fillna(0).to_numpy())
        p = variance.test(rho)["p"]
    shown = sources.sample(min(len(sources), MOST_POINTS), random_state=0).round(3)
    return {
        "median_seconds": float(seconds.median()),
        "spearman": rho,
        "p": p,
        "sources": len(sources),
        "points": [
            {"source": rankings.sets[row].source, "agreement": level, "seconds": time}
            for row, level, time in shown.itertuples()
        ],
    }


def _answers_per_annotator(rankings: Rankings) -> dict[str, Any]:
    counts = np.bincount(rankings.annotator)
    doublings = np.bincount(np.log2(counts).astype(int))
    return {
        "count": len(counts),
        "fewest": int(counts.min()),
        "median": float(np.median(counts)),
        "most": int(counts.max()),
        "histogram": [
            {"from": 2**power, "to": 2 ** (power + 1) - 1, "annotators": people}
            for power, people in enumerate(doublings.tolist())
        ],
    }


def _unanimous(rankings: Rankings, firsts: np.ndarray, votes: np.ndarray) -> list[dict[str, Any]]:
    """Tables 3 and 4: candidates that one method alone chose, and all put first or none placed.

    As in the paper, a rejection counts only where another method's candidate was the clear
    favourite, which here means first in more than half of the answers.
    """
    answers, favourite = firsts.sum(axis=1, keepdims=True), firsts.argmax(axis=1)
    alone = (rankings.chose.sum(axis=2) == 1) & (answers >= FEWEST_FOR_UNANIMITY)
    clear = 2 * firsts.max(axis=1, keepdims=True) > answers

    def examples(found: np.ndarray) -> list[dict[str, Any]]:
        cells = np.argwhere(found)
        strongest = np.argsort(-firsts.max(axis=1)[cells[:, 0]], kind="stable")[:MOST_EXAMPLES]
        return [
            {
                "source": rankings.sets[row].source,
                "candidate": rankings.sets[row].options[option],
                "answers": int(answers[row, 0]),
                "favourite": rankings.sets[row].options[favourite[row]],
                "favourite_methods": list(rankings.sets[row].methods[favourite[row]]),
                "favourite_firsts": int(firsts[row].max()),
            }
            for row, option in cells[strongest]
        ]

    tables = []
    for column, method in enumerate(rankings.methods):
        chose = rankings.chose[:, :, column]
        beaten = clear & ~chose[np.arange(len(chose)), favourite, None]
        wins, rejections = (
            chose & alone & (firsts == answers),
            chose & alone & beaten & (votes == 0),
        )
        tables.append(
            {
                "method": method,
                "win_count": int(wins.sum()),
                "rejection_count": int(rejections.sum()),
                "wins": examples(wins),
                "rejections": examples(rejections),
            }
        )
    return tables
