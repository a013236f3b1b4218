"""From a table of judgments to checked rows. Nothing is stored here."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from statistics import median
from typing import NamedTuple

from exchange.imports.columns import is_crowdflower, is_our_export
from exchange.imports.given import Given
from exchange.imports.people import UNKNOWN, storable
from exchange.imports.wide import NO_ANSWER, unroll
from exchange.task_types import exchange_type
from experiments.editing import counted
from experiments.models import Study
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import Memo

_LONGEST_MS = 2**31 - 1
_STATUSES = {"rejected": "true", "approved": "false", "submitted": "false"}


class Row(NamedTuple):
    number: int  # in the file
    person: str
    excluded: bool
    given: Given
    gold: bool
    response_ms: int | None
    answered_at: datetime | None


def read_rows(
    study: Study, file: Table, mapping: Mapping[str, str], day_first: bool | None, notes: list[str]
) -> list[Row]:
    if file.has("simulated") and any(file.flags("simulated")) and not study.simulated:
        raise InputError(f"{file.name} holds simulated answers, which never enter a real study.")
    task = exchange_type(study.task)
    table = unroll(file, mapping)
    answered = [cell not in NO_ANSWER for cell in table.text(task.ANSWER_FIELD)]
    if not any(answered):
        raise InputError(f"{file.name}: “{mapping[task.ANSWER_FIELD]}” is empty in every row.")
    if unanswered := answered.count(False):
        notes.append(f"Skipped {counted(unanswered, 'question')} without an answer.")
        table = table.where(answered)
    if day_first is None and is_crowdflower(file):
        day_first = False
    size = len(table)
    times = table.times("answered_at", day_first=day_first) if table.has("answered_at") else None
    rows = list(
        map(
            Row,
            table.row_numbers,
            _people(table, notes),
            _excluded(table),
            task.read_answers(study, table, notes),
            table.flags("gold") if table.has("gold") else [False] * size,
            _response_times(table, notes),
            times or [None] * size,
        )
    )
    if times and all(times) and not is_our_export(file):  # reports come sorted by item
        rows = [rows[index] for index in sorted(range(size), key=times.__getitem__)]  # type: ignore[arg-type]
    return rows


def _people(table: Table, notes: list[str]) -> list[str]:
    if table.has("annotator"):
        return list(map(Memo(storable).__getitem__, table.text("annotator", required=True)))
    notes.append("No column names the annotator, so all these answers count as one person's.")
    return [UNKNOWN] * len(table)


def _excluded(table: Table) -> list[bool]:
    if not table.has("excluded"):
        return [False] * len(table)
    cells = [_STATUSES.get(cell.lower(), cell) for cell in table.text("excluded")]
    return replace(table, columns=["excluded"], cells=[cells]).flags("excluded")


def _response_times(table: Table, notes: list[str]) -> list[int | None]:
    if not table.has("response_ms"):
        return [None] * len(table)
    values, name = table.numbers("response_ms"), table.original_name("response_ms")
    known = [value for value in values if value is not None]
    # Nobody judges in 50 ms, and many programs record seconds.
    unit = 1000 if known and "ms" not in name.lower() and median(known) < 50 else 1
    if unit > 1:
        notes.append(f"“{name}” was read as seconds.")
    for row, value in enumerate(values):
        if value is not None and not 0 <= value * unit <= _LONGEST_MS:
            raise table.error(row, f"{value:g} in “{name}” cannot be a response time.")
    return [None if value is None else round(value * unit) for value in values]
