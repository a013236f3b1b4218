"""Backing up a live installation, and restoring it into an empty one on either database."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_STORED, ZipFile

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from exchange.dump import (
    dump_rows,
    load_rows,
    migrate_to,
    reading_zip,
    row_progress,
    write_manifest,
    writing_zip,
)
from exchange.snapshot import snapshot
from experiments.storage.bulk import insert_rows
from jobs.readiness import last_backup_marker
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from server.database import migrate

KIND = "backup"
VERSION = 1

_KEPT = ("corpora", "studies", "secret-key", "demo-offered")  # of the home; the rest is transient
_IN_USE = ("auth_user", "experiments_study", "corpora_corpus")


def back_up(*, path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Write the database as it is at one moment, then the files, while the server runs on."""
    with writing_zip(path) as file:
        with snapshot():
            migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
            tables = [m._base_manager.all() for m in apps.get_models(include_auto_created=True)]
            total = sum(rows.count() for rows in tables)
            report = row_progress(within(progress, 0, 0.6), total, "Copying the database")
            counts = {
                rows.model._meta.label_lower: dump_rows(
                    file, rows, rows.model._meta.concrete_fields, report
                )
                for rows in tables
            }
        changed_at = _add_files(file, within(progress, 0.6, 1))
        write_manifest(file, KIND, VERSION, migrations=migrations, rows=counts, folders=changed_at)
    last_backup_marker().touch()
    return _summary(path, counts)


def _summary(path: Path, counts: dict[str, int]) -> dict[str, Any]:
    return {
        "file": str(path),
        "studies": counts["experiments.study"],
        "corpora": counts["corpora.corpus"],
        "judgments": counts["judgments.answer"],
    }


def _kept_paths(paths: Iterator[Path]) -> Iterator[Path]:
    """Stored exports stay out: they can be made again, and erasure could not reach them."""
    for path in sorted(paths):
        if path.name.startswith(".") or path.suffix == ".lock" or path.match("studies/*/exports"):
            continue
        yield path
        yield from _kept_paths(path.glob("*"))


def _add_files(file: ZipFile, progress: Progress) -> dict[str, int]:
    """Returns when each folder last changed, by which results know that their space is the same."""
    home: Path = settings.PHRASELAB_HOME
    try:
        roots = (home / name for name in _KEPT if (home / name).exists())
        found = {path: path.stat() for path in _kept_paths(roots)}
        total = sum(status.st_size for status in found.values())
        report = row_progress(progress, total, "Copying the corpora")
        for path, status in found.items():
            # Arrays shrink little, and would take ten times as long.
            compression = ZIP_STORED if path.suffix == ".npy" else None
            file.write(path, f"files/{path.relative_to(home).as_posix()}", compression)
            report(status.st_size)
        # A rebuild swaps a whole folder; a copy made meanwhile would mix two builds.
        if any(path.stat().st_ino != old.st_ino for path, old in found.items() if path.is_dir()):
            raise FileNotFoundError
    except FileNotFoundError:
        raise InputError(
            "A corpus was rebuilt or removed during the backup. Run it again."
        ) from None
    folders = {path: status for path, status in found.items() if path.is_dir()}
    return {path.relative_to(home).as_posix(): old.st_mtime_ns for path, old in folders.items()}


def restore(*, path: Path, progress: Progress = silent) -> dict[str, Any]:
    """Fill an installation that has no accounts, studies or corpora. A failure leaves it empty."""
    home: Path = settings.PHRASELAB_HOME
    with (
        reading_zip(path, path.name, KIND, VERSION) as (file, manifest),
        TemporaryDirectory(dir=home / "run", prefix="restore-") as scratch,
    ):
        _require_empty()
        models = migrate_to(manifest["migrations"], path.name).get_models(include_auto_created=True)
        progress(0, "Unpacking the corpora")
        file.extractall(scratch, [name for name in file.namelist() if name.startswith("files/")])
        with transaction.atomic():
            _load_tables(file, manifest["rows"], models, within(progress, 0.3, 1))
            for name in _KEPT:
                if (unpacked := Path(scratch, "files", name)).exists():
                    shutil.rmtree(home / name, ignore_errors=True)
                    shutil.move(unpacked, home / name)
        for name, changed_at in manifest["folders"].items():
            if (folder := home / name).resolve().is_relative_to(home) and folder.exists():
                os.utime(folder, ns=(changed_at, changed_at))
        if (home / "secret-key").exists():
            (home / "secret-key").chmod(0o600)
    migrate()  # on from the backup's release to this one
    return _summary(path, manifest["rows"])


def _require_empty() -> None:
    home: Path = settings.PHRASELAB_HOME
    in_use = any(file.is_file() for name in _KEPT for file in (home / name).rglob("*"))
    with connection.cursor() as cursor:
        for table in set(_IN_USE).intersection(connection.introspection.table_names(cursor)):
            in_use |= cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None
    if in_use:
        raise InputError(
            "This installation has data, and restoring would replace it. Point PHRASELAB_HOME at "
            "an empty folder, and any DATABASE_URL at an empty database."
        )


def _load_tables(
    file: ZipFile, counts: dict[str, int], models: list[Any], progress: Progress
) -> None:
    report = row_progress(progress, sum(counts.values()), "Restoring the database")
    tables = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(
        connection.ops.sql_flush(no_style(), tables, allow_cascade=True)
    )
    for model in models:
        if counts.get(model._meta.label_lower):
            for batch in load_rows(file, model, report):
                insert_rows(model, list(batch), zip(*batch.values(), strict=True))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
