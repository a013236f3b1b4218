"""The jobs behind the Files page and its API."""

from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED

from django.contrib.auth.models import User
from django.urls import reverse

from common.staging import Staged, scratch
from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.dump import writing_zip
from exchange.export.package import write_package
from exchange.imports.columns import import_fields
from exchange.imports.storing import import_judgments
from exchange.snapshot import snapshot
from exchange.stored import ARCHIVE, store
from experiments.models import Study
from jobs.run import Run
from judgments.models import Annotator, Status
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


def export(run: Run, *, study_id: int, kind: str) -> dict[str, Any]:
    """Store a package in the format `kind`, or an archive, for download."""
    study = _study(study_id)
    while True:
        with scratch() as folder:
            packed = Path(folder, "download.zip")
            with snapshot():
                included = _participants(study)
                notes = _pack(run, study, kind, packed)
            path = store(study, packed, kind)
        # Erasure removes stored files, but cannot see one that is still being written.
        if included <= _participants(study):
            break
        path.unlink(missing_ok=True)
    return {"name": path.name, "notes": notes, "url": reverse("study-files", args=[study.slug])}


def _pack(run: Run, study: Study, kind: str, path: Path) -> list[str]:
    if kind == ARCHIVE:
        archive_study(study=study, path=path, progress=run.progress)
        return []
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
    day_first: bool | None,
    user_id: int,
) -> dict[str, Any]:
    study, upload = _study(study_id), Staged(token)
    run.progress(0, "Reading the file")
    expect = names_of(import_fields(study.task))
    summary = import_judgments(
        study=study,
        table=read_table(upload.path, upload.name, header=header, expect=expect),
        columns=columns,
        day_first=day_first,
        user=User.objects.filter(pk=user_id).first(),
        progress=run.within(0.2, 1).progress,
    )
    upload.discard()
    return summary | {"url": reverse("study-files", args=[study.slug])}


def restore_upload(run: Run, *, token: str, slug: str, user_id: int) -> dict[str, Any]:
    upload = Staged(token)
    owner = User.objects.filter(pk=user_id).first()
    study = restore_study(
        path=upload.path, name=upload.name, slug=slug, owner=owner, progress=run.progress
    )
    upload.discard()
    return {"slug": study.slug, "url": study.get_absolute_url()}


def discard_upload(*, token: str, **_: Any) -> None:
    Staged(token).discard()
