"""The ratings of a study, handed to the analysis."""

from typing import Any

import numpy as np
import orjson
import pandas as pd

from common.writers import short_transaction
from experiments.models import Study
from jobs.run import Run
from modeling.task_interface import TaskTable
from phraselab.design.rating.scale import SLIDER, Scale, value_of
from phraselab.design.rating.sets import sets_of
from phraselab.stats.rating import study as ratings_study
from phraselab.stats.rating.descriptive import z_scores
from phraselab.tables.cells import name_key
from tasks.rating.models import Breakdown
from tasks.rating.options import FURTHER_RATINGS, scale_of
from tasks.rating.stored import arrangement_of, experiments_of, materials_of

Inputs = tuple[pd.DataFrame, ...]
ITEMS_KEPT = 2_000  # with every result; a longer table is only in the latest `Breakdown`


def prepare(run: Run, study: Study) -> list[str]:
    """Ratings need nothing but themselves."""
    return []


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The ratings, and one row with the scale and each experiment's factors."""
    materials, scale = materials_of(study), scale_of(study)
    experiments = experiments_of(study, sets_of(materials, arrangement_of(study).designs))
    names = ["set", "item", "condition", "text"]
    rows = [[getattr(material, name) for name in names] for material in materials]
    texts = pd.DataFrame(rows, [material.id for material in materials], names)
    for name in names:  # in the order of the spreadsheet
        texts[name] = pd.Categorical(texts[name], texts[name].unique())
    answers = answers[answers["item"].isin(texts.index)]
    ratings = texts.loc[answers["item"]].set_axis(answers.index)
    ratings["participant"] = answers["annotator"].astype("category")
    ratings["rating"] = np.array([choice[0] for choice in answers["choice"]], int) + scale.low
    right = {material.id: material.answer for material in materials if material.answer}
    given = dict(study.answers.filter(details__isnull=False).values_list("pk", "details"))
    asked = answers[answers["id"].isin(given)]
    further = pd.DataFrame(
        [given[pk] for pk in asked["id"]], asked.index, ["answer", *FURTHER_RATINGS]
    )
    known = further["answer"].notna() & asked["item"].isin(right)
    ratings["understood"] = (further["answer"] == asked["item"].map(right))[known].astype(float)
    for name in FURTHER_RATINGS:
        if len(points := further[name].dropna()):
            ratings[name] = points.map(value_of).astype(float)
    settings = orjson.dumps([str(scale), experiments]).decode()
    return ratings, pd.DataFrame({"settings": [settings]})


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


def table(study: Study, answers: pd.DataFrame) -> TaskTable:
    """Each rating with its set, item, condition and factors."""
    ratings, settings = inputs(study, answers)
    scale, experiments = scale_of(study), orjson.loads(settings["settings"][0])[1]
    rows = ratings[["set", "item", "condition", "text"]].astype(str)
    rows.insert(0, "rating", ratings["rating"])
    if rows["set"].nunique() > 1:
        rows["item"] = rows["set"] + " " + rows["item"]
    rows["z"] = z_scores(ratings)
    rows["list"] = answers["annotator"].map(
        dict(study.annotators.filter(list_number__gt=0).values_list("pseudonym", "list_number"))
    )
    meanings = {
        "rating": f"on the scale {scale}",
        "set": "the experiment, or a set of fillers",
        "item": "the same for all the conditions of an item",
        "condition": "the item's version",
        "text": "what was rated",
        "z": "the rating, z-scored by participant",
        "list": "the participant's list",
    }
    for name in ratings.columns.intersection(FURTHER_RATINGS):
        rows[name], meanings[name] = ratings[name].astype("Int64"), f"on question {name[-1]}"
    terms: dict[str, list[str]] = {}
    for name, factors in experiments.items():
        for factor, levels in factors.items():
            column = name_key(factor)
            column = column if column.isidentifier() else f"factor_{len(meanings)}"
            column += "_level" * (meanings.get(column, "a factor") != "a factor")
            meanings[column] = "a factor"
            rows.loc[rows["set"] == name, column] = rows["condition"].map(levels)
            terms.setdefault(name, []).append(column)
    # Rows of other sets have no levels, and so stay out of the first experiment's model.
    effect = " * ".join(next(iter(terms.values()), ["condition" if experiments else "1"]))
    family = "gaussian" if scale.kind == SLIDER else "ordinal"
    return TaskTable(rows, meanings, f"rating ~ {effect} + (1|annotator) + (1|item)", family)
