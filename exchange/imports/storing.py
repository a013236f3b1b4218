"""Importing judgments that were collected elsewhere: all or nothing, and each only once."""

import hashlib
from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from typing import Any

from orjson import dumps, loads

from accounts.teams import log_change
from exchange.imports.columns import is_our_export, settle_mapping
from exchange.imports.people import People
from exchange.imports.reading import Row, read_rows
from exchange.snapshot import raw, stream
from exchange.task_types import exchange_type
from experiments.editing import changing, check_texts, counted, quoted
from experiments.models import MAX_SENTENCE_LENGTH, Item, Kind, Study
from judgments.ready_made import ReadyAnswer, store_answers
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection

Items = dict[Hashable, tuple[int, list[str]]]  # key -> the item's id and options
Pending = tuple[Row, int, list[int], list[int]]  # a row with its item, order and choice


@without_cycle_collection()
def import_judgments(
    *,
    study: Study,
    table: Table,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    user: Any = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Add the table's answers, with any items and people that the study lacks.

    `columns` overrules our guess of which column is which.
    """
    progress(0, "Checking the rows")
    notes = list(table.notes)
    mapping = settle_mapping(study.task, table, columns or {})
    rows = read_rows(study, table, mapping, day_first, notes)
    digest = hashlib.sha256(dumps([study.created_at, mapping, table.cells])).hexdigest()[:32]
    with changing(study):
        progress(0.3, "Matching the items")
        earlier = study.provenance.get("imports", [])
        # This also holds where people cannot be matched: after erasure, or in a restored study.
        repeat = any(each["digest"] == digest for each in earlier)
        if repeat:
            notes.append("This file has been imported before.")
        pending, new_items = ([], 0) if repeat else _with_items(study, rows, table.name)
        people = People(study, pseudonymous=is_our_export(table))
        fresh = _not_yet_stored(study, pending, people, notes)
        persons = dict.fromkeys((row.person, row.excluded) for row, *_ in fresh)
        new_people = people.add(persons, file_name=table.name, user=user)
        progress(0.6, "Storing the answers")
        ids = {person: people.id_of(person) for person in persons}
        answers = [
            ReadyAnswer(
                ids[row.person, row.excluded], item, order, choice, row.response_ms, row.answered_at
            )
            for row, item, order, choice in fresh
        ]
        store_answers(study=study, answers=answers)
        summary = f"Imported {counted(len(fresh), 'answer')} from {table.name}"
        if fresh:
            this = {"file": table.name, "answers": len(fresh), "digest": digest}
            study.record(imports=[*earlier, this])
            log_change(study.team, user, summary)
        progress(0.99, "Storing the answers")  # the last chance to cancel
    return {
        "summary": f"{summary}.",
        "added": len(fresh),
        "skipped": len(rows) - len(fresh),
        "annotators": len(new_people),
        "items": new_items,
        "columns": mapping,
        "notes": notes,
    }


def _with_items(study: Study, rows: list[Row], file_name: str) -> tuple[list[Pending], int]:
    """Each row in terms of a stored item, and how many items had to be added."""
    task = exchange_type(study.task)
    keys = [task.item_key(*row.given.question[:2], row.gold) for row in rows]
    first: dict[Hashable, Row] = {}
    for key, row in zip(keys, rows, strict=True):
        if key not in first or (first[key].given.expected is None and row.gold):
            first[key] = row
    items = _stored_items(study, first)
    missing = [row for key, row in first.items() if key not in items]
    if missing:
        if real := [row.given.question for row in missing if not row.gold]:
            task.add_items(study, real)
        _add_gold(study, [row for row in missing if row.gold])
        items = _stored_items(study, first)
    shared, pending = Memo(list), []
    for key, row in zip(keys, rows, strict=True):
        question = row.given.question
        if key not in items:
            raise InputError(
                f"{file_name}, row {row.number}: {quoted(question.source)} has other candidates "
                "in this study, or in another row."
            )
        item, options = items[key]
        order = tuple(map(options.index, question.options))
        choice = tuple(map(order.__getitem__, row.given.picks))
        pending.append((row, item, shared[order if question.ordered else ()], shared[choice]))
    return pending, len(missing)


def _stored_items(study: Study, wanted: Collection[Hashable]) -> Items:
    item_key, found = exchange_type(study.task).item_key, {}
    items = study.items.filter(kind__in=[Kind.REAL, Kind.GOLD]).order_by("-retired", "pk")
    for pk, source, text, kind in stream(items.values_list("pk", "source", raw("options"), "kind")):
        options = loads(text)
        if (key := item_key(source, options, kind == "gold")) in wanted:
            found[key] = (pk, options)
    return found


def _add_gold(study: Study, rows: list[Row]) -> None:
    """Gold without a right answer is retired at once: it can judge nobody."""
    for row in rows:
        check_texts(row.given.question.options, MAX_SENTENCE_LENGTH)
    Item.objects.bulk_create(
        Item(
            study=study,
            kind=Kind.GOLD,
            source=question.source,
            options=question.options,
            correct=expected,
            retired=expected is None,
        )
        for question, _, expected in (row.given for row in rows)
    )


def _not_yet_stored(
    study: Study, pending: list[Pending], people: People, notes: list[str]
) -> list[Pending]:
    """A person may have given one answer twice, so equal answers are matched one for one.

    Times play no part in matching stored answers: a spreadsheet rounds them on saving.
    """
    choices = Memo(lambda text: tuple(loads(text)))
    answers = study.answers.values_list("annotator_id", "item_id", raw("choice"))
    stored = Counter((people.names.get(who), item, choices[c]) for who, item, c in stream(answers))
    identity = Memo(people.identity)
    fresh, seen = [], set()
    known = withdrawn = repeated = 0
    disputed = set()
    for entry in pending:
        row, item, _, choice = entry
        key = (identity[row.person], item, tuple(choice))
        if key[0] in people.withdrawn:
            withdrawn += 1
        elif row.answered_at and (key, row.answered_at) in seen:
            repeated += 1
        elif stored.get(key):
            stored[key] -= 1
            known += 1
            if row.excluded and people.still_counts(row.person):
                disputed.add(row.person)
        else:
            fresh.append(entry)
        if row.answered_at:
            seen.add((key, row.answered_at))
    for count, reason in (
        (known, "that the study already has"),
        (repeated, "repeated in the file with the same time"),
        (withdrawn, "by people who withdrew"),
    ):
        if count:
            notes.append(f"Skipped {counted(count, 'answer')} {reason}.")
    if disputed:
        notes.append(
            f"The file excludes {counted(len(disputed), 'annotator')} whose earlier answers count "
            "here. Exclude them on the Annotators page if you agree."
        )
    return fresh
