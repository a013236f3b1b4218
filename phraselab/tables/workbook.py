"""Writing xlsx in bounded memory. Text is always stored as a string, so never as a formula."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from phraselab.tables.cells import as_text

_CELL_CHARACTERS = 32_767
_OPTIONS = {
    "constant_memory": True,
    "use_zip64": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
}


def write_workbook(
    path: Path, columns: list[str], rows: Iterable[Sequence[Any]], per_sheet: int
) -> None:
    """Write a table; when a sheet has `per_sheet` rows, it continues on the next."""
    # The rows wait beside the file, not in the system's folder: they may be personal data.
    with TemporaryDirectory(dir=path.parent, prefix=".") as waiting:
        workbook = Workbook(path, _OPTIONS | {"tmpdir": waiting})
        sheet, filled = _new_sheet(workbook, columns), 0
        for row in rows:
            if filled == per_sheet:
                sheet, filled = _new_sheet(workbook, columns), 0
            filled += 1
            for place, value in enumerate(row):
                if value is not None:
                    _write(sheet, filled, place, value)
        try:
            workbook.close()
        except FileCreateError as error:  # how it reports a full disk
            raise error.args[0] from None


def _new_sheet(workbook: Any, columns: list[str]) -> Any:
    sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 20)
    for place, name in enumerate(columns):
        _write_text(sheet, 0, place, name, bold)
    return sheet


def _write(sheet: Any, row: int, place: int, value: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, place, value)
    elif isinstance(value, datetime):
        in_utc = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        sheet.write_datetime(row, place, in_utc)
    elif text := as_text(value)[:_CELL_CHARACTERS]:
        _write_text(sheet, row, place, text)


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
