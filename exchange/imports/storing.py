"""Importing judgments that were collected elsewhere: all or nothing, and each only once.

An import is one edit of the study (see `experiments.edits`). Its answers and people are written in
short transactions while nobody sees them, and appear together when its record says so.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, compress, count, repeat
from operator import not_, or_
from typing import Any

import orjson

from accounts.teams import log_change
from common.phrasing import counted
from exchange.export.columns import ITEM_ID
from exchange.imports.enrolling import Enrolment
from exchange.imports.items import Items
from exchange.imports.model_answers import store_model_rows
from exchange.imports.options import Options
from exchange.imports.own_columns import KeptColumns
from exchange.imports.people import Namesakes
from exchange.imports.reading import ImportedRows, read_rows
from exchange.imports.recognising import recognise
from exchange.imports.records import import_to_replace, publish, review_flags, stage_record
from exchange.imports.undoing import Removal
from experiments.models import Study
from experiments.storage.bulk import as_json, batches, insert_in_pieces
from experiments.storage.edits import Edit, editing
from jobs.run import Run
from judgments.imported import Import
from judgments.models import Answer
from judgments.outside_answers import COLUMNS, ItemCounts, Tallies, count_on_items, count_on_people
from phraselab.progress import Progress, silent
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection

_ROWS_AT_ONCE = 2_000


def import_judgments(
    *,
    study: Study,
    table: Table,
    columns: Mapping[str, str] | None = None,
    options: Options | None = None,
    user: Any = None,
    run: Run | None = None,
) -> dict[str, Any]:
    """Read a table's rows and store them. Call the two apart to let go of a large table between."""
    rows = read_rows(study, table, columns, options or Options())
    return store_rows(study=study, rows=rows, user=user, run=run)


@without_cycle_collection()
def store_rows(
    *, study: Study, rows: ImportedRows, user: Any = None, run: Run | None = None
) -> dict[str, Any]:
    """Add a file's answers, with any items and people that the study lacks, and record that.

    If they could mean two things and their options do not say which, this raises `Unclear`.
    """
    if rows.options.model:
        return store_model_rows(study, rows, user, run)
    options, progress = rows.options, run.progress if run else silent
    with editing(study, run) as edit:
        progress(0.2, "Matching the items and people")
        replaced = import_to_replace(study, options)
        items, namesakes = Items(study, rows), Namesakes(study, set(rows.names))
        known, fresh = recognise(study, rows, items, namesakes, replaced)
        removal = Removal(edit, replaced) if replaced else None
        people = Enrolment(rows, fresh, known, namesakes, removal.leaving if removal else set())
        summary = f"Imported {counted(len(fresh), 'answer')} from {rows.file}"
        summary += f" in place of {replaced}" if replaced else ""
        record, new_items, own = None, 0, KeptColumns(items)
        if fresh:
            own.settle(edit, fresh, replaced)
            record = stage_record(edit, rows, len(fresh), len(people.names), user, own.kept)
            new_items = _stage_answers(
                edit, record, rows, fresh, items, own, people, removal, progress
            )
        elif removal:
            removal.hide()
        if removal:
            removal.delete()
            people.take_over(edit)
        if fresh or removal:
            edit.later(review_flags, study.pk)
            edit.at_commit(lambda: log_change(study.team, user, summary))
        progress(0.9, "Storing the answers")
        edit.result = {
            "summary": f"{summary}.",
            "import": record and record.number,
            "added": len(fresh),
            "skipped": rows.skipped + len(rows.answered) - len(fresh),
            "ties": rows.ties,
            "annotators": len(people.new),
            "items": new_items,
            "columns": rows.columns,
            "kept_columns": list(own.kept) if fresh else [],
            "unkept_columns": own.left_out if fresh else {},
            "notes": rows.notes,
        }
    return edit.result


