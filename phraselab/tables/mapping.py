"""Matching a file's columns to the ones that a task needs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phraselab.errors import InputError
from phraselab.tables.cells import name_key
from phraselab.tables.reading import read_table
from phraselab.tables.table import Table

PREVIEW_ROWS = 8
_STIMULUS_NAMES = ("stimulus", "stimuli", "stim")
_TEXT_NAMES = ("text", "phrase", "sentence", "word", "content")
_NUMBERING = re.compile(
    r"|#|id|no|nr|num|number|index|row|(item|stimulus|stim|trial)(id|no|number)"
)


@dataclass(frozen=True)
class Field:
    """A column that a task needs."""

    name: str
    label: str
    required: bool = True
    aliases: Sequence[str] = ()  # other names it goes by
    position: int | None = None  # where to look when no name matches
    help_text: str = ""


def names_of(fields: Sequence[Field]) -> list[str]:
    """Every name that the fields go by: what `read_table` should expect."""
    return [name for field in fields for name in (field.name, *field.aliases)]


def guess_mapping(table: Table, fields: Sequence[Field]) -> dict[str, str]:
    """{field name: column}, by name and then by position. Unmatched fields are left out."""
    mapping: dict[str, str] = {}
    for field in fields:
        if (found := table.find(field.name, *field.aliases)) and found not in mapping.values():
            mapping[field.name] = found
    for place, field in enumerate(fields):
        position = place if field.position is None and not table.has_header else field.position
        if field.name in mapping or position is None or position >= len(table.columns):
            continue
        column = table.columns[position]
        if table.has_header:
            column = _likelier(column, [c for c in table.columns if c not in mapping.values()])
        if column not in mapping.values():
            mapping[field.name] = column
    return mapping


def _likelier(column: str, free: list[str]) -> str:
    """A column's place counts for less than a name that says "stimulus", or says "row number"."""
    keys = {each: re.sub(r"[_.]", "", name_key(each)) for each in (*free, column)}
    better = [each for each in free if keys[each] in _STIMULUS_NAMES]
    if _NUMBERING.fullmatch(keys[column]):
        better += [each for each in free if keys[each] in _TEXT_NAMES]
        better += [each for each in free if not _NUMBERING.fullmatch(keys[each])]
    return next(iter(better), column)


def check_names(fields: Sequence[Field], chosen: Mapping[str, str]) -> None:
    """Refuse a mapping to a field that does not exist."""
    known = [field.name for field in fields]
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"No column can be mapped to “{unknown[0]}”; use {', '.join(known)}.")


def apply_mapping(
    table: Table, fields: Sequence[Field], chosen: Mapping[str, str], *, others: bool = False
) -> Table:
    """The table under the fields' names. `chosen` overrides the guess; "" means no column.

    With `others`, the columns that no field takes follow under their own names.
    """
    check_names(fields, chosen)
    if not any(chosen.values()):
        table.check_header()
    mapping = {**guess_mapping(table, fields), **chosen}
    selected: dict[str, str | int] = {}
    for field in fields:
        if mapping.get(field.name):
            selected[field.name] = table.position(mapping[field.name])
        elif field.required:
            raise InputError(
                f"{table.name} needs a column for “{field.name}”. "
                f"Its columns are: {', '.join(table.columns[:30])}."
            )
    taken = list(selected.values())
    if len(set(taken)) < len(taken):
        raise InputError("One column was chosen twice. Choose a different column for each.")
    reserved = {name_key(field.name) for field in fields}
    for position, name in enumerate(table.columns if others else ()):
        if position not in taken and name_key(name) not in reserved:
            selected[name] = name
    return table.select(selected)


def choose(table: Table, field: Field, column: str | None) -> dict[str, str]:
    """The mapping that a command's --column stands for: a name, or a number from 1."""
    if column and column.isdecimal() and int(column) and not table.has(column):
        table.check_header()
        column = table.columns[table.position(int(column) - 1)]
    return {field.name: column} if column else {}


def preview(source: Path, name: str, **options: Any) -> tuple[Table, int]:
    """The first rows of a file that has been read to its end, and how many rows it has."""
    table = read_table(source, name, **options)
    return table.head(PREVIEW_ROWS), len(table)
