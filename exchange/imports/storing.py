"""Importing judgments that were collected elsewhere: all or nothing, and each only once.

An import is one edit of the study (see `experiments.edits`). Its answers and people are written in
short transactions while nobody sees them, and appear together when its record says so.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from accounts.teams import log_change
from common.phrasing import counted
from exchange.export.columns import ITEM_ID
from exchange.imports.enrolling import Enrolment
from exchange.imports.items import Items
from exchange.imports.model_answers import store_model_rows
from exchange.imports.options import Options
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

_ROWS_PER_REPORT = 10_000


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
        record, new_items = None, 0
        if fresh:
            record = stage_record(edit, rows, len(fresh), len(people.names), user)
            new_items = _stage_answers(edit, record, rows, fresh, items, people, removal, progress)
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
            "notes": rows.notes,
        }
    return edit.result


def _stage_answers(
    edit: Edit,
    record: Import,
    rows: ImportedRows,
    fresh: Sequence[int],
    items: Items,
    people: Enrolment,
    removal: Removal | None,
    progress: Progress,
) -> int:
    """Write what the `fresh` rows add, and note the steps that show it. Returns the new items."""
    progress(0.3, "Storing the items")
    counts = ItemCounts()
    for row in fresh:
        if not (rows.gold[row] or rows.excluded[row] or rows.names[row] in people.excluded):
            counts.count(items.ids[row], items.orders[row])
    on_stored_items = list(counts.changes())
    whole_run, edit.run = edit.run, edit.run.within(0.1, 0.6)
    new_items = items.add(edit, fresh, counts, record.number)
    edit.run = whole_run
    people.add(edit, record)
    tallies, extras = Tallies(edit.study), _extra_columns(rows, people)
    insert_in_pieces(
        Answer,
        [*COLUMNS, *extras],
        _answer_rows(rows, fresh, items, people, tallies, list(extras.values()), progress),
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
        extras["rejected"] = [marked and name not in people.excluded for marked, name in pairs]
    return extras


def _answer_rows(
    rows: ImportedRows,
    fresh: Sequence[int],
    items: Items,
    people: Enrolment,
    tallies: Tallies,
    extras: list[list],
    progress: Progress,
) -> Iterator[tuple]:
    ids, trials, encoded = people.ids, people.last_trials, Memo(as_json)
    impossible = rows.exported.get("impossible_time")
    for done, batch in enumerate(batches(fresh, _ROWS_PER_REPORT)):
        progress(0.55 + 0.35 * done * _ROWS_PER_REPORT / len(fresh), "Storing the answers")
        for row in batch:
            name, item, ms = rows.names[row], items.ids[row], rows.response_ms[row]
            who, order, choice = ids[name], items.orders[row], items.choices[row]
            rejected = rows.excluded[row] and name not in people.excluded
            graded = tallies.count(who, item, order, choice, ms, rejected)
            if impossible:
                tallies.people[who].person.impossible_times += impossible[row]
            trials[who] += 1
            # UTC without its zone, as both databases take it. Django's adapter is much slower.
            at = (moment := rows.answered_at[row]) and moment.isoformat(" ")[:-6]
            values = (who, item, trials[who], encoded[order], encoded[choice], *graded, ms, at)
            yield (*values, *(column[row] for column in extras)) if extras else values
