"""The columns that the exported tables of every study have."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from exchange.sheet import Column
from exchange.task_interface import TaskFiles, task_files
from judgments.models import Status

T = TypeVar("T")

ANNOTATOR = Column("annotator", str, "The annotator's pseudonym, valid in this study only")
ITEM = Column("item", int, "The item's number")
ITEM_ID = "item_id"
EXCLUDED = Column("excluded", bool, "Whether the annotator is left out of the analysis")
EXPECTED = Column("expected", str, "The right answer, where there is one")

_JUDGMENT_COLUMNS = [
    Column("gold", bool, "Whether this was a hidden quality check; those are not analysed"),
    Column("excluded", bool, "Whether the annotator, or this one answer, is not analysed"),
    Column("response_ms", int, "Milliseconds from showing the question to the answer"),
    Column("answered_at", datetime, "When the answer was stored, in UTC"),
    ITEM,
    Column("trial", int, "The answer's place among this annotator's trials, from 1"),
    EXPECTED,
    Column("correct", bool, "For gold: whether the expected option was picked"),
    Column("late", bool, "Whether the answer arrived after its lease had ended"),
    Column("simulated", bool, "Whether a program gave this answer instead of a person"),
    Column(
        "server_ms",
        int,
        "Milliseconds, by the server's clock, from handing the trial out to receiving the answer. "
        "Trials are handed out ahead, so it exceeds response_ms",
    ),
    Column(
        "impossible_time",
        bool,
        "Whether response_ms, after the times claimed before it, is more than the server saw pass",
    ),
]
ITEM_COLUMNS = [
    Column("kind", str, "real, gold, practice or quiz"),
    EXPECTED,
    Column("retired", bool, "Whether the item is no longer shown"),
    Column("target", int, "For real items: the answers wanted"),
    Column("answered", int, "For real items: the answers from annotators who are not excluded"),
]
ANNOTATOR_COLUMNS = [
    ANNOTATOR,
    Column("status", str, "One of " + ", ".join(s for s in Status.values if s != "withdrawn")),
    EXCLUDED,
    Column("exclusion_reason", str, "Why they were excluded"),
    Column("answers", int, "Their answers, gold included"),
    Column("gold_seen", int, "Their answers to gold that has not been retired"),
    Column("gold_right", int, "How many of those were right"),
    Column("gold_accuracy", float, "gold_right over gold_seen"),
    Column("mean_response_ms", float, "Their mean response time"),
    Column("flags", str, "Warning signs, joined by +. They exclude nobody"),
    Column("consent_version", str, "The consent text they agreed to; see provenance.json"),
    Column("joined_at", datetime, "When they joined, or were imported, in UTC"),
    Column("impossible_times", int, "Their answers with an impossible_time"),
]


def judgment_columns(task: str) -> list[Column]:
    """The columns of `judgments`, before the researcher's own."""
    files = task_files(task)
    common = [item_number(files) if each is ITEM else each for each in _JUDGMENT_COLUMNS]
    further = getattr(files, "FURTHER_COLUMNS", ())
    return [ANNOTATOR, *around(files.ANSWER_COLUMNS, files.ANSWER_COLUMNS, common), *further]


def item_number(task: TaskFiles) -> Column:
    """It gives way to a task that has an `item` of its own."""
    taken = any(column.name == ITEM.name for column in task.ANSWER_COLUMNS)
    return ITEM._replace(name=ITEM_ID) if taken else ITEM


def around(columns: list[Column], theirs: Sequence[T], common: Sequence[T]) -> list[T]:
    """What a task has for its `columns`, with the `common` ones before those that come last."""
    leading = sum(not column.last for column in columns)
    return [*theirs[:leading], *common, *theirs[leading:]]
