"""From a file to a Table."""

import math
import re
from array import array
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, zip_longest
from pathlib import Path
from typing import Any

from phraselab.errors import InputError
from phraselab.tables.cells import Memo, are_clean, name_key
from phraselab.tables.layout import (
    SAMPLE_ROWS,
    USUAL_NAMES,
    find_start,
    rows_under_header,
    uncommented,
)
from phraselab.tables.memory import without_cycle_collection
from phraselab.tables.sources import MAX_CELLS, MAX_COLUMNS, TableSource, open_source, too_large
from phraselab.tables.table import Table

_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d\d?")
_BATCH_ROWS = 500  # few enough to stay in the processor's cache while they are turned to columns
_PROBED_CELLS = 16
# Characters. For fewer, and so for all that the web process reads itself, pyarrow is not loaded.
LARGE_TEXT = 10_000_000


@without_cycle_collection()
def read_table(
    source: Path | str | bytes,
    name: str = "",
    *,
    header: bool | None = None,
    expect: Collection[str] = (),
    encoding: str | None = None,
) -> Table:
    """Read CSV, TSV, a plain list, xlsx, xls, ods, Parquet or JSON Lines, compressed or not.

    `source` is a path or the file's bytes; `name` is what messages call it. Titles above the
    table and empty rows are left out. `header` says whether the table starts with column names;
    by default it does if it has names that you `expect`. See `Table.check_header` for a row that
    only looks like names. `encoding` overrules the one detected. A file without data is an error.
    """
    if not isinstance(source, bytes):
        source = Path(source)
        name = name or source.name
    name = name or "The table"
    names = USUAL_NAMES | {name_key(column) for column in expect if column}
    opened = open_source(source, name, names, encoding)
    semicolons = opened.delimited is not None and opened.delimited.separator == ";"
    table = Table(name, [], [], [], continental=semicolons, notes=opened.notes)
    table.na_is_word, table.format = opened.na_is_word, opened.format
    if opened.columns is None:
        rows, first_number = _below_the_header(table, opened, header, names)
    else:
        table.columns, rows, first_number = opened.columns, opened.rows, 1
    _fill(table, _batches(table, opened, rows, first_number - 1), first_number)
    if not table.row_numbers:
        raise InputError(f"{name} has no rows of data.")
    _name_columns(table)
    top = (cell for cells in table.cells for cell in cells[:SAMPLE_ROWS])
    table.continental |= any(map(_DECIMAL_COMMA.fullmatch, top))
    _drop_total_row(table)
    return table


def read_further_table(path: Path, *, header: bool | None = None, **options: Any) -> Table:
    """A command's second file. `header` was said of the first, so it only settles a doubt."""
    table = read_table(path, **options)
    if table.header_doubt and header is not None:
        return read_table(path, header=header, **options)
    return table


def _below_the_header(
    table: Table, source: TableSource, header: bool | None, names: Collection[str]
) -> tuple[Iterator[Sequence[str]], int]:
    """Set the table's header. Returns the rows of data and the number of the first."""
    empty, rows = 0, source.rows
    for row in rows:
        if any(map(source.clean, row)):
            break
        empty += 1
    else:
        raise InputError(f"{table.name} is empty.")
    top = [row, *islice(rows, SAMPLE_ROWS)]
    if max(map(len, top)) > MAX_COLUMNS:
        raise too_large(table.name, f"{MAX_COLUMNS:,} columns")
    sample = [list(map(source.clean, row)) for row in top]
    start, table.has_header, is_certain = find_start(sample, names)
    if header is False and table.has_header and not is_certain:
        start = 0  # what stood above the supposed header is data too
    if header is not None:
        table.has_header = header
    elif not is_certain:
        table.header_doubt = f"row {empty + start + 1} (“{_shown(sample[start])}”)"
    if start:
        table.notes.append(
            f"Left out what stands above row {empty + start + 1}: “{_shown(sample[0])}”."
        )
    if table.has_header:
        table.columns = uncommented(sample[start], names)
        start += 1
        if extra := rows_under_header(sample[start:]):
            table.notes.append(f"Left out row {empty + start + 1}, which describes the columns.")
            start += extra
    return chain(top[start:], rows), empty + start + 1


