"""The whole analysis of a rating study, as JSON values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from phraselab.design.rating.factors import Factors
from phraselab.design.rating.rule import RULE
from phraselab.design.rating.scale import SLIDER, Scale
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from phraselab.stats.rating.descriptive import condition_rows, z_scores
from phraselab.stats.rating.model import fit_experiment
from phraselab.stats.rating.norming import pooled_scores
from phraselab.stats.rating.r_script import r_script
from phraselab.stats.rating.reliability import krippendorff_alpha, split_half

Row = dict[str, Any]
STIMULUS = ["set", "item", "condition"]
EXTREMES = 8  # pooled scores at each end
MOST_DESCRIBED = 100  # conditions of a set


def analyse(
    ratings: pd.DataFrame,
    scale: Scale,
    experiments: Mapping[str, Factors],
    progress: Progress = silent,
) -> Row:
    """Describe every set, and model those that are `experiments`; pool the items of the others.

    `ratings` has `participant`, `set`, `item`, `condition` and `rating`. It may have `text`; and
    `rating2` and so on, each of which is analysed alike, as sets such as "verbs, question 2".
    """
    judgments, mean = len(ratings), float(ratings["rating"].mean()) if len(ratings) else None
    ratings, experiments = _by_question(ratings, experiments)
    ratings["stimulus"] = _stimuli(ratings)
    found: Row = {key: [] for key in ("sets", "conditions", "models", "messages")}
    found |= {"effects": [], "tests": [], "contrasts": []}
    scores = []
    parts = sorted(ratings.groupby("set", observed=True), key=lambda s: s[0] not in experiments)
    for done, (name, part) in enumerate(parts):
        stage = within(progress, done / len(parts), (done + 1) / len(parts))
        stage(0, f"Analysing {name}")
        found["sets"].append(
            {"set": name, "experiment": name in experiments} | _of_set(part, scale)
        )
        if part["condition"].nunique() <= MOST_DESCRIBED:
            found["conditions"] += [{"set": name} | row for row in condition_rows(part, scale)]
        try:
            if name in experiments:
                model = fit_experiment(part, experiments[name], scale, stage)
                for key in ("effects", "tests", "contrasts"):
                    found[key] += [{"set": name} | row for row in model.pop(key)]
                found["models"].append({"set": name} | model)
            else:
                scores.append(pooled_scores(part, scale, stage))
        except InputError as error:
            if name in experiments or not experiments:
                found["messages"].append(f"“{name}” has no model yet. {error}")
    items = _items(ratings, scores)
    ranked = (
        items[items["asked"] == 1]
        .dropna(subset="pooled")
        .sort_values("pooled", ascending=False, kind="stable")
    )
    extremes = pd.concat([ranked[:EXTREMES], ranked[EXTREMES:][-EXTREMES:]])
    found |= {
        "judgments": judgments,
        "mean": mean,
        "extremes": _json_values(extremes).to_dict("records"),
        "scale": {"low": scale.low, "high": scale.high, "kind": scale.kind},
        "rule": RULE,
        "items": _by_column(items),
        "participants": ratings["participant"].nunique(),
    }
    return found | {"r_script": r_script(found)}


def _by_question(
    ratings: pd.DataFrame, experiments: Mapping[str, Factors]
) -> tuple[pd.DataFrame, Mapping[str, Factors]]:
    """A row for each rating of each question, which is `asked`, and z-scored by itself."""
    parts, named = [ratings.assign(z=z_scores(ratings), asked=1)], dict(experiments)
    for column in ratings.filter(regex=r"^rating\d$"):
        part, suffix = ratings.dropna(subset=column), f", question {column[-1]}"
        part = part.assign(rating=part[column].astype(int), set=part["set"].astype(str) + suffix)
        parts.append(part.assign(z=z_scores(part), asked=int(column[-1])))
        named |= {name + suffix: factors for name, factors in experiments.items()}
    return pd.concat(parts, ignore_index=True), named


def _stimuli(ratings: pd.DataFrame) -> pd.Series:
    return ratings.groupby(STIMULUS, observed=True, sort=False).ngroup()


def _of_set(part: pd.DataFrame, scale: Scale) -> Row:
    units, raters = (pd.factorize(part[name])[0] for name in ("stimulus", "participant"))
    values = part["rating"].to_numpy(float)
    return {
        "answers": len(part),
        "participants": int(raters.max()) + 1,
        "items": part["item"].nunique(),
        "alpha": krippendorff_alpha(units, values, ordinal=scale.kind != SLIDER),
        "split_half": split_half(units, raters, values),
    }


def _summaries(ratings: pd.DataFrame, by: str) -> pd.DataFrame:
    rated = ratings.groupby(by, observed=True)["rating"]
    return pd.DataFrame({"answers": rated.size(), "mean": rated.mean(), "sd": rated.std()})


def _items(ratings: pd.DataFrame, scores: list[pd.DataFrame]) -> pd.DataFrame:
    names = [name for name in (*STIMULUS, "text", "asked") if name in ratings]
    table = ratings.drop_duplicates("stimulus").set_index("stimulus")[names]
    table = table.join(_summaries(ratings, "stimulus"))
    table["z"] = ratings.groupby("stimulus")["z"].mean()
    pooled = pd.concat(scores) if scores else pd.DataFrame(columns=["pooled", "low", "high"])
    return table.join(pooled.astype(float))


def participant_table(ratings: pd.DataFrame) -> dict[str, list]:
    """Each person's mean and SD, and their `agreement`: the correlation with everybody else.

    `understood` is the mean of that column, which is 1 or 0 after a comprehension question.
    """
    table, who = _summaries(ratings, "participant"), ratings["participant"]
    same = ratings.groupby(_stimuli(ratings))["rating"]
    others = (same.transform("sum") - ratings["rating"]) / (same.transform("size") - 1)
    pair = pd.DataFrame({"own": ratings["rating"].where(others.notna()), "others": others})
    pair -= pair.groupby(who, observed=True).transform("mean")
    sums = (pair**2).assign(both=pair["own"] * pair["others"]).groupby(who, observed=True).sum()
    spread = np.sqrt(sums["own"] * sums["others"])
    table["agreement"] = sums["both"] / spread.where(spread > 1e-9)
    understood = ratings.get("understood", pd.Series(np.nan, ratings.index))
    table["understood"] = understood.astype(float).groupby(who, observed=True).mean()
    return _by_column(table.reset_index())


def _by_column(table: pd.DataFrame) -> dict[str, list]:
    """A list for each column, since a row for each of 50,000 words would be slow to load."""
    return _json_values(table).to_dict("list")


def _json_values(table: pd.DataFrame) -> pd.DataFrame:
    rounded = table.round(4).astype(object)
    return rounded.where(rounded.notna(), None)
