"""The ratings of a study, handed to the analysis."""

from functools import partial
from typing import Any

import numpy as np
import orjson
import pandas as pd
from django.db.models import Count, QuerySet

from common.writers import short_transaction
from experiments.models import Kind, Study
from experiments.storage.bulk import with_ids
from experiments.storage.streaming import raw
from jobs.run import Run
from judgments.models import Answer
from modeling.task_interface import Tabulator, TaskTable
from phraselab.design.rating.scale import SLIDER, Scale, value_of
from phraselab.design.rating.sets import sets_of
from phraselab.stats.rating import study as ratings_study
from phraselab.tables.cells import name_key
from tasks.rating.models import Breakdown
from tasks.rating.options import FURTHER_RATINGS, scale_of
from tasks.rating.stored import arrangement_of, experiments_of, materials_of

Inputs = tuple[pd.DataFrame, ...]
ITEMS_KEPT = 2_000  # with every result; a longer table is only in the latest `Breakdown`


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The ratings, and one row with the scale and each experiment's factors."""
    rated = _RatedTexts(study)
    settings = orjson.dumps([str(rated.scale), rated.experiments]).decode()
    return rated.ratings(answers), pd.DataFrame({"settings": [settings]})


class _RatedTexts:
    """A study's texts, scale and experiments, by which its answers become ratings."""

    def __init__(self, study: Study) -> None:
        materials, self.scale = materials_of(study), scale_of(study)
        self.experiments = experiments_of(study, sets_of(materials, arrangement_of(study).designs))
        names = ["set", "item", "condition", "text"]
        rows = [[getattr(material, name) for name in names] for material in materials]
        self.texts = texts = pd.DataFrame(rows, [material.id for material in materials], names)
        for name in names:  # in the order of the spreadsheet
            texts[name] = pd.Categorical(texts[name], texts[name].unique())
        self.right = {material.id: material.answer for material in materials if material.answer}

    def ratings(self, answers: pd.DataFrame) -> pd.DataFrame:
        answers = answers[answers["item"].isin(self.texts.index)]
        ratings = self.texts.loc[answers["item"]].set_axis(answers.index)
        ratings["participant"] = answers["annotator"].astype("category")
        points = np.array([choice[0] for choice in answers["choice"]], int)
        ratings["rating"] = points + self.scale.low
        stored = with_ids(Answer, answers["id"].tolist()).filter(details__isnull=False)
        given = dict(stored.values_list("pk", "details"))
        asked = answers[answers["id"].isin(given)]
        further = pd.DataFrame(
            [given[pk] for pk in asked["id"]], asked.index, ["answer", *FURTHER_RATINGS]
        )
        known = further["answer"].notna() & asked["item"].isin(self.right)
        understood = further["answer"] == asked["item"].map(self.right)
        ratings["understood"] = understood[known].astype(float)
        for name in FURTHER_RATINGS:
            if len(chosen := further[name].dropna()):
                ratings[name] = chosen.map(value_of).astype(float)
        return ratings


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    """Every set described, and every experiment modelled."""
    scale, experiments = orjson.loads(inputs[1]["settings"][0])
    return ratings_study.analyse(inputs[0], Scale.parse(scale), experiments, run.progress)


def publish(run: Run, study: Study, inputs: Inputs, analysis: Any) -> None:
    """Store the views by item and by participant. Old results thus hold nobody's figures."""
    tables = {
        "items": analysis["items"],
        "participants": ratings_study.participant_table(inputs[0]),
    }
    if len(analysis["items"]["item"]) > ITEMS_KEPT:
        del analysis["items"]
    with short_transaction():
        Breakdown.objects.update_or_create(tables, study=study)


def tabulator(study: Study) -> Tabulator:
    """Each rating with its set, item, condition and factors."""
    rated = _RatedTexts(study)
    answers = study.answers.filter(gold=False, rejected=False, item__replaced=False)
    further = [name for name in FURTHER_RATINGS if answers.filter(details__has_key=name).exists()]
    in_use = study.items.filter(kind=Kind.REAL, replaced=False).exclude(retired=True, answered=0)
    sets = rated.texts["set"].reindex(list(in_use.values_list("pk", flat=True))).nunique()
    return partial(_table, rated, _people(study, answers, rated.scale), further, sets > 1)


def _people(study: Study, answers: QuerySet, scale: Scale) -> pd.DataFrame:
    """By pseudonym: the `mean` and `sd` of all of a person's ratings, and their `list`."""
    rows = answers.values_list("annotator__pseudonym", raw("choice")).annotate(Count("pk"))
    points = [(name, orjson.loads(choice)[0] + scale.low, count) for name, choice, count in rows]
    sums = pd.DataFrame(
        [(count, count * point, count * point**2) for _, point, count in points],
        [name for name, _, _ in points],
        dtype=float,
        columns=range(3),
    )
    count, total, squares = (sums[power].groupby(level=0).sum() for power in range(3))
    spread = ((count * squares - total**2) / (count * (count - 1))) ** 0.5
    lists = dict(study.annotators.filter(list_number__gt=0).values_list("pseudonym", "list_number"))
    people = {"mean": total / count, "sd": spread.where(spread > 0)}
    return pd.DataFrame(people | {"list": pd.Series(lists, dtype="Int64")})


def _table(
    rated: _RatedTexts,
    people: pd.DataFrame,
    further: list[str],
    several_sets: bool,
    answers: pd.DataFrame,
) -> TaskTable:
    ratings, scale, experiments = rated.ratings(answers), rated.scale, rated.experiments
    rows = ratings[["set", "item", "condition", "text"]].astype(str)
    rows.insert(0, "rating", ratings["rating"])
    if several_sets:
        rows["item"] = rows["set"] + " " + rows["item"]
    theirs = people.reindex(answers["annotator"]).set_axis(answers.index)
    rows["z"] = ((rows["rating"] - theirs["mean"]) / theirs["sd"]).fillna(0.0)
    rows["list"] = theirs["list"]
    meanings = {
        "rating": f"on the scale {scale}",
        "set": "the experiment, or a set of fillers",
        "item": "the same for all the conditions of an item",
        "condition": "the item's version",
        "text": "what was rated",
        "z": "the rating, z-scored by participant",
        "list": "the participant's list",
    }
    for name, points in ratings.reindex(columns=further).astype("Int64").items():
        rows[name], meanings[str(name)] = points, f"on question {str(name)[-1]}"
    terms: dict[str, list[str]] = {}
    for name, factors in experiments.items():
        for factor, levels in factors.items():
            column = name_key(factor)
            column = column if column.isidentifier() else f"factor_{len(meanings)}"
            column += "_level" * (meanings.get(column, "a factor") != "a factor")
            meanings[column] = "a factor"
            rows.loc[rows["set"] == name, column] = rows["condition"].map(levels).astype(object)
            terms.setdefault(name, []).append(column)
    # Rows of other sets have no levels, and so stay out of the first experiment's model.
    effect = " * ".join(next(iter(terms.values()), ["condition" if experiments else "1"]))
    family = "gaussian" if scale.kind == SLIDER else "ordinal"
    return TaskTable(rows, meanings, f"rating ~ {effect} + (1|annotator) + (1|item)", family)
