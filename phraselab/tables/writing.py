"""Tables out: spreadsheet-safe CSV, TSV and xlsx; exact Parquet and JSON Lines."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson
from xopen import xopen

from phraselab.atomic import replacing
from phraselab.errors import InputError
from phraselab.tables.cells import Memo, as_text, escape
from phraselab.tables.memory import without_cycle_collection

FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl")

Batches = Iterator[list[Sequence[Any]]]  # each a list of columns
Types = Sequence[type] | None

_BATCH_ROWS = 1_000
_REMEMBERED_BYTES = 50_000_000
_ROW_GROUP = 20_000
SHEET_ROWS = 1_048_576
# Semicolons and tabs too, or a spreadsheet set to split on them would start a new cell there.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]').search
_NATIVE = {str, int, float, bool, datetime, list, dict, type(None)}


@without_cycle_collection()
def write_table(
    path: Path | str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    types: Types = None,
) -> int:
    """Write rows in the format that the path's extension names (CSV if it names none).

    Rows are streamed, and the file appears only when complete. None and NaN are empty; NumPy and
    pandas values are fine, so `frame.itertuples(index=False)` will do. `types` (str, int, float,
    bool or datetime for each column) fixes Parquet's schema. Returns the number of rows.
    """
    path = Path(path)
    count = 0

    def batches() -> Batches:
        nonlocal count
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            count += len(batch)
            yield [_native(column) for column in zip(*batch, strict=True)]

    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    write = next((_WRITERS[s] for s in reversed(suffixes) if s in _WRITERS), _csv)
    try:
        with replacing(path) as partial:
            write(partial, list(columns), batches(), types)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    return count


def _native(column: Sequence[Any]) -> Sequence[Any]:
    kinds = set(map(type, column))
    if not kinds <= _NATIVE:
        return list(map(_native_value, column))
    return [value if value == value else None for value in column] if float in kinds else column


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
    """Spelled a column at a time, which takes a third of the time of the csv module's writer."""
    remembered = 0

    def field(value: Any) -> bytes:
        nonlocal remembered
        text = escape(as_text(value))
        remembered += 2 * len(text) + 120
        return ('"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES(text) else text).encode()

    texts, join = Memo(field), sep.encode().join

    def spelled(column: Sequence[Any]) -> Iterable[bytes]:
        kinds = set(map(type, column)) - {type(None)}
        if kinds == {str}:
            return map(texts.__getitem__, column)
        if kinds <= {int, float, bool, datetime}:
            listed = orjson.dumps(column)[1:-1]
            if float not in kinds or listed.count(b"null") == column.count(None):  # no infinity
                return listed.replace(b"null", b"").replace(b'"', b"").split(b",")
        return map(field, column)

    with xopen(path, "wb", threads=0) as file:
        file.write(join(map(field, columns)) + b"\r\n")
        for batch in batches:
            lines = map(join, zip(*map(spelled, batch), strict=True))
            file.write(b"\r\n".join([line or b'""' for line in lines]) + b"\r\n")
            if remembered > _REMEMBERED_BYTES:
                texts.clear()
                remembered = 0


def _tsv(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    _csv(path, columns, batches, types, "\t")


def _jsonl(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    with xopen(path, "wb", threads=0) as file:
        for batch in batches:
            records = (dict(zip(columns, row, strict=True)) for row in zip(*batch, strict=True))
            file.write(b"\n".join(map(orjson.dumps, records)) + b"\n")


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
                pa.array(cells, kind, memory_pool=pool)
                for cells, kind in zip(batch, schema.types, strict=True)
            ],
            schema=schema,
        )
        for batch in batches
    )
    with pq.ParquetWriter(path, schema, memory_pool=pool) as writer:
        while group := list(islice(converted, _ROW_GROUP // _BATCH_ROWS)):
            writer.write_table(pa.Table.from_batches(group))


def _xlsx(path: Path, columns: list[str], batches: Batches, types: Types) -> None:
    from phraselab.tables.workbook import write_workbook

    rows = (row for batch in batches for row in zip(*batch, strict=True))
    write_workbook(path, columns, rows, SHEET_ROWS - 1)


_WRITERS: dict[str, Callable[[Path, list[str], Batches, Types], None]] = {
    ".csv": _csv,
    ".tsv": _tsv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".jsonl": _jsonl,
}
