"""Asking for the jobs in work.py, from a page or the API."""

from typing import Any

from common.staging import Staged
from exchange.stored import ARCHIVE, KINDS
from experiments.models import Study
from jobs.models import Job
from jobs.queue import enqueue

WORK = "exchange.work"


def request_export(*, study: Study, kind: str, user: Any) -> Job:
    return enqueue(
        f"{WORK}.export",
        title=f"Archiving {study}" if kind == ARCHIVE else f"Exporting {study} as {KINDS[kind]}",
        team=study.team,
        user=user,
        key=f"export:{study.pk}:{kind}",
        arguments={"study_id": study.pk, "kind": kind},
    )


def request_import(
    *,
    study: Study,
    upload: Staged,
    columns: dict[str, str],
    header: bool | None,
    day_first: bool | None,
    user: Any,
) -> Job:
    reading = {"token": upload.token, "columns": columns, "header": header, "day_first": day_first}
    return enqueue(
        f"{WORK}.import_upload",
        title=f"Importing {upload.name}",
        team=study.team,
        user=user,
        key=f"import:{upload.token}",
        undo=f"{WORK}.discard_upload",
        arguments={"study_id": study.pk, "user_id": user.pk, **reading},
    )


def request_restore(*, upload: Staged, slug: str, user: Any) -> Job:
    return enqueue(
        f"{WORK}.restore_upload",
        title=f"Restoring {upload.name}",
        user=user,
        undo=f"{WORK}.discard_upload",
        arguments={"token": upload.token, "slug": slug, "user_id": user.pk},
    )


def latest_job(study: Study, function: str) -> Job | None:
    return study.team.jobs.filter(function=f"{WORK}.{function}").first()
