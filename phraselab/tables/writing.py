"""Tables out: spreadsheet-safe CSV, TSV and xlsx; exact Parquet and JSON Lines."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from phraselab.atomic import replacing
from phraselab.errors import InputError
from phraselab.tables.cells import Memo, as_text, escape, may_need_escaping
from phraselab.tables.memory import without_cycle_collection

FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl")

Batches = Iterable[Sequence[Sequence[Any]]]  # each a list of columns
Types = Sequence[type] | None

BATCH_ROWS = 1_000  # few enough to stay in the processor's cache
_ROW_GROUP = 20_000
SHEET_ROWS = 1_048_576
# Semicolons and tabs too, or a spreadsheet set to split on them would start a new cell there.
_QUOTED = '",;\t\r'
_NEEDS_QUOTES = re.compile(f"[{_QUOTED}\n]").search
_SPELLED_AS_IN_JSON = {int, float, bool, datetime, type(None)}
_NATIVE = {str, list, dict, *_SPELLED_AS_IN_JSON}


def write_table(path: Path | str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """Write rows in the format that the path's extension names (CSV if it names none).

    Rows are streamed, and the file appears only when complete. None and NaN are empty; NumPy and
    pandas values are fine, so `frame.itertuples(index=False)` will do. Returns the number of rows.
    """
    batches = (list(map(_native, batch)) for batch in in_batches(rows))
    return write_batches(Path(path), columns, batches)


def in_batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[tuple]]:
    """The rows, some at a time, as a tuple for each column."""
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield list(zip(*batch, strict=True))


@without_cycle_collection()
def write_batches(path: Path, columns: Sequence[str], batches: Batches, types: Types = None) -> int:
    """As `write_table`, for batches of Python's own values, or of NumPy's floats.

    `types` (str, int, finite float, bool or datetime for each column) saves a look at every value.
    """
    count = 0

    def counted() -> Batches:
        nonlocal count
        for batch in batches:
            count += len(batch[0])
            yield batch

    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    write = next((_WRITERS[s] for s in reversed(suffixes) if s in _WRITERS), _csv)
    try:
        with replacing(path) as partial:
            write(partial, list(columns), counted(), types)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    return count


def _native(column: Sequence[Any]) -> Sequence[Any]:
    kinds = set(map(type, column))
    if not kinds <= _NATIVE:
        return list(map(_native_value, column))
    if float in kinds and not _are_finite(column):
        return [value if value == value else None for value in column]
    return column


def _are_finite(column: Sequence[Any]) -> bool:
    try:
        return math.isfinite(sum(filter(None, column)))
    except TypeError:  # they are not all numbers
        return False


def _native_value(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ == "float32":
        value = float(str(value))  # its own digits, without the noise of widening
    elif hasattr(value, "to_pydatetime"):
        value = value.to_pydatetime()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    return None if isinstance(value, float) and math.isnan(value) else value


def _csv(path: Path, columns: list[str], batches: Batches, types: Types, sep: str = ",") -> None:
    """Spelled by columns, which takes a fraction of the time of the csv module's writer."""
    with xopen(path, "wb", threads=0) as file:
        file.write((sep.join(_field(as_text(name)) for name in columns) + "\r\n").encode())
        for batch in batches:
            kinds = map(_kind, batch, types or repeat(None))
            parts: list[Iterable[str]] = []
            for kind, run in groupby(zip(kinds, batch, strict=True), itemgetter(0)):
                neighbours: Any = [column for _, column in run]
                if kind == "text":
                    parts += map(_text_fields, neighbours)
                elif kind == "array":
                    import numpy as np

                    parts.append(_number_fields(np.column_stack(neighbours), sep))
                else:
                    parts.append(_number_fields(list(zip(*neighbours, strict=True)), sep))
            lines = map(sep.join, zip(*parts, strict=True))
            file.write(("\r\n".join([line or '""' for line in lines]) + "\r\n").encode())


def _kind(column: Sequence[Any], declared: type | None) -> str:
    """How a column is spelled: as "text"; or else as in JSON, from an "array" or a "list"."""
    if hasattr(column, "dtype"):
        return "array"
    kinds = {declared} if declared else set(map(type, column))
    has_infinity = not declared and float in kinds and not _are_finite(column)
    return "list" if kinds <= _SPELLED_AS_IN_JSON and not has_infinity else "text"


def _number_fields(values: Any, sep: str) -> list[str]:
    """For each row of the values, its fields, joined."""
    rows = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].replace(b"null", b"")
    return rows.translate(bytes.maketrans(b",", sep.encode()), b'"').decode().split(f"]{sep}[")


def _text_fields(column: Sequence[Any]) -> Iterable[str]:
    try:
        lines = "\n".join(column)
    except TypeError:  # some are missing, or are no texts
        return _text_fields(["" if cell is None else as_text(cell) for cell in column])
    is_plain = lines.count("\n") < len(column) and not any(mark in lines for mark in _QUOTED)
    if is_plain and not may_need_escaping(lines):
        return column
    return map(Memo(_field).__getitem__, column)


def _field(text: str) -> str:
    text = escape(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES(text) else text


def _tsv(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    _csv(path, columns, batches, types, "\t")


def _jsonl(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    with xopen(path, "wb", threads=0) as file:
        for batch in batches:
            records = map(dict, map(zip, repeat(columns), _rows(batch)))
            file.write(b"\n".join(map(orjson.dumps, records)) + b"\n")


def _rows(batch: Sequence[Any]) -> Iterator[tuple]:
    return zip(*(each.tolist() if hasattr(each, "dtype") else each for each in batch), strict=True)


def _parquet(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if types is None:  # only the whole of a column tells its type
        parts = list(zip(*batches, strict=True)) or [() for _ in columns]
        pq.write_table(pa.table([list(chain(*part)) for part in parts], names=columns), path)
        return
    arrow = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    arrow[datetime] = pa.timestamp("us", "UTC")
    schema = pa.schema([(name, arrow[kind]) for name, kind in zip(columns, types, strict=True)])
    pool = pa.system_memory_pool()  # the default one holds on to what it has freed
    converted = (
        pa.record_batch(
            [
                pa.array(cells, kind, from_pandas=True, memory_pool=pool)
                for cells, kind in zip(batch, schema.types, strict=True)
            ],
            schema=schema,
        )
        for batch in batches
    )
    with pq.ParquetWriter(path, schema, memory_pool=pool) as writer:
        while group := list(islice(converted, _ROW_GROUP // BATCH_ROWS)):
            writer.write_table(pa.Table.from_batches(group))


def _xlsx(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    from phraselab.tables.workbook import write_workbook

    rows = chain.from_iterable(map(_rows, batches))
    write_workbook(path, columns, rows, SHEET_ROWS - 1)


_WRITERS: dict[str, Callable[[Path, list[str], Batches, Types], None]] = {
    ".csv": _csv,
    ".tsv": _tsv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".jsonl": _jsonl,
}
