"""The scheduler's chores for the job table."""

import time
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from jobs.models import Job
from jobs.queue import finish, unchanged
from jobs.tasks import work

WAKE_AGAIN_AFTER = timedelta(seconds=5)
MOST_WAKE_UPS = 16
MOST_ATTEMPTS = 5
LAST_CHANCE_SECONDS = 2
KEPT_FOR = timedelta(days=30)


def wake_workers() -> None:
    now = timezone.now()
    waiting = Job.objects.filter(state=Job.State.QUEUED)
    if new := list(waiting.filter(woken_at=None).values_list("pk", flat=True)[:MOST_WAKE_UPS]):
        wake_ups = len(new)
    elif waiting.filter(woken_at__lt=now - WAKE_AGAIN_AFTER).exists():
        wake_ups = 1  # the message was lost, or every worker is busy
    else:
        return
    for _ in range(wake_ups):
        work.delay()
    waiting.filter(Q(pk__in=new) | Q(woken_at__isnull=False)).update(woken_at=now)


def requeue_silent() -> None:
    """A running job without a heartbeat has lost its worker."""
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
    Job.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
