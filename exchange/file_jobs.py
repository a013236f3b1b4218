"""The jobs that export, import and restore."""

from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED

from django.contrib.auth.models import User
from django.urls import reverse

from common.staging import Staged, scratch
from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.dump import writing_zip
from exchange.export.refitting import refit_first
from exchange.imports.columns import import_fields
from exchange.imports.options import Options, Unclear
from exchange.imports.reading import read_rows
from exchange.imports.storing import store_rows
from exchange.imports.undoing import undo_import
from exchange.snapshot import snapshot
from exchange.stored import ARCHIVE, store, study_stamp
from experiments.lifecycle.studies import find_study
from experiments.models import Study
from experiments.storage.edits import finish_abandoned
from experiments.storage.locks import study_lock
from jobs.run import Run
from judgments.models import Annotator, Status
from judgments.retention.models import retention_of
from phraselab.errors import InputError
from phraselab.tables import read_table
from phraselab.tables.mapping import names_of


def _study(study_id: int) -> Study:
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise InputError("The study has been deleted.")


def _participants(study: Study) -> set[int]:
    people = Annotator.objects.enrolled(study).exclude(status=Status.WITHDRAWN)
    return set(people.values_list("pk", flat=True))


def export(run: Run, *, study_id: int, kind: str, refit: bool | None = None) -> dict[str, Any]:
    """Store a package in the format `kind`, or an archive, for download."""
    study = _study(study_id)
    if kind != ARCHIVE:
        run = refit_first(run, study, refit)
    while True:
        with scratch() as folder:
            packed = Path(folder, "download.zip")
            with snapshot():
                included, purged = _participants(study), retention_of(study).purged_at
                stamp = study_stamp(_study(study_id))
                notes = _pack(run, study, kind, packed)
            path = store(study, packed, kind, stamp)
        # Erasure and purging remove stored files, but cannot see one that is being written.
        if included <= _participants(study) and purged == retention_of(study).purged_at:
            break
        path.unlink(missing_ok=True)
    return {"name": path.name, "notes": notes, "url": reverse("study-files", args=[study.slug])}


def _pack(run: Run, study: Study, kind: str, path: Path) -> list[str]:
    if kind == ARCHIVE:
        archive_study(study=study, path=path, progress=run.progress)
        return []
    # This loads NumPy, and the web process imports this module.
    from exchange.export.package import write_package

    folder = path.parent
    summary = write_package(
        study=study, folder=folder, extension=kind, progress=run.within(0, 0.9).progress
    )
    run.progress(0.9, "Compressing")
    with writing_zip(path) as file:
        for name in summary["files"]:
            compression = ZIP_STORED if name.endswith((".xlsx", ".parquet")) else None
            file.write(folder / name, f"{study.slug}/{name}", compression)
    return summary["notes"]


def import_upload(
    run: Run,
    *,
    study_id: int,
    token: str,
    columns: dict[str, str],
    header: bool | None,
    encoding: str | None,
    options: dict[str, Any],
    from_page: bool,
    user_id: int,
) -> dict[str, Any]:
    """Import an uploaded file of judgments."""
    study, upload = _study(study_id), Staged(token)
    if run.committed:
        result = _finish(run, study)
    else:
        run.progress(0, "Reading the file")
        expect = [*names_of(import_fields(study.task)), *columns.values()]
        table = read_table(
            upload.path, upload.name, header=header, encoding=encoding, expect=expect
        )
        try:
            rows = read_rows(study, table, columns, Options(**options))
            del table
            user = User.objects.filter(pk=user_id).first()
            result = store_rows(study=study, rows=rows, user=user, run=run)
        except Unclear as unclear:
            raise InputError(unclear.question if from_page else unclear.for_api) from None
    upload.discard()
    return result | {"url": reverse("study-files", args=[study.slug])}


def undo(run: Run, *, study_id: int, number: int, user_id: int) -> dict[str, Any]:
    """Undo one of a study's imports."""
    study, user = _study(study_id), User.objects.filter(pk=user_id).first()
    if run.committed:
        result = _finish(run, study)
    else:
        result = undo_import(study=study, number=number, user=user, run=run)
    return result | {"url": reverse("study-files", args=[study.slug])}


def _finish(run: Run, study: Study) -> dict[str, Any]:
    """Complete the edit that an earlier attempt committed, and return that attempt's result."""
    with study_lock(study.pk, patience=float("inf")):
        finish_abandoned(study.pk)
    return run.result


def restore_upload(run: Run, *, token: str, slug: str, user_id: int) -> dict[str, Any]:
    """Make a study from an uploaded archive."""
    upload = Staged(token)
    owner = User.objects.filter(pk=user_id).first()
    if run.committed:
        study = find_study(run.result["slug"])
    else:
        study = restore_study(path=upload.path, name=upload.name, slug=slug, owner=owner, run=run)
    upload.discard()
    return {"slug": study.slug, "url": study.get_absolute_url()}
