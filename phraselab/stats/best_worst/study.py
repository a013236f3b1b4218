"""The whole analysis of a best-worst study, as JSON values."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from statsmodels.stats.oneway import anova_oneway

from phraselab.progress import Progress, silent, within
from phraselab.stats.best_worst.picks import EMPTY, Picks, counted_scores
from phraselab.stats.best_worst.pooled import pooled_scores
from phraselab.stats.best_worst.reliability import split_half
from phraselab.stats.correlation import correlation, fisher_interval
from phraselab.stats.multiplicity import holm
from phraselab.stats.pooling.posterior import UNSETTLED
from phraselab.stats.variance import Variance

LISTED = 20  # texts; of more, those at the two ends
MOST_LEVELS, MOST_COLUMNS = 12, 8
FEWEST_OF_A_LEVEL = 3


def analyse(
    picks: Picks,
    columns: pd.DataFrame | None = None,
    *,
    named: bool = True,
    progress: Progress = silent,
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The analysis, and the table of every text's scores. `columns` describes texts, by which it
    is indexed. Unless the annotators are `named`, nothing is said of them."""
    pooled = pooled_scores(picks, within(progress, 0, 0.7))
    scores, pooling = counted_scores(picks).join(pooled), pooled.attrs
    progress(0.7, "Splitting the answers")
    splits = ["answers", "tuples", *["annotators"] * named]
    reliabilities = [found for split in splits if (found := split_half(picks, split))]
    ranked = scores.sort_values("pooled", ascending=False, kind="stable").reset_index(names="text")
    ranked.insert(0, "rank", ranked.index + 1)
    if len(ranked) > LISTED:
        ranked = pd.concat([ranked.head(LISTED // 2), ranked.tail(LISTED // 2)])
    counts, edges = np.histogram(scores["pooled"], np.linspace(-1, 1, 21).round(1))
    described = () if columns is None else columns.reindex(scores.index).items()
    by_column = [scores_by_column(str(name), values, scores["score"]) for name, values in described]
    messages = [] if pooling["converged"] else [UNSETTLED]
    if pooling["groups"] > 1:
        messages.append(
            f"The texts fall into {pooling['groups']:,} groups that no answered tuple links, so "
            "scores from different groups cannot be compared yet."
        )
    analysis = {
        "judgments": len(picks.asked),
        "texts": len(scores),
        "tuples": len(picks.tuples),
        "scores": ranked.to_dict("records"),
        "summary": {
            "reach": float((scores["high"] - scores["low"]).median() / 2),
            "above": int((scores["low"] > 0).sum()),
            "below": int((scores["high"] < 0).sum()),
            "quartiles": scores["pooled"].quantile([0.25, 0.5, 0.75]).tolist(),
        },
        "histogram": [
            {"from": float(edges[place]), "to": float(edges[place + 1]), "texts": int(count)}
            for place, count in enumerate(counts)
        ],
        "reliability": next(iter(reliabilities), None),
        "reliabilities": reliabilities,
        "columns": list(filter(None, by_column))[:MOST_COLUMNS],
        "positions": position_scores(picks, named=named),
        "pooling": pooling,
        "models": [],
        "messages": messages,
    }
    return analysis, scores


def position_scores(picks: Picks, *, named: bool = True) -> list[dict[str, Any]]:
    """What each position on the page adds to the counted score of the text that stands there.

    The interval allows for tuples and for annotators, and `p` has Holm's correction.
    """
    usual = counted_scores(picks)["score"].to_numpy()
    free = 1 - len(usual) / (picks.tuples != EMPTY).sum()  # what those scores leave of the noise
    sizes, rows = (picks.shown != EMPTY).sum(axis=1), []
    for place in range(sizes.max()):
        had = sizes > place
        best, worst = picks.positions[:, had] == place
        marks = best.astype(float) - worst - usual[picks.shown[had, place]]
        row: dict[str, Any] = {"position": place + 1, "score": float(marks.mean())}
        row |= {"best": float(best.mean()), "worst": float(worst.mean())}
        row |= dict.fromkeys(("low", "high", "p"))
        clusters = [picks.asked[had], *[picks.annotator[had]] * named]
        if free and (variance := _clustered((marks - marks.mean()) / free**0.5, clusters)):
            test = variance.test(float(marks.mean()))
            row |= {name: test[name] for name in ("low", "high", "p")}
        rows.append(row)
    tested = [row for row in rows if row["p"] is not None]
    for row, adjusted in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p"] = float(adjusted)
    return rows


def _clustered(residuals: np.ndarray, clusterings: list[np.ndarray]) -> Variance | None:
    """The variance of a mean: that by the coarsest clustering, and what others add to chance."""
    shares = residuals / len(residuals)
    totals = sorted((np.bincount(pd.factorize(codes)[0], shares) for codes in clusterings), key=len)
    found = [
        Variance(float(sums @ sums) * len(sums) / (len(sums) - 1), len(sums) - 1)
        for sums in totals
        if len(sums) > 1
    ]
    if not found or found[0].value < 1e-12:
        return None
    alone = float(shares @ shares)
    value = max(found[0].value, alone) + sum(max(each.value - alone, 0) for each in found[1:])
    return Variance(value, found[0].df)


def scores_by_column(name: str, values: pd.Series, scores: pd.Series) -> dict[str, Any] | None:
    """The mean counted score of each level, or the correlation with a column of numbers. Pooled
    scores would not do: they are drawn towards the middle of all texts."""
    scores, values = scores[values.notna()], values.dropna()
    if is_numeric_dtype(values) and not is_bool_dtype(values) and values.nunique() > MOST_LEVELS:
        value = correlation(values, scores)
        low, high = fisher_interval(value, len(values))
        return {"name": name, "texts": len(values), "correlation": value, "low": low, "high": high}
    if values.nunique() > MOST_LEVELS:
        return None
    levels, samples = [], []
    for level, some in scores.groupby(values.astype(str)):
        if len(some) >= FEWEST_OF_A_LEVEL:
            mean, reach = float(some.mean()), Variance(some.var() / len(some), len(some) - 1).reach
            interval = {"low": max(mean - reach, -1), "high": min(mean + reach, 1)}
            levels.append({"level": level, "texts": len(some), "mean": mean, **interval})
            samples.append(some.to_numpy())
    if len(levels) < 2:
        return None
    p = float(anova_oneway(samples).pvalue) if all(map(np.ptp, samples)) else None  # Welch's
    return {"name": name, "levels": sorted(levels, key=lambda row: -row["mean"]), "p": p}
