"""The tables that every study has: judgments, items and annotators."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import compress, repeat
from operator import or_

from orjson import loads

from exchange.export.columns import (
    ANNOTATOR_COLUMNS,
    ITEM_COLUMNS,
    around,
    item_number,
    judgment_columns,
)
from exchange.export.own_columns import own_cells, with_own
from exchange.sheet import Column, Sheet
from exchange.task_interface import ItemContent, Tally, task_files
from experiments.design.own_columns import item_columns
from experiments.models import Kind, Study
from experiments.storage.streaming import column_batches, parsed, raw, truths
from judgments.models import Annotator, Decision, Status
from judgments.task_interface import Answering, answering, on_a_scale
from modeling.analysis_table import ItemNumbers
from phraselab.tables.cells import Memo, name_key
from phraselab.tables.writing import Batches, in_batches

_UTC = "+00:00"  # which SQLite leaves out


def study_sheets(study: Study, numbers: ItemNumbers) -> list[Sheet]:
    """The tables of a study's package, whose rows are to be read in this order."""
    task, own = task_files(study.task), item_columns(study)
    tally: Tally = defaultdict(Counter)
    number = item_number(task)
    judgments = Sheet(
        "judgments",
        "One row per answer, in the order of arrival. The analysis uses the rows in which both "
        "gold and excluded are false.",
        with_own(judgment_columns(study.task), own),
        _judgments(study, numbers, tally),
        references={"annotator": "annotators", number.name: "items"},
    )
    items = Sheet(
        "items",
        "One row per question.",
        with_own([number, *around(task.ITEM_COLUMNS, task.ITEM_COLUMNS, ITEM_COLUMNS)], own),
        _items(study, numbers),
        key=number.name,
    )
    return [judgments, items, _annotators(study), *task.more_sheets(study, tally)]


def content_fields(path: str = "") -> list:
    """What to fetch for `contents`, from items or by a `path` to them such as "item__"."""
    options, methods, details = (raw(path + name) for name in ("options", "methods", "details"))
    return [f"{path}source", options, methods, f"{path}condition", details]


def contents(batch: Sequence[Sequence]) -> list[ItemContent]:
    """The items in a batch of `content_fields`."""
    sources, options, methods, conditions, details = batch
    shared = map(Memo(loads).__getitem__, methods)
    return list(map(ItemContent, sources, parsed(options), shared, conditions, parsed(details)))


def _expected(task: Answering, item: ItemContent, correct: int) -> str:
    """The right option or, on a scale, the range of points that pass."""
    if not on_a_scale(task):
        return item.options[correct]
    right = [text for k, text in enumerate(item.options) if task.passes([k], correct, item.details)]
    return " to ".join(dict.fromkeys((right[0], right[-1])))


def _all_expected(study: Study, items: list[ItemContent], keys: Sequence) -> list[str | None]:
    task, rows = answering(study.task), zip(items, keys, strict=True)
    return [None if key is None else _expected(task, item, key) for item, key in rows]


def _judgments(study: Study, numbers: ItemNumbers, tally: Tally) -> Batches:
    task, people = task_files(study.task), Annotator.objects.enrolled(study)
    names, indexes = item_columns(study), Memo(loads).__getitem__
    pseudonym, is_excluded, list_number = (
        dict(people.values_list("pk", name)).__getitem__
        for name in ("pseudonym", "excluded", "list_number")
    )
    further_cells = getattr(task, "further_cells", None)
    computed: dict = getattr(task, "computed_details", lambda study: {})(study)
    answers = study.answers.exclude(annotator__in=study.annotators.exclude(pk__in=people))
    fields: tuple = (
        *("annotator_id", "item_id", "response_ms", "server_ms", "answered_at", "number"),
        *("gold", "rejected", "correct", "late", "impossible_time", raw("order"), raw("choice")),
        *("item__correct", *content_fields("item__")),
        *["pk", raw("details")] * bool(further_cells),  # each cell that is fetched takes time
        *[raw("item__columns")] * bool(names),
    )
    for batch in column_batches(answers.order_by("pk"), *fields):
        who, item, ms, server_ms, at, trial = batch[:6]
        gold, rejected, correct, late, impossible = map(truths, batch[6:11])
        (order, choice, key), items = batch[11:14], contents(batch[14:19])
        orders = list(map(indexes, order))
        cells = list(zip(*map(task.answer_cells, items, orders, map(indexes, choice)), strict=True))
        excluded = list(map(or_, rejected, map(is_excluded, who)))
        if count := getattr(task, "count", None):
            counts = [not left_out for left_out in map(or_, gold, excluded)]
            count(tally, *(list(compress(column, counts)) for column in cells))
        times = [text and datetime.fromisoformat(f"{text.removesuffix(_UTC)}{_UTC}") for text in at]
        common = (
            *(gold, excluded, ms, times, numbers(item).tolist(), trial),
            *(_all_expected(study, items, key), correct, late, [study.simulated] * len(who)),
            *(server_ms, impossible),
        )
        columns = [list(map(pseudonym, who)), *around(task.ANSWER_COLUMNS, cells, common)]
        if further_cells:
            details = map(computed.get, batch[19], parsed(batch[20], "{}"))
            rows = map(further_cells, items, map(list_number, who), details)
            columns += zip(*rows, strict=True)
        if names:
            columns += zip(*map(own_cells, repeat(names), batch[-1], orders), strict=True)
        yield columns


def _items(study: Study, numbers: ItemNumbers) -> Batches:
    task, names = task_files(study.task), item_columns(study)
    fields = ("pk", "kind", "correct", "retired", "target", "answered", raw("columns"))
    batches = column_batches(study.items.order_by("pk"), *fields, *content_fields())
    for pk, kind, key, retired, target, answered, own, *content in batches:
        items, are_real = contents(content), list(map(Kind.REAL.value.__eq__, kind))
        counts = (
            [count if real else None for count, real in zip(column, are_real, strict=True)]
            for column in (target, answered)
        )
        common = (kind, _all_expected(study, items, key), truths(retired), *counts)
        cells = list(zip(*map(task.item_cells, items), strict=True))
        columns = [numbers(pk).tolist(), *around(task.ITEM_COLUMNS, cells, common)]
        if names:
            columns += zip(*map(own_cells, repeat(names), own), strict=True)
        yield columns


def _annotators(study: Study) -> Sheet:
    people = Annotator.objects.enrolled(study).exclude(status=Status.WITHDRAWN).order_by("pk")
    questions = sorted({key for each in people.values_list("details", flat=True) for key in each})
    decisions = Decision.objects.filter(annotator__study=study, excluded=True).order_by("pk")
    reasons = dict(decisions.values_list("annotator_id", "reason"))
    consent = dict(study.consent_versions.values_list("pk", "digest"))
    columns = list(ANNOTATOR_COLUMNS)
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
    return Sheet("annotators", description, columns, in_batches(rows), key="annotator")
