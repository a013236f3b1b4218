"""Ratings in an export. `importing` reads them."""

from typing import Any

from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally
from experiments.models import Study
from phraselab.design.rating.scale import value_of
from phraselab.tables.writing import in_batches
from tasks.rating.breakdown import breakdown
from tasks.rating.importing import (  # noqa: F401 (the rest of what a task's `files` provides)
    ANSWER_FIELD,
    FIELDS,
    UNMAPPED,
    add_items,
    identify,
    known_columns,
    read_answers,
    real_trials,
)
from tasks.rating.models import Arrangement, Breakdown
from tasks.rating.options import FURTHER_RATINGS

ARCHIVED = [Arrangement, Breakdown]
_STIMULUS = [
    Column("set", str, "The experiment, or set of fillers"),
    Column("item", str, "The item within its set, the same in all of its conditions"),
    Column("condition", str, "The item's version"),
    Column("text", str, "What was rated, with any *stars* that mark emphasis"),
]
_SETTING = [
    Column("context", str, "What was shown above the text", last=True),
    Column("block", str, "The block that the materials put it in", last=True),
    Column("question", str, "The comprehension question that followed", last=True),
]
ITEM_COLUMNS = [*_STIMULUS, *_SETTING]
ANSWER_COLUMNS = [*_STIMULUS, Column("rating", int, "The point chosen; no is 0, yes 1"), *_SETTING]
FURTHER_COLUMNS = [
    Column("list", int, "The participant's list"),
    *(Column(name, int, f"The rating on question {name[-1]}, if any") for name in FURTHER_RATINGS),
    Column("comment", str, "What they wrote about the text"),
    Column("question_answer", str, "Their answer to the comprehension question"),
    Column("question_correct", bool, "Whether that was the right one"),
]
_SCORE_COLUMNS = [
    *_STIMULUS,
    Column("answers", int, "Its ratings in the latest analysis"),
    Column("mean", float, "Their mean"),
    Column("sd", float, "Their standard deviation"),
    Column("z", float, "Their mean, after z-scoring by participant"),
    Column("pooled", float, "Outside experiments: the mean, corrected for raters and for noise"),
    Column("low", float, "The lower end of the pooled score's 95% interval"),
    Column("high", float, "Its upper end"),
]


def item_cells(item: ItemContent) -> tuple:
    """An item's values for `ITEM_COLUMNS`."""
    facts, shown = item.details, item.details["shown"]
    stimulus = facts["set"], facts["item"], facts.get("condition", ""), item.source
    return *stimulus, shown["context"], facts.get("block", ""), shown.get("question", "")


def answer_cells(item: ItemContent, order: list[int], choice: list[int]) -> tuple:
    """An answer's values for `ANSWER_COLUMNS`."""
    cells, point = item_cells(item), item.options[choice[0]]
    return *cells[:4], value_of(point), *cells[4:]


def further_cells(item: ItemContent, list_number: int, details: dict[str, str]) -> tuple:
    """An answer's values for `FURTHER_COLUMNS`. An imported one carries its own list."""
    answer, right = details.get("answer", ""), item.details.get("answer")
    correct = answer == right if answer and right else None
    ratings = (value_of(details[name]) if name in details else None for name in FURTHER_RATINGS)
    number = int(details.get("list", list_number)) or None
    return number, *ratings, details.get("comment", ""), answer, correct


def more_sheets(study: Study, tally: Tally) -> list[Sheet]:
    """Each text's mean and pooled score."""
    rows = ([row[column.name] for column in _SCORE_COLUMNS] for row in breakdown(study, "items"))
    description = "One row per text, from the latest analysis."
    return [Sheet("scores", description, _SCORE_COLUMNS, in_batches(rows))]


def scripts(analysis: Any) -> dict[str, str]:
    """The R script that repeats the analysis."""
    return {"analysis.R": analysis["r_script"]}
