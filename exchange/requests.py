"""Asking for the jobs in `file_jobs`, from a page or the API."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from common.staging import Staged, discard_upload
from exchange import file_jobs
from exchange.imports.options import Options
from exchange.imports.records import standing_import
from exchange.stored import ARCHIVE, KINDS
from experiments.models import Study
from jobs.calls import Call, name_of
from jobs.models import Job
from jobs.queue import enqueue


def request_export(*, study: Study, kind: str, user: Any, refit: bool | None = None) -> Job:
    """Ask for a package in the format `kind`, or for an archive."""
    return enqueue(
        Call(file_jobs.export, study_id=study.pk, kind=kind, refit=refit),
        title=f"Archiving {study}" if kind == ARCHIVE else f"Exporting {study} as {KINDS[kind]}",
        team=study.team,
        user=user,
        key=f"export:{study.pk}:{kind}",
    )


def request_import(
    *,
    study: Study,
    upload: Staged,
    columns: dict[str, str],
    header: bool | None,
    encoding: str | None,
    options: Options,
    user: Any,
    from_page: bool = False,
) -> Job:
    """Ask for an import. If one `from_page` fails, its file waits to be previewed again."""
    return enqueue(
        Call(
            file_jobs.import_upload,
            study_id=study.pk,
            user_id=user.pk,
            token=upload.token,
            options=asdict(options),
            columns=columns,
            header=header,
            encoding=encoding,
            from_page=from_page,
        ),
        title=f"Importing {upload.name}",
        team=study.team,
        user=user,
        key=f"import:{upload.token}",
        undo=None if from_page else discard_upload,
    )


def request_undo(*, study: Study, number: int, user: Any) -> Job:
    """Ask for an import to be undone."""
    return enqueue(
        Call(file_jobs.undo, study_id=study.pk, number=number, user_id=user.pk),
        title=f"Undoing {standing_import(study, number)}",
        team=study.team,
        user=user,
        key=f"undo-import:{study.pk}:{number}",
    )


def request_restore(*, upload: Staged, slug: str, user: Any) -> Job:
    """Ask for a study to be made from an uploaded archive."""
    return enqueue(
        Call(file_jobs.restore_upload, token=upload.token, slug=slug, user_id=user.pk),
        title=f"Restoring {upload.name}",
        user=user,
        undo=discard_upload,
    )


def latest_job(study: Study, *functions: Callable) -> Job | None:
    """The study's newest job for any of these functions."""
    return study.team.jobs.filter(function__in=[name_of(each) for each in functions]).first()
