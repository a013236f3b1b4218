from celery import shared_task
from django.db import close_old_connections

from jobs.perform import perform
from jobs.queue import claim_next


@shared_task
def work() -> None:
    """Do whatever is queued. A lost or repeated message therefore does no harm."""
    close_old_connections()
    while job := claim_next():
        perform(job)
