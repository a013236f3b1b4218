"""Asking for the jobs in work.py, from a page or the API."""

from dataclasses import asdict
from typing import Any

from common.staging import Staged
from exchange.imports.options import Options
from exchange.imports.records import standing_import
from exchange.stored import ARCHIVE, KINDS
from experiments.models import Study
from jobs.models import Job
from jobs.queue import enqueue

WORK = "exchange.work"


def request_export(*, study: Study, kind: str, user: Any, refit: bool | None = None) -> Job:
    """Ask for a package in the format `kind`, or for an archive."""
    return enqueue(
        f"{WORK}.export",
        title=f"Archiving {study}" if kind == ARCHIVE else f"Exporting {study} as {KINDS[kind]}",
        team=study.team,
        user=user,
        key=f"export:{study.pk}:{kind}",
        arguments={"study_id": study.pk, "kind": kind, "refit": refit},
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
    reading = {"columns": columns, "header": header, "encoding": encoding, "from_page": from_page}
    return enqueue(
        f"{WORK}.import_upload",
        title=f"Importing {upload.name}",
        team=study.team,
        user=user,
        key=f"import:{upload.token}",
        undo="" if from_page else f"{WORK}.discard_upload",
        arguments={"study_id": study.pk, "user_id": user.pk, "token": upload.token}
        | {"options": asdict(options), **reading},
    )


def request_undo(*, study: Study, number: int, user: Any) -> Job:
    """Ask for an import to be undone."""
    return enqueue(
        f"{WORK}.undo",
        title=f"Undoing {standing_import(study, number)}",
        team=study.team,
        user=user,
        key=f"undo-import:{study.pk}:{number}",
        arguments={"study_id": study.pk, "number": number, "user_id": user.pk},
    )


def request_restore(*, upload: Staged, slug: str, user: Any) -> Job:
    """Ask for a study to be made from an uploaded archive."""
    return enqueue(
        f"{WORK}.restore_upload",
        title=f"Restoring {upload.name}",
        user=user,
        undo=f"{WORK}.discard_upload",
        arguments={"token": upload.token, "slug": slug, "user_id": user.pk},
    )


def latest_job(study: Study, *functions: str) -> Job | None:
    """The study's newest job for any of these functions."""
    return study.team.jobs.filter(function__in=[f"{WORK}.{each}" for each in functions]).first()
