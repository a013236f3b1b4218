"""The tables that every study has: judgments, items and annotators."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime

from orjson import loads

from exchange.export.own_columns import own_cells, with_own
from exchange.sheet import Column, Sheet
from exchange.snapshot import raw, stream
from exchange.task_interface import ItemContent, Tally, TaskFiles, task_files
from experiments.design.own_columns import item_columns
from experiments.models import Study
from judgments.models import Annotator, Decision, Status
from judgments.task_interface import Answering, answering, on_a_scale
from phraselab.tables.cells import Memo, name_key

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
_ITEM_COLUMNS = [
    Column("kind", str, "real, gold, practice or quiz"),
    EXPECTED,
    Column("retired", bool, "Whether the item is no longer shown"),
    Column("target", int, "For real items: the answers wanted"),
    Column("answered", int, "For real items: the answers from annotators who are not excluded"),
]
_ANNOTATOR_COLUMNS = [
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


def study_sheets(study: Study) -> list[Sheet]:
    """The tables of a study's package, whose rows are to be read in this order."""
    task = task_files(study.task)
    tally, own = task.tally(), item_columns(study)
    # Items are numbered by rank, so a study gives the same files on every installation.
    item_ids = array("q", (pk for (pk,) in stream(study.items.order_by("pk").values_list("pk"))))
    number = _item_number(task)
    judgments = Sheet(
        "judgments",
        "One row per answer, in the order of arrival. The analysis uses the rows in which both "
        "gold and excluded are false.",
        with_own(judgment_columns(study.task), own),
        _judgments(study, item_ids, tally),
        references={"annotator": "annotators", number.name: "items"},
    )
    items = Sheet(
        "items",
        "One row per question.",
        with_own([number, *_around(task.ITEM_COLUMNS, _ITEM_COLUMNS)], own),
        _items(study),
        key=number.name,
    )
    return [judgments, items, _annotators(study), *task.more_sheets(study, tally)]


def judgment_columns(task: str) -> list[Column]:
    """The columns of `judgments`, before the researcher's own."""
    files = task_files(task)
    common = [_item_number(files) if each is ITEM else each for each in _JUDGMENT_COLUMNS]
    further = getattr(files, "FURTHER_COLUMNS", ())
    return [ANNOTATOR, *_around(files.ANSWER_COLUMNS, common), *further]


def _item_number(task: TaskFiles) -> Column:
    """It gives way to a task that has an `item` of its own."""
    taken = any(column.name == ITEM.name for column in task.ANSWER_COLUMNS)
    return ITEM._replace(name=ITEM_ID) if taken else ITEM


def _expected(task: Answering, item: ItemContent, correct: int | None) -> str | None:
    """The right option or, on a scale, the range of points that pass."""
    if correct is None or not on_a_scale(task):
        return None if correct is None else item.options[correct]
    right = [text for k, text in enumerate(item.options) if task.passes([k], correct, item.details)]
    return " to ".join(dict.fromkeys((right[0], right[-1])))


def _leading(own: list[Column]) -> int:
    return sum(not column.last for column in own)


def _around(own: list[Column], common: list[Column]) -> list[Column]:
    return [*own[: _leading(own)], *common, *own[_leading(own) :]]


def _judgments(study: Study, item_ids: array, tally: Tally) -> Iterator[tuple]:
    people = Annotator.objects.enrolled(study)
    person = {
        pk: row for pk, *row in people.values_list("pk", "pseudonym", "excluded", "list_number")
    }
    task, asking = task_files(study.task), answering(study.task)
    further_cells = getattr(task, "further_cells", None)
    cells, count, leading = task.answer_cells, tally.add, _leading(task.ANSWER_COLUMNS)
    indexes, methods, simulated = Memo(loads), Memo(loads), study.simulated
    answers = study.answers.order_by("pk").values_list(
        *("annotator_id", "item_id", "gold", "response_ms", "answered_at", "number", "correct"),
        *("late", "item__source", raw("item__options"), raw("item__methods")),
        *("item__correct", raw("order"), raw("choice"), "rejected", "server_ms", "impossible_time"),
        *("item__condition", raw("item__details"), raw("item__columns"), raw("details")),
    )
    names = item_columns(study)
    for row in stream(answers):
        who, item, gold, ms, at, number, correct, late, source, texts, by, key = row[:12]
        order, pick, rejected, server_ms, impossible, condition, details, columns, further = row[
            12:
        ]
        if who not in person:  # a preview
            continue
        pseudonym, excluded, list_number = person[who]
        options, excluded = loads(texts), excluded or rejected
        content = ItemContent(source, options, methods[by], condition, details and loads(details))
        answer = cells(content, indexes[order], indexes[pick])
        if not gold and not excluded:
            count(answer)
        if at is not None and at.tzinfo is None:
            at = datetime.combine(at, at.time(), UTC)  # a third of the time of replace()
        item = bisect_right(item_ids, item)
        expected = None if key is None else _expected(asking, content, key)
        rest = (gold, excluded, ms, at, item, number, expected, correct, late, simulated)
        own = own_cells(names, columns, indexes[order]) if names else ()
        if further_cells:
            own = [*further_cells(content, list_number, loads(further or "{}")), *own]
        yield (pseudonym, *answer[:leading], *rest, server_ms, impossible, *answer[leading:], *own)


def _items(study: Study) -> Iterator[tuple]:
    task, methods = task_files(study.task), Memo(loads)
    leading, names = _leading(task.ITEM_COLUMNS), item_columns(study)
    items = study.items.order_by("pk").values_list(
        *("source", raw("options"), raw("methods"), "condition", raw("details"), raw("columns")),
        *("kind", "correct", "retired", "target", "answered"),
    )
    for number, row in enumerate(stream(items), 1):
        source, texts, by, condition, details, columns, kind, correct, retired, *counts = row
        options = loads(texts)
        content = ItemContent(source, options, methods[by], condition, details and loads(details))
        cells, own = task.item_cells(content), own_cells(names, columns)
        expected = _expected(answering(study.task), content, correct)
        common = (kind, expected, retired, *(counts if kind == "real" else (None, None)))
        yield number, *cells[:leading], *common, *cells[leading:], *own


def _annotators(study: Study) -> Sheet:
    people = Annotator.objects.enrolled(study).exclude(status=Status.WITHDRAWN).order_by("pk")
    questions = sorted({key for each in people.values_list("details", flat=True) for key in each})
    decisions = Decision.objects.filter(annotator__study=study, excluded=True).order_by("pk")
    reasons = dict(decisions.values_list("annotator_id", "reason"))
    consent = dict(study.consent_versions.values_list("pk", "digest"))
    columns = list(_ANNOTATOR_COLUMNS)
    for question in questions:
        name = name_key(question) or "question"
        while any(name == column.name for column in columns):
            name += "_answer"
        columns.append(Column(name, str, f"Their answer to “{question}”"))
    rows = (
        (
            *(each.pseudonym, each.status, each.excluded),
            reasons.get(each.pk) if each.excluded else None,
            *(each.answers, each.gold_seen, each.gold_right, each.gold_accuracy, each.mean_ms),
            *("+".join(each.flags), consent.get(each.consent_id or 0), each.joined_at),
            each.impossible_times,
            *(str(each.details.get(question, "")) for question in questions),
        )
        for each in people.defer("hand", "training").iterator()
    )
    description = "One row per person who joined, without previews and those who withdrew."
    return Sheet("annotators", description, columns, rows, key="annotator")
