"""`phraselab scheduler`: the chores in settings.PERIODIC, for ever."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from click import command
from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from common import disk
from jobs.presence import announce
from server.celery import app
from server.cli._options import CommandLine
from server.supervisor import end_with_supervisor

PAUSE_AFTER_FAILURE = 3
KEEP_CONNECTION_SECONDS = 60

log = logging.getLogger(__name__)


@command()
def run(options: CommandLine) -> dict[str, Any]:
    """Chores run here, not as Celery tasks, so that busy or dead workers cannot hold them up."""
    end_with_supervisor()
    app.set_default()
    chores = {name: import_string(name) for name in settings.PERIODIC}
    for name, chore in chores.items():  # a thread each, so that a slow one delays no other
        threading.Thread(target=repeat, args=(name, chore), daemon=True).start()
    while True:
        announce("scheduler")
        time.sleep(2)


def repeat(name: str, chore: Callable[[], object]) -> None:
    """Call a chore for ever. The database or the broker may be away, so failure is survived."""
    complaint = ""
    while True:
        pause = settings.PERIODIC[name]
        try:
            chore()
            complaint = ""
        except Exception as error:
            earlier, complaint = complaint, in_words(name, error)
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
