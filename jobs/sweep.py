"""The scheduler's chores for the job table."""

import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from jobs.models import Job
from jobs.queue import finish, unchanged
from jobs.tasks import ANY_JOB, REFITS, wake

MOST_WAKE_UPS = 16
MOST_ATTEMPTS = 5
LAST_CHANCE_SECONDS = 2
KEPT_FOR = timedelta(days=30)


def wake_workers() -> None:
    """Send a message for each job that is new."""
    new = Job.objects.filter(state=Job.State.QUEUED, woken_at=None)
    for pk, is_refit in list(new.values_list("pk", "is_refit")[:MOST_WAKE_UPS]):
        wake(REFITS if is_refit else ANY_JOB)
        new.filter(pk=pk).update(woken_at=timezone.now())


def call_roll() -> None:
    """Wake a worker of each queue. That makes up for lost messages, and shows who is there."""
    wake(ANY_JOB)
    wake(REFITS)


def requeue_silent() -> None:
    """Queue again each running job whose heartbeat has stopped: it has lost its worker."""
    silent_since = timezone.now() - settings.JOB_SILENCE
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=silent_since)
    if not silent.exists():
        return
    # Nothing beats while the database is away or SQLite's write lock is held. This write waits
    # that out, and the pause lets a living job be heard.
    silent.update(woken_at=None)
    time.sleep(LAST_CHANCE_SECONDS)
    for job in silent:
        if job.attempts < MOST_ATTEMPTS:
            unchanged(job).update(state=Job.State.QUEUED)
        else:
            error = f"Its worker stopped {job.attempts} times, perhaps for lack of memory."
            finish(job, Job.State.FAILED, error=error)


def forget_old() -> None:
    """Delete the jobs that ended long ago."""
    Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
