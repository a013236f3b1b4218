"""Writing xlsx in bounded memory. Text is always stored as a string, so never as a formula."""

import math
import pickle
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from rustpy_xlsxwriter import Format, write_worksheets

from phraselab.tables.cells import as_text

_CELL_CHARACTERS = 32_767
_DAY, _DAY_ZERO = timedelta(days=1), datetime(1899, 12, 30, tzinfo=UTC)

Batch = list[Sequence[Any]]  # a list of columns


def write_workbook(
    path: Path, columns: list[str], batches: Iterable[Batch], per_sheet: int
) -> None:
    """A full sheet continues on the next."""
    # The writer must be told its sheets and formats first, so the cells wait in a file.
    with TemporaryFile(dir=path.parent) as waiting:
        sizes, formats = [], {}
        for batch in batches:
            kinds = [set(map(type, column)) - {type(None)} for column in batch]
            for name, found in zip(columns, kinds, strict=True):
                if datetime in found:
                    formats[name] = Format().set_num_format("yyyy-mm-dd hh:mm:ss")
            pickle.dump(list(map(_cells, batch, kinds)), waiting)
            sizes.append(len(batch[0]))
        waiting.seek(0)

        def records() -> Iterator[dict[str, Any]]:
            for _ in sizes:
                for row in zip(*pickle.load(waiting), strict=True):
                    yield dict(zip(columns, row, strict=True))

        rows = records() if sizes else iter([dict.fromkeys(columns)])  # for the header alone
        names = [f"Sheet{n + 1}" for n in range(math.ceil(sum(sizes) / per_sheet) or 1)]
        try:
            write_worksheets(
                [(name, islice(rows, per_sheet)) for name in names],
                path,
                bold_headers=True,
                freeze_panes={"general": {"row": 1}},
                column_width={"general": 20},
                column_formats={"general": formats},
            )
        except RuntimeError as error:  # how it reports a full disk
            raise OSError(str(error)) from error


def _cells(column: Sequence[Any], kinds: set[type]) -> Sequence[Any]:
    if kinds <= {int, bool}:
        return column
    if kinds == {str} and max(map(len, filter(None, column)), default=0) <= _CELL_CHARACTERS:
        return column
    return list(map(_cell, column))


def _cell(value: Any) -> Any:
    if value is None or (isinstance(value, int | float) and math.isfinite(value)):
        return value
    if isinstance(value, datetime):  # as days, since the writer would drop the milliseconds
        return ((value if value.tzinfo else value.replace(tzinfo=UTC)) - _DAY_ZERO) / _DAY
    return as_text(value)[:_CELL_CHARACTERS]
