"""Rows that hold several judgments, as in MTurk batches: `Answer.Choice#` stands for each."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import orjson

from phraselab.errors import InputError
from phraselab.tables import Table

LISTED = "options"  # the one field whose numbered columns make up a single judgment


def patterns(table: Table) -> list[str]:
    """Each name with # for a number that varies among the table's columns."""
    counts = Counter(
        f"{name[: number.start()]}#{name[number.end() :]}"
        for name in table.columns * table.has_header
        for number in re.finditer(r"\d+", name)
    )
    return [pattern for pattern, count in counts.items() if count > 1]


def members(table: Table, pattern: str) -> dict[int, str]:
    """The columns that a pattern stands for, by their number. A plain name stands for none."""
    if pattern.count("#") != 1 or table.has(pattern):
        return {}
    expression = re.compile(r"(\d{1,6})".join(map(re.escape, pattern.split("#"))), re.IGNORECASE)
    found = filter(None, map(expression.fullmatch, table.columns))
    return dict(sorted((int(match[1]), match[0]) for match in found))


def unroll(table: Table, mapping: Mapping[str, str]) -> Table:
    """One row per judgment, under the names that `mapping` gives."""
    groups = {field: members(table, name) for field, name in mapping.items()}
    plain = table.select({field: name for field, name in mapping.items() if not groups[field]})
    cells = dict(zip(plain.columns, plain.cells, strict=True))
    if listed := groups.pop(LISTED, None):
        rows = zip(*map(table.text, listed.values()), strict=True)
        cells[LISTED] = [orjson.dumps(list(filter(None, row))).decode() for row in rows]
    wide = {field: group for field, group in groups.items() if group}
    numbers = plain.row_numbers
    if wide:
        if len({tuple(group) for group in wide.values()}) > 1:
            names = " and ".join(f"“{mapping[field]}”" for field in wide)
            raise InputError(f"{table.name}: {names} must stand for the same numbers.")
        width = len(next(iter(wide.values())))
        cells = {
            field: [c for c in column for _ in range(width)] for field, column in cells.items()
        }
        numbers = [number for number in numbers for _ in range(width)]
        for field, group in wide.items():
            rows = zip(*map(table.text, group.values()), strict=True)
            cells[field] = list(chain.from_iterable(rows))
    return replace(
        plain,
        columns=list(cells),
        cells=list(cells.values()),
        row_numbers=numbers,
        renamed=dict(mapping),
    )
