"""Adding, claiming and ending jobs. Every change of state is one conditional UPDATE."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.models import Role, Team
from jobs.calls import Call, P, function_named, name_of
from jobs.models import LIVE, Job
from jobs.run import Cancelled


def enqueue(
    call: Call[P],
    *,
    title: str,
    team: Team | None = None,
    user: User | None = None,
    key: str = "",
    undo: Callable[P, object] | None = None,
    is_refit: bool = False,
) -> Job:
    """Queue the call as a job; if a live job has the same key, return that one.

    `undo` gets the call's arguments if the job fails or is cancelled before its commit point.
    Only a row is written here: the scheduler tells the workers, so this works inside a
    transaction and without a broker.
    """
    while True:
        if key and (live := Job.objects.filter(key=key, state__in=LIVE).first()):
            return live
        try:
            with transaction.atomic():
                return Job.objects.create(
                    function=call.function,
                    title=title,
                    team=team,
                    user=user,
                    key=key,
                    undo=name_of(undo) if undo else "",
                    arguments=call.arguments,
                    is_refit=is_refit,
                )
        except IntegrityError:  # another process took the key first
            if not key:
                raise


def latest(key: str) -> Job | None:
    """The newest job with this key, in whatever state."""
    return Job.objects.filter(key=key).first()


def visible_jobs(user: Any, role: Role = Role.VIEWER) -> QuerySet[Job]:
    """The jobs of the teams in which the user has this role, and the user's own.

    A job whose study or corpus is gone stays with whoever started it, to show its error.
    """
    jobs = Job.objects.filter(parent=None)
    if user.is_superuser:
        return jobs
    teams = Team.objects.open_to(user, role)
    own = Q(user=user) & (Q(team=None) | Q(team__in=Team.objects.open_to(user, Role.VIEWER)))
    return jobs.filter(Q(team__in=teams) | own)


def claim_next(*, parent: Job | None = None, only_refits: bool = False) -> Job | None:
    """Take the oldest queued job for this worker; None if there is none.

    Whole jobs go before pieces of others, which their parents work through anyway.
    """
    queued = Job.objects.filter(state=Job.State.QUEUED)
    if parent:
        queued = queued.filter(parent=parent)
    if only_refits:
        queued = queued.filter(is_refit=True)
    while job := queued.order_by(F("parent_id").asc(nulls_first=True), "id").first():
        now = timezone.now()
        if queued.filter(pk=job.pk, attempts=job.attempts).update(
            state=Job.State.RUNNING, attempts=job.attempts + 1, started_at=now, heartbeat_at=now
        ):
            job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
            return job
    return None


def unchanged(job: Job) -> QuerySet[Job]:
    """The job's row, unless it has since been ended or handed to another worker."""
    return Job.objects.filter(pk=job.pk, state=job.state, attempts=job.attempts)


def commit(job: Job, result: Any) -> None:
    """Mark the job as committed, unless it was cancelled or handed to another worker first."""
    if not transaction.get_connection().in_atomic_block:
        raise RuntimeError("A job commits inside the transaction that publishes its work.")
    wanted = unchanged(job).filter(cancel_requested=False)
    if not wanted.update(committed_at=timezone.now(), result=result):
        raise Cancelled


def finish(job: Job, state: str, **outcome: Any) -> bool:
    """End the job, undoing it if it published nothing. False if it is no longer ours to end."""
    if not unchanged(job).update(state=state, finished_at=timezone.now(), **outcome):
        return False
    job.pieces.all().delete()
    unpublished = Job.objects.filter(pk=job.pk, committed_at=None)
    if state != Job.State.DONE and job.undo and unpublished.exists():
        function_named(job.undo)(**job.arguments)
    return True


def cancel(job: Job) -> None:
    """Ask a job to stop, which has no effect once it has passed its commit point."""
    stoppable = Job.objects.filter(pk=job.pk, state__in=LIVE, committed_at=None)
    # An undo is left to the worker, so that the web process never imports a job's heavy module.
    if stoppable.update(cancel_requested=True) and job.state == Job.State.QUEUED and not job.undo:
        finish(job, Job.State.CANCELLED)
    job.refresh_from_db()
