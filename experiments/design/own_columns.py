"""The researcher's own columns in an uploaded table, which reach exports and models untouched.

`Item.columns` and `Stimulus.columns` hold them by name, without empty cells. A value is a text; on
an item it may instead be a list of texts, one for each option. The names are kept in the study's
provenance, so that listing them needs no pass over the items.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from typing import Any

from django.db.models import QuerySet

from common.phrasing import quoted
from experiments.models import MAX_TEXT_LENGTH, Item, Study
from experiments.storage.bulk import json_or_null, update_column, with_ids
from experiments.storage.edits import Edit
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import name_key

MOST_COLUMNS = 200
GROUP = "item_group"  # the one name with a meaning; a mere "group" is often a category

Cells = dict[str, list[str]]  # by column
Values = dict[str, Any]  # of one row


def own_columns(table: Table, used: Collection[str]) -> Cells:
    """The cells of each column that is not `used` and not empty, under its name in the file."""
    columns = {
        table.original_name(name): cells
        for name, cells in zip(table.columns, table.cells, strict=True)
        if name not in used and any(cells)
    }
    for name, cells in columns.items():
        if len(longest := max(cells, key=len)) > MAX_TEXT_LENGTH:
            problem = f"{quoted(name)} is longer than the limit of {MAX_TEXT_LENGTH:,} characters."
            raise table.error(cells.index(longest), problem)
    return columns


def values_in(columns: Cells, row: int) -> Values | None:
    """One row of `own_columns`, as it is stored."""
    return {name: cells[row] for name, cells in columns.items() if cells[row]} or None


def group_numbers(study: Study, columns: Cells) -> list[int | None] | None:
    """Each row's `Item.group` if there is a column item_group. A known label keeps its number."""
    if not (names := [name for name in columns if name_key(name) == GROUP]):
        return None
    numbers: dict[str, int] = {}
    grouped: Any = study.items.filter(group__isnull=False, columns__isnull=False)
    for number, values in grouped.values_list("group", "columns"):
        numbers |= {label: number for name, label in values.items() if name_key(name) == GROUP}
    unused = count(max(numbers.values(), default=0) + 1)
    for label in columns[names[0]]:
        if label and label not in numbers:
            numbers[label] = next(unused)
    return list(map(numbers.get, columns[names[0]]))


def item_columns(study: Study) -> list[str]:
    """The names in the study's `Item.columns`."""
    return study.provenance.get("item_columns", [])


def stimulus_columns(study: Study) -> list[str]:
    """The names in the study's `Stimulus.columns`."""
    return study.provenance.get("stimulus_columns", [])


def record_item_columns(edit: Edit, names: Iterable[str]) -> None:
    """Note the names of columns that this edit stores on items."""
    if joined := _joined(item_columns(edit.study), names):
        edit.record(item_columns=joined)


def record_stimulus_columns(edit: Edit, names: Iterable[str]) -> None:
    """Note the names of columns that this edit stores on stimuli."""
    if joined := _joined(stimulus_columns(edit.study), names):
        edit.record(stimulus_columns=joined)


def add_item_values(edit: Edit, rows: Sequence[tuple[int, Values | None]]) -> None:
    """Give each item, by its id, these values beside or in place of its own. "" removes one."""
    edit.for_batches(_add_item_values, [row for row in rows if row[1]])


def _add_item_values(rows: list[tuple[int, Values]]) -> None:
    stored = dict(with_ids(Item, dict(rows)).values_list("pk", "columns"))
    merged = [((stored.get(pk) or {}) | new, pk) for pk, new in rows]
    filled = (({k: v for k, v in values.items() if v} or None, pk) for values, pk in merged)
    update_column(Item, "columns", ((json_or_null(values), pk) for values, pk in filled))


def forget_item_columns(edit: Edit, names: Collection[str], staying: QuerySet[Item]) -> None:
    """Strike from the record those of the names that none of the `staying` items has."""
    stored = staying.exclude(columns=None).values_list("columns", flat=True)
    if names and (
        gone := set(names).difference(chain.from_iterable(filter(None, stored.iterator())))
    ):
        edit.record(item_columns=[name for name in item_columns(edit.study) if name not in gone])


def free_names(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    """The names for a table that has the columns `taken` already: a clash gets `own_` in front."""
    used, free = {name.casefold() for name in taken}, []
    for name in names:
        while name.casefold() in used:
            name = f"own_{name}"
        used.add(name.casefold())
        free.append(name)
    return free


def _joined(known: list[str], new: Iterable[str]) -> list[str]:
    names = list(dict.fromkeys([*known, *new]))
    if len(names) > MOST_COLUMNS:
        raise InputError(f"A study takes at most {MOST_COLUMNS} columns of your own.")
    return names
