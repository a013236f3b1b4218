"""Database rows as JSON Lines that either database can load: for archives and backups.

The first line names the fields, and each further line is one row's values.
"""

import base64
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson
from django.db import DataError, IntegrityError, connection, models
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from experiments.storage.streaming import raw, stream
from phraselab.atomic import replacing
from phraselab.errors import InputError
from phraselab.nesting import DEEPEST, check_nesting
from phraselab.progress import Progress
from phraselab.tables.cells import Memo
from phraselab.tables.memory import without_cycle_collection

MANIFEST = "manifest.json"
_BATCH_ROWS = 2_000
_LONGEST_LINE = 200_000_000
_DAMAGE = (
    *(BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError),
    *(LookupError, TypeError, ValueError, ArithmeticError, IntegrityError, DataError),
)


@contextmanager
def writing_zip(path: Path) -> Iterator[ZipFile]:
    """A zip file that only its owner can read, and that appears only when complete."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file.")
    with replacing(path) as partial:
        partial.touch(mode=0o600)
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as file:
            yield file


def write_manifest(file: ZipFile, kind: str, format_version: int, **facts: Any) -> None:
    """Add the file that says what the zip is, who wrote it, and further `facts`."""
    about = {"kind": kind, "version": format_version, "phraselab": version("phraselab")}
    manifest = {**about, "created_at": timezone.now(), **facts}
    file.writestr(MANIFEST, orjson.dumps(manifest, default=_portable, option=orjson.OPT_INDENT_2))


@contextmanager
def reading_zip(path: Path, name: str, kind: str, newest: int) -> Iterator[tuple[ZipFile, Any]]:
    """The file and its manifest. Whatever goes wrong with its content is an InputError."""
    try:
        with ZipFile(path) as file:
            size = file.getinfo(MANIFEST).file_size if MANIFEST in file.namelist() else 0
            text = file.read(MANIFEST) if 0 < size < _LONGEST_LINE else b"{}"
            manifest = orjson.loads(check_nesting(text))
            if not isinstance(manifest, dict) or manifest.get("kind") != kind:
                raise InputError(f"{name} is not a Phraselab {kind}.")
            if manifest["version"] > newest:
                raise InputError(f"{name} was made by a newer Phraselab. Upgrade this one first.")
            yield file, manifest
    except InputError:
        raise
    except _DAMAGE as error:
        detail = " ".join(str(error).split())[:200]
        raise InputError(f"{name} is damaged, or is not a Phraselab {kind} ({detail}).") from error


@without_cycle_collection()
def dump_rows(
    file: ZipFile, rows: models.QuerySet, fields: Sequence[Any], report: Callable[[int], None]
) -> int:
    """Write the fields of `rows` in the order of their keys. `report` gets each batch's size."""
    values = [raw(f.name) if isinstance(f, models.JSONField) else f.attname for f in fields]
    remaining, count = stream(rows.order_by("pk").values_list(*values)), 0
    options = orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE
    with file.open(_member(rows.model), "w", force_zip64=True) as member:
        member.write(orjson.dumps([field.attname for field in fields], option=options))
        while batch := list(islice(remaining, _BATCH_ROWS)):
            member.write(b"".join([orjson.dumps(row, _portable, options) for row in batch]))
            count += len(batch)
            report(len(batch))
    return count


def load_rows(
    file: ZipFile, model: Any, report: Callable[[int], None]
) -> Iterator[dict[str, Sequence[Any]]]:
    """Batches of checked values by field, ready for `insert_rows`."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    with file.open(_member(model)) as member:
        names = orjson.loads(member.readline(_LONGEST_LINE))
        rest = b""
        while block := member.read(1 << 18):
            *lines, rest = (rest + block).split(b"\n")
            if len(rest) > _LONGEST_LINE:
                raise ValueError("a row is too long")
            if lines:
                columns = zip(names, zip(*map(orjson.loads, lines), strict=True), strict=True)
                yield {name: _ready(fields[name], values) for name, values in columns}
                report(len(lines))
        if rest:
            raise ValueError("the last row is cut short")


def migrate_to(migrations: Sequence[Sequence[str]], name: str) -> Any:
    """Give an empty database the tables of the file `name`. Returns the models of that time."""
    targets = [(app, migration) for app, migration in migrations]
    executor = MigrationExecutor(connection)
    if not set(targets) <= executor.loader.graph.nodes.keys():
        raise InputError(f"{name} was made by a newer Phraselab. Upgrade this one first.")
    if not executor.loader.applied_migrations.keys() <= _leading_to(targets, executor):
        _drop_tables()  # and start afresh, since not every migration can be run backwards
        executor = MigrationExecutor(connection)
    executor.migrate(targets)
    return executor.loader.project_state(targets).apps


def _leading_to(targets: list[Any], executor: MigrationExecutor) -> set[Any]:
    return {step for target in targets for step in executor.loader.graph.forwards_plan(target)}


def _drop_tables() -> None:
    ours = [*connection.introspection.django_table_names(only_existing=True), "django_migrations"]
    with connection.schema_editor() as editor:
        for table in ours:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _member(model: Any) -> str:
    return f"rows/{model._meta.label_lower}.jsonl"


def _portable(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _time(text: str) -> Any:
    return connection.ops.adapt_datetimefield_value(datetime.fromisoformat(text))


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "DateTimeField": _time,
    "DecimalField": lambda value: str(Decimal(str(value))),
    "BinaryField": base64.b64decode,
}
_TYPES: dict[str, set[type]] = {
    "BooleanField": {bool},
    "FloatField": {float, int},
    **{f"{name}Field": {str} for name in ("Char", "Slug", "Text", "JSON", "GenericIPAddress")},
}


def _ready(field: Any, values: Sequence[Any]) -> Sequence[Any]:
    kind = (field.target_field if field.is_relation else field).get_internal_type()
    if convert := _CONVERSIONS.get(kind):
        converted = Memo(convert)
        return [None if value is None else converted[value] for value in values]
    # SQLite would store a value of any type, and the page that shows it would break.
    if not set(map(type, values)) - {type(None)} <= _TYPES.get(kind, {int}):
        raise TypeError(f"wrong values in {field.name}")
    if kind == "JSONField":
        for text in values:
            if text and len(text) > 2 * DEEPEST:
                check_nesting(text.encode())
    return values


def row_progress(progress: Progress, total: int, message: str) -> Callable[[int], None]:
    """A `report` for `dump_rows` and `load_rows` that turns counts of rows into progress."""
    done = 0

    def report(count: int) -> None:
        nonlocal done
        done += count
        progress(min(done / max(total, 1), 1), message)

    return report
