"""Washtell's Table 1: the three measures against Mitchell and Lapata's ratings of phrase pairs."""

import numpy as np
import pandas as pd

from benchmarks.sentences import command_line, stored_corpus
from harness.sentence_ratings import TYPES, by_type, read_ratings, scored
from phraselab.semantics.sentences.compare import paper_measures
from phraselab.semantics.sentences.compexp import CompExp
from phraselab.semantics.sentences.index import SentenceIndex
from phraselab.semantics.sentences.measure import Measure
from phraselab.semantics.sentences.vectorbag import VectorBag

RESAMPLES = 200


def standard_error(ratings: pd.DataFrame) -> float:
    """Of the mean over types, by resampling pairs."""
    chance, items = np.random.default_rng(0), ratings["item"].unique()
    indexed = ratings.set_index("item").sort_index()
    samples = (indexed.loc[chance.choice(items, len(items))] for _ in range(RESAMPLES))
    return float(np.std([np.mean(by_type(sample.reset_index())) for sample in samples]))


def row(label: str, values: list[float], error: float | None = None) -> str:
    cells = " | ".join(f"{value:.3f}" for value in (*values, np.mean(values)))
    return f"| {label} | {cells} | {'' if error is None else f'{error:.3f}'} |"


def other_settings(index: SentenceIndex) -> list[Measure]:
    bags = [VectorBag(index, reach=reach) for reach in (2, 5, 15, 50)]
    cut = [CompExp(index, min_count=count, smoothing=0) for count in (1, 35, 70, 140)]
    return [*bags, *cut, *(CompExp(index, smoothing=count) for count in (100, 1000))]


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


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--grid", action="store_true", help="other settings, on the tuning half")
    options = parser.parse_args()
    ratings = read_ratings(options.data)
    print("| Spearman | adjective-noun | noun-noun | verb-object | mean | its SE |")
    print("|---|---|---|---|---|---|")
    people = [leave_one_out(ratings[ratings["type"] == kind]) for kind in TYPES]
    print(row("one person and the others' ratings", [each["with_each"] for each in people]))
    print(row("one person and the others' mean", [each["with_mean"] for each in people]))
    with stored_corpus(options) as (store, folder):
        index = SentenceIndex.ensure(store, folder)
        for measure in paper_measures(index):
            whole = scored(measure, ratings)
            tuning, held_out = whole[whole["tuning"]], whole[~whole["tuning"]]
            for name, part in ("all", whole), ("tuning half", tuning), ("other half", held_out):
                print(row(f"{measure.name.upper()}, {name}", by_type(part), standard_error(part)))
        for measure in other_settings(index) if options.grid else ():
            values = by_type(scored(measure, ratings[ratings["tuning"]]))
            print(row(f"{measure.name.upper()} {measure.settings}, tuning half", values))


if __name__ == "__main__":
    main()