def _shown(row: Sequence[str]) -> str:
    return ", ".join(filter(None, row))[:60]


def _batches(
    table: Table, source: TableSource, rows: Iterator[Sequence[str]], skipped: int
) -> Iterator[list[Sequence[str]]]:
    """The `rows` below the `skipped` ones, some at a time, as cleaned columns."""
    clean, count, width = partial(_clean, Memo(source.clean)), 0, max(len(table.columns), 1)
    while batch := list(islice(rows, _BATCH_ROWS)):
        is_first, count, width = not count, count + len(batch), max(width, *map(len, batch))
        if width > MAX_COLUMNS or count * width > MAX_CELLS:
            raise too_large(table.name, f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells")
        if is_first and source.delimited and len(source.delimited.text) > LARGE_TEXT:
            from phraselab.tables.even_rows import even_columns

            if whole := even_columns(source.delimited, skipped, max(map(len, batch)), clean):
                whole += [[""] * len(whole[0])] * (width - len(whole))
                yield whole
                return
        columns = list(map(clean, zip_longest(*batch, fillvalue="")))
        yield columns + [[""] * len(batch)] * (width - len(columns))


def _fill(table: Table, batches: Iterator[list[Sequence[str]]], number: int) -> None:
    numbers = array("L")
    table.row_numbers = numbers
    cells = table.cells = [[] for _ in table.columns]
    # Files joined end to end repeat their header; but "left" against "right" may be a real pair.
    header = tuple(table.columns) if len(table.columns) > 2 else None
    for columns in batches:
        batch_numbers: Sequence[int] = range(number, number + len(columns[0]))
        number += len(batch_numbers)
        if "" in columns[0] or (header and header[0] in columns[0]):
            keep = [any(row) and row != header for row in zip(*columns, strict=True)]
            columns = [list(compress(column, keep)) for column in columns]
            batch_numbers = list(compress(batch_numbers, keep))
        cells += [[""] * len(numbers) for _ in range(len(columns) - len(cells))]
        for column in cells:
            column += columns.pop(0)  # so that a large table is never held twice
        numbers.extend(batch_numbers)


def _clean(cleaned: Memo, cells: Sequence[str]) -> Sequence[str]:
    """The cells, cleaned. To save memory, equal ones become one object."""
    if len(cleaned) > 500_000:
        cleaned.clear()
    if not are_clean(cells):
        return list(map(cleaned.__getitem__, cells))
    first = cells[:_PROBED_CELLS]
    if cleaned.keys().isdisjoint(first):  # times and ids never recur, and would crowd out the rest
        cleaned.update(zip(first, first, strict=True))
        return cells
    return list(map(cleaned.setdefault, cells, cells))


def _name_columns(table: Table) -> None:
    """Number the unnamed columns, and drop those of them that are empty."""
    named = len(table.columns)
    beyond = table.cells[named:] if table.has_header else []
    if strays := [next(i for i, cell in enumerate(c) if cell) for c in beyond if any(c)]:
        raise table.error(
            min(strays),
            f"it has more cells than the header's {named}. "
            "Put quotes around text that holds the separator, or name every column.",
        )
    kept = [
        (name, cells)
        for name, cells in zip_longest(table.columns, table.cells, fillvalue="")
        if name or any(cells)
    ]
    table.columns = [name or f"column {place}" for place, (name, _) in enumerate(kept, 1)]
    table.cells = [cells for _, cells in kept]  # type: ignore[misc]


def _drop_total_row(table: Table) -> None:
    """Leave out a last row called Total, if it does add up a column."""
    labels = {cells[-1].lower().rstrip(":") for cells in table.cells}
    if len(table) < 3 or not labels & {"total", "totals", "sum", "grand total"}:
        return
    for position in range(len(table.columns)):
        try:
            *numbers, last = table.numbers(position)
        except InputError:
            continue
        if last and math.isclose(sum(filter(None, numbers)), last, rel_tol=1e-3):
            table.notes.append(f"Left out the totals in row {table.row_numbers[-1]}.")
            table.row_numbers = table.row_numbers[:-1]
            table.cells = [cells[:-1] for cells in table.cells]
            return
