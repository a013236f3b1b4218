"""`phraselab scheduler`: the chores in settings.PERIODIC, for ever."""

import logging
import time
from argparse import ArgumentParser, Namespace
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from common import disk
from jobs.presence import announce
from server.celery import app
from server.supervisor import end_with_supervisor

HELP = "Run the scheduler alone"
PAUSE_AFTER_FAILURE = 3

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> dict[str, Any]:
    """Chores run here, not as Celery tasks, so that busy or dead workers cannot hold them up."""
    end_with_supervisor()
    app.set_default()
    due = dict.fromkeys(settings.PERIODIC, 0.0)
    complaints: dict[str, str] = {}
    while True:
        announce("scheduler")
        chore = min(due, key=due.__getitem__)
        time.sleep(max(0, due[chore] - time.monotonic()))
        pause = settings.PERIODIC[chore]
        try:
            import_string(chore)()
            complaints.pop(chore, None)
        except Exception as error:  # the database or the broker may be restarting
            complaint = in_words(chore, error)
            if complaint not in complaints.values():
                log.warning("%s The scheduler keeps trying.", complaint)
            complaints[chore] = complaint
            connections.close_all()
            pause = PAUSE_AFTER_FAILURE
        due[chore] = time.monotonic() + pause


def in_words(chore: str, error: Exception) -> str:
    """Why a chore failed, for the log."""
    if disk.explains(error):
        return disk.DISK_FULL
    if isinstance(error, BrokerError):
        return f"Jobs wait, because the message broker cannot be reached ({error})."
    return f"{chore} failed: {error!r}."
