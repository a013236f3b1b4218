"""`phraselab scheduler`: do the periodic chores, for ever."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from click import command
from django.db import connections
from kombu.exceptions import OperationalError as BrokerError

from accounts.signin import forget_expired
from common import disk, staging
from experiments.lifecycle.states import pause_overdue
from experiments.lifecycle.unseen import clear_leftovers
from jobs import sweep
from jobs.calls import name_of
from jobs.presence import announce
from judgments.prolific.polling import poll_due
from judgments.retention.scheduling import watch_periods
from modeling.freshness import notice_changes
from modeling.own_models.scheduling import notice_results
from server import backup_schedule
from server.celery import join_broker, prune_embedded_broker
from server.cli._options import CommandLine
from server.supervisor import end_with_supervisor

CHORES: dict[Callable[[], object], float] = {  # with the seconds between two calls
    sweep.wake_workers: 0.2,
    sweep.call_roll: 3,
    sweep.requeue_silent: 2,
    notice_changes: 1,
    notice_results: 2,
    clear_leftovers: 5,
    poll_due: 2,
    pause_overdue: 30,
    watch_periods: 60,
    backup_schedule.request_if_due: 600,
    sweep.forget_old: 3600,
    staging.purge: 3600,
    prune_embedded_broker: 3600,
    forget_expired: 3600,
}
PAUSE_AFTER_FAILURE = 3
KEEP_CONNECTION_SECONDS = 60

log = logging.getLogger(__name__)


@command()
def run(options: CommandLine) -> dict[str, Any]:
    """Chores run here, not as Celery tasks, so that busy or dead workers cannot hold them up."""
    end_with_supervisor()
    join_broker()
    for chore in CHORES:  # a thread each, so that a slow one delays no other
        threading.Thread(target=repeat, args=[chore], daemon=True).start()
    while True:
        announce("scheduler")
        time.sleep(2)


def repeat(chore: Callable[[], object]) -> None:
    """Call a chore for ever. The database or the broker may be away, so failure is survived."""
    complaint = ""
    while True:
        pause = CHORES[chore]
        try:
            chore()
            complaint = ""
        except Exception as error:
            earlier, complaint = complaint, in_words(name_of(chore), error)
            if complaint != earlier:
                log.warning("%s The scheduler keeps trying.", complaint)
            pause = PAUSE_AFTER_FAILURE
        if complaint or pause > KEEP_CONNECTION_SECONDS:
            connections.close_all()
        time.sleep(pause)


def in_words(chore: str, error: Exception) -> str:
    """Why a chore failed, for the log."""
    if disk.explains(error):
        return disk.DISK_FULL
    if isinstance(error, BrokerError):
        return f"Jobs wait, because the message broker cannot be reached ({error})."
    return f"{chore} failed: {error!r}."