def _stage_answers(
    edit: Edit,
    record: Import,
    rows: ImportedRows,
    fresh: Sequence[int],
    items: Items,
    own: KeptColumns,
    people: Enrolment,
    removal: Removal | None,
    progress: Progress,
) -> int:
    """Write what the `fresh` rows add, and note the steps that show it. Returns the new items."""
    progress(0.3, "Storing the items")
    counts = ItemCounts()
    marked = map(or_, rows.gold, rows.excluded)
    counts_in = bytes(map(not_, map(or_, marked, map(people.excluded.__contains__, rows.names))))
    for some in batches(fresh, _ROWS_AT_ONCE):
        counting = list(filter(counts_in.__getitem__, some))
        counts.count(_at(counting, items.ids), _at(counting, items.orders))
    on_stored_items = list(counts.changes()) if items.stored else []
    whole_run, edit.run = edit.run, edit.run.within(0.1, 0.6)
    new_items = items.add(edit, fresh, counts, record.number, own.values if own.kept else None)
    edit.run = whole_run
    people.add(edit, record)
    tallies, extras = Tallies(edit.study), _extra_columns(rows, people)
    insert_in_pieces(
        Answer,
        [*COLUMNS, *extras],
        chain.from_iterable(_answer_rows(rows, fresh, items, people, tallies, extras, progress)),
        study_id=edit.study.pk,
        imported_id=record.pk,
    )
    changes = tallies.changes(people.last_trials)
    new = {people.ids[name] for name in people.new}
    edit.for_batches(count_on_people, [change for change in changes if change[0] in new])
    people.reconsider_exclusions(edit, record)
    if removal:
        removal.hide(successor=record)
    else:
        edit.later(publish, record.pk, None)
    edit.for_batches(count_on_people, [change for change in changes if change[0] not in new])
    for change in on_stored_items:
        edit.for_batches(count_on_items, *change)
    return new_items


def _extra_columns(rows: ImportedRows, people: Enrolment) -> dict[str, list]:
    """The columns of `Answer` that most files leave at their defaults."""
    extras = {name: values for name, values in rows.exported.items() if name != ITEM_ID}
    if any(rows.excluded):
        pairs = zip(rows.excluded, rows.names, strict=True)
        extras["rejected"] = [
            bool(marked) and name not in people.excluded for marked, name in pairs
        ]
    return extras


def _answer_rows(
    rows: ImportedRows,
    fresh: Sequence[int],
    items: Items,
    people: Enrolment,
    tallies: Tallies,
    extras: dict[str, list],
    progress: Progress,
) -> Iterator[Iterator[tuple]]:
    """The values for `COLUMNS` and the `extras`, some rows at a time."""
    encoded = Memo(as_json).__getitem__
    trials = {who: count(last + 1) for who, last in people.last_trials.items()}
    for done, some in enumerate(batches(fresh, _ROWS_AT_ONCE)):
        progress(0.55 + 0.35 * done * _ROWS_AT_ONCE / len(fresh), "Storing the answers")
        parts = rows.names, items.ids, items.orders, items.choices, rows.response_ms
        names, item, order, choice, ms = (_at(some, part) for part in parts)
        who = list(map(people.ids.__getitem__, names))
        more = {name: _at(some, values) for name, values in extras.items()}
        rejected = more.get("rejected", repeat(False))
        graded = zip(*map(tallies.count, who, item, order, choice, ms, rejected), strict=True)
        for person in compress(who, more.get("impossible_time", ())):
            tallies.people[person].person.impossible_times += 1
        numbers = list(map(next, map(trials.__getitem__, who)))
        people.last_trials.update(zip(who, numbers, strict=True))
        shown = who, item, numbers, map(encoded, order), map(encoded, choice)
        times = _for_the_database(_at(some, rows.answered_at))
        yield zip(*shown, *graded, ms, times, *more.values(), strict=True)


def _at(rows: Sequence[int], column: Sequence[Any]) -> list[Any]:
    return list(map(column.__getitem__, rows))


def _for_the_database(moments: list[datetime | None]) -> list[str | None]:
    """UTC without its zone, as both databases take it. Django's adapter is many times slower."""
    naive = [moment and datetime.combine(moment, moment.time()) for moment in moments]
    return orjson.loads(orjson.dumps(naive).replace(b"T", b" "))
