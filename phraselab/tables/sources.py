"""Raw rows from each kind of file."""

import fnmatch
import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum
from xopen import xopen

from phraselab.decoding import encoding_notes, find_encoding
from phraselab.errors import InputError
from phraselab.json_text import parse_json
from phraselab.tables import writing
from phraselab.tables.cells import as_text, tidy, unescape, without_nul
from phraselab.tables.delimited import Delimited, split_rows
from phraselab.tables.layout import known_names
from phraselab.tables.pcibex import is_pcibex, pcibex_records

MAX_BYTES = 500_000_000  # after unpacking
MAX_CELLS = 100_000_000
MAX_COLUMNS = 2_000

_COMPRESSED = re.compile(r"\.(gz|xz|bz2|zst)$", re.IGNORECASE)
_LAST_CELL = re.compile(r'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class TableSource:
    """The rows of a file as it has them, and what its format says about them."""

    rows: Iterator[Sequence[str]]
    clean: Callable[[str], str] = without_nul
    columns: list[str] | None = None  # given by formats that name their columns
    delimited: Delimited | None = None
    na_is_word: bool = False
    format: str = ""
    notes: list[str] = field(default_factory=list)


def open_source(
    source: Path | bytes, name: str, names: Collection[str], encoding: str | None
) -> TableSource:
    """Unpack and decode a file. Known column `names` pick its sheet and its separator."""
    data = _unpacked(source, name)
    name_inside = _COMPRESSED.sub("", name).lower()
    if data.startswith(_WORKBOOK_STARTS):
        return _workbook(data, name, names)
    if data.startswith(b"PAR1") and name_inside.endswith((".parquet", ".pq")):
        return _parquet(data, name)
    text, notes = _decoded(data, name, encoding)
    if name_inside.endswith((".jsonl", ".ndjson", ".json")):
        return replace(_from_records(_json(text, name)), notes=notes, na_is_word=True)
    if is_pcibex(text):
        records = list(pcibex_records(text, name))
        return replace(_from_records(records), clean=tidy, notes=notes, format="PCIbex")
    found = split_rows(text, name, names)
    return TableSource(
        found.rows,
        lambda cell: unescape(tidy(cell)),
        delimited=found,
        na_is_word=found.na_is_word,
        notes=notes,
    )


def too_large(name: str, limit: str) -> InputError:
    """The error for a table past one of the limits."""
    return InputError(f"{name} is too large: a table may have {limit}. Split it into several.")


def _unpacked(source: Path | bytes, name: str) -> bytes:
    try:
        with (
            source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as packed,
            xopen(packed, "rb", threads=0) as stream,
        ):
            data = io.BytesIO()
            while data.tell() <= MAX_BYTES and (block := stream.read(1 << 22)):
                data.write(block)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from None
    except Exception:  # each decompressor has errors of its own
        raise InputError(f"{name} is damaged or cut short: it cannot be unpacked.") from None
    if data.tell() > MAX_BYTES:
        raise too_large(name, f"{MAX_BYTES // 10**6} MB once unpacked")
    return data.getvalue()


def _decoded(data: bytes, name: str, named: str | None) -> tuple[str, list[str]]:
    encoding = find_encoding(data, named)
    if encoding is None:
        raise InputError(
            f"{name} is not a table of text. Save it as “CSV UTF-8” or as xlsx, "
            "or name its encoding (--encoding)."
        )
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: this is not {encoding} text. "
            "Correct the line, or name another encoding (--encoding)."
        ) from None
    return text, encoding_notes(name, encoding, text)


def _check_workbook_size(data: bytes, name: str) -> None:
    """Sheets are loaded whole, so one stray cell in a far corner could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        if sum(member.file_size for member in packed.infolist()) > 2 * MAX_BYTES:
            raise too_large(name, f"{2 * MAX_BYTES // 10**6} MB of sheets once unpacked")
        for sheet in fnmatch.filter(packed.namelist(), "xl/worksheets/*.xml"):
            with packed.open(sheet) as xml:
                corner = _LAST_CELL.search(xml.read(10_000).decode("latin-1"))
            if corner:
                width = sum(26**n * (ord(c) - 64) for n, c in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"{name} has a sheet that reaches cell {corner[1]}{corner[2]}, more than "
                        f"{MAX_CELLS:,} cells. Copy the table into a new workbook."
                    )


def _workbook(data: bytes, name: str, names: Collection[str]) -> TableSource:
    try:
        if data.startswith(b"PK"):
            _check_workbook_size(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except InputError:
        raise
    except Exception:  # damage shows as any of a dozen errors from zip, zlib and calamine
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, has a password, or is another "
            "kind of file. Save the table as xlsx or CSV."
        ) from None
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not sheets:
        return TableSource(iter(()))
    tops = [[list(map(as_text, row)) for row in islice(s.iter_rows(), 40)] for s in sheets]
    merits = [
        (max(known_names(row, names) for row in top), sheet.height > 1 and sheet.width > 1)
        for sheet, top in zip(sheets, tops, strict=True)
    ]
    best = merits.index(max(merits))
    parts = [sheets[best].iter_rows()]
    for full, following, top in zip(
        sheets[best:], sheets[best + 1 :], tops[best + 1 :], strict=False
    ):
        if full.height < writing.SHEET_ROWS or top[0] != tops[best][0]:
            break
        parts.append(islice(following.iter_rows(), 1, None))  # as we write a very long table
    left_out = len(parts) < len(sheets)
    notes = [f"Read the sheet “{sheets[best].name}”, one of {len(sheets)}."] * left_out
    return TableSource((list(map(as_text, row)) for row in chain(*parts)), tidy, notes=notes)


def _parquet(data: bytes, name: str) -> TableSource:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise too_large(name, f"{MAX_CELLS:,} cells")
        table = file.read()
        table.validate(full=True)
        columns = table.column_names
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"{name} is damaged or is not a Parquet file.") from None
    rows = (
        row
        for batch in table.to_batches(20_000)
        for row in zip(*(map(as_text, column.to_pylist()) for column in batch.columns), strict=True)
    )
    return TableSource(rows, columns=columns, na_is_word=True)


def _json(text: str, name: str) -> list[dict[str, Any]]:
    """JSON Lines, or one array of objects as jsPsych saves."""
    if text.lstrip().startswith("["):
        records = parse_json(text, name)
    else:
        lines = enumerate(text.split("\n"), 1)
        records = [parse_json(line, name, line=n) if line.strip() else {} for n, line in lines]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f'{name}, row {number}: expected an object like {{"phrase": "…"}}.')
    return records


def _from_records(records: list[dict[str, Any]]) -> TableSource:
    columns = list(dict.fromkeys(chain.from_iterable(records)))
    rows = ([as_text(record.get(column)) for column in columns] for record in records)
    return TableSource(rows, columns=columns)
