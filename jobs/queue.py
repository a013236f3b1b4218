"""Adding, claiming and ending jobs. Every change of state is one conditional UPDATE."""

from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.models import Role, Team
from jobs.models import LIVE, Job


def enqueue(
    function: str,
    *,
    title: str,
    team: Team | None = None,
    user: User | None = None,
    key: str = "",
    undo: str = "",
    arguments: dict[str, Any] | None = None,
) -> Job:
    """Ask for `function(run, **arguments)`; if a live job has the same key, return that one.

    `undo(**arguments)` is called if the job fails or is cancelled. Only a row is written here:
    the scheduler tells the workers, so this works inside a transaction and without a broker.
    """
    while True:
        if key and (live := Job.objects.filter(key=key, state__in=LIVE).first()):
            return live
        try:
            with transaction.atomic():
                return Job.objects.create(
                    function=function,
                    title=title,
                    team=team,
                    user=user,
                    key=key,
                    undo=undo,
                    arguments=arguments or {},
                )
        except IntegrityError:  # another process took the key first
            if not key:
                raise


def latest(key: str) -> Job | None:
    return Job.objects.filter(key=key).first()


def visible_jobs(user: Any, role: Role = Role.VIEWER) -> QuerySet[Job]:
    """A job whose study or corpus is gone stays with whoever started it, to show its error."""
    jobs = Job.objects.filter(parent=None)
    if user.is_superuser:
        return jobs
    teams = Team.objects.open_to(user, role)
    own = Q(user=user) & (Q(team=None) | Q(team__in=Team.objects.open_to(user, Role.VIEWER)))
    return jobs.filter(Q(team__in=teams) | own)


def claim_next(*, parent: Job | None = None) -> Job | None:
    """Whole jobs go before pieces of others, which their parents work through anyway."""
    queued = Job.objects.filter(state=Job.State.QUEUED)
    if parent:
        queued = queued.filter(parent=parent)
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


def finish(job: Job, state: str, **outcome: Any) -> bool:
    if not unchanged(job).update(state=state, finished_at=timezone.now(), **outcome):
        return False
    job.pieces.all().delete()
    if state != Job.State.DONE and job.undo:
        import_string(job.undo)(**job.arguments)
    return True


def cancel(job: Job) -> None:
    """The worker cleans up, so that the web process never imports a job's heavy module."""
    Job.objects.filter(pk=job.pk, state__in=LIVE).update(cancel_requested=True)
    if job.state == Job.State.QUEUED and not job.undo:
        finish(job, Job.State.CANCELLED)
    job.refresh_from_db()
