"""The one Celery task, and the two queues on which it is sent."""

from celery import shared_task
from django.db import close_old_connections

from jobs.perform import perform
from jobs.presence import announce
from jobs.queue import claim_next

# Named as in jobs.presence.PARTS.
ANY_JOB = "worker"
REFITS = "refits"


@shared_task
def work(queue: str) -> None:
    """Do whatever is queued. A lost or repeated message therefore does no harm."""
    close_old_connections()
    announce(queue)
    while job := claim_next(only_refits=queue == REFITS):
        perform(job, on_beat=lambda: announce(queue))
        announce(queue)


def wake(queue: str) -> None:
    """Send one worker of this queue to look for jobs."""
    work.apply_async([queue], queue=queue)
    announce("broker")
