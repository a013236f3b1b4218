"""Running one claimed job: its heartbeat, its pieces and its outcome."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.utils import timezone

from common import disk
from jobs.calls import function_named, name_of
from jobs.models import Job
from jobs.queue import claim_next, commit, finish, unchanged
from jobs.run import Cancelled, Run
from phraselab.errors import InputError
from phraselab.progress import Progress

log = logging.getLogger(__name__)


class Heartbeat(threading.Thread):
    """Writes progress from its own connection, so that it shows during a job's transaction."""

    def __init__(self, job: Job, on_beat: Callable[[], None] | None) -> None:
        super().__init__(daemon=True)
        self.job, self.on_beat = job, on_beat
        self.latest: dict[str, Any] = {}
        self.cancelled = job.cancel_requested
        self.finished = threading.Event()

    def report(self, fraction: float, message: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.latest = {"progress": min(max(float(fraction), 0), 1), "message": message}

    def run(self) -> None:
        while not self.finished.wait(0.7):
            if self.on_beat:
                self.on_beat()
            try:
                row = unchanged(self.job)
                row.update(heartbeat_at=timezone.now(), **self.latest)
                self.cancelled = not row.filter(cancel_requested=False).exists()
            except (DatabaseError, InterfaceError):
                connection.close()  # reconnects at the next beat
        connection.close()


def perform(job: Job, *, beat: bool = True, on_beat: Callable[[], None] | None = None) -> None:
    """Run a claimed job and record how it ended."""
    heartbeat = Heartbeat(job, on_beat)
    if beat:
        heartbeat.start()
    try:
        heartbeat.report(0, "Starting")
        function = function_named(job.function)
        if job.parent_id:
            result = function(**job.arguments)
        else:
            pieces = Pieces(job, beat)
            run = Run(heartbeat.report, pieces, partial(commit, job), job.committed, job.result)
            result = function(run, **job.arguments)
        finish(job, Job.State.DONE, result=result, progress=1)
    except Cancelled:
        finish(job, Job.State.CANCELLED)
    except InputError as error:
        finish(job, Job.State.FAILED, error=str(error))
    except Exception as error:
        if disk.explains(error):
            log.warning("Job %s failed. %s", job.pk, disk.DISK_FULL)
            with suppress(DatabaseError):  # with no room even for this, it is queued again later
                finish(job, Job.State.FAILED, error=disk.DISK_FULL)
        elif isinstance(error, OperationalError | InterfaceError):
            # The database is away. The job falls silent and is queued again when it returns.
            log.exception("Job %s lost the database", job.pk)
            with suppress(DatabaseError, InterfaceError):
                connection.close()
        else:
            log.exception("Job %s (%s) failed", job.pk, job.function)
            finish(job, Job.State.FAILED, error=in_plain_words(error))
    finally:
        heartbeat.finished.set()


def in_plain_words(error: Exception) -> str:
    """An unexpected error as a job's page shows it, without internals."""
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Try a smaller input or a larger machine."
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write a file: {error.strerror}."
    return f"Phraselab met a fault of its own ({type(error).__name__}); the server's log has more."


class Pieces:
    """A `Spread` over the workers. The parent takes pieces too, so one worker is enough."""

    def __init__(self, parent: Job, beat: bool) -> None:
        self.parent, self.beat = parent, beat

    def __call__(
        self,
        function: Callable[..., Any],
        calls: Sequence[dict[str, Any]],
        progress: Progress,
        message: str,
    ) -> list[Any]:
        pieces = self.parent.pieces
        pieces.all().delete()  # those of an earlier stage or attempt
        name = name_of(function)
        Job.objects.bulk_create(
            Job(function=name, arguments=call, title=message, parent=self.parent) for call in calls
        )
        while (done := pieces.filter(state=Job.State.DONE).count()) < len(calls):
            progress(done / len(calls), message)
            if failed := pieces.filter(state=Job.State.FAILED).last():
                raise InputError(failed.error)
            if piece := claim_next(parent=self.parent):
                perform(piece, beat=self.beat)
            else:
                time.sleep(0.05)
        return list(pieces.order_by("id").values_list("result", flat=True))
