import logging
import time
from argparse import ArgumentParser, Namespace
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string

from jobs.presence import announce_forever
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
    announce_forever("scheduler")
    app.set_default()
    due = dict.fromkeys(settings.PERIODIC, 0.0)
    while True:
        chore = min(due, key=due.__getitem__)
        time.sleep(max(0, due[chore] - time.monotonic()))
        pause = settings.PERIODIC[chore]
        try:
            import_string(chore)()
        except Exception as error:  # the database or the broker may be restarting
            log.warning("%s failed and will be tried again: %r", chore, error)
            connections.close_all()
            pause = PAUSE_AFTER_FAILURE
        due[chore] = time.monotonic() + pause
