import os
import warnings
from argparse import ArgumentParser, Namespace
from typing import Any

from django.db import connections

from jobs.presence import announce_forever
from server.supervisor import end_with_supervisor

HELP = "Run the Celery workers alone"


def add_arguments(parser: ArgumentParser) -> None:
    # One more than the cores, so that a short job need not wait behind long ones.
    parser.add_argument("--processes", type=int, default=min((os.cpu_count() or 1) + 1, 8))


def run(options: Namespace) -> dict[str, Any]:
    end_with_supervisor()
    os.nice(10)  # annotators come first
    os.environ.update(
        NUMBA_THREADING_LAYER="forksafe",
        REMAP_SIGTERM="SIGQUIT",  # stop at once: jobs resume
        C_FORCE_ROOT="1",
        CELERY_SKIP_CHECKS="1",
    )
    from server.celery import app  # Celery reads those variables on import

    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    announce_forever("worker")
    connections.close_all()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.start(["--quiet", "worker", f"--concurrency={options.processes}", *quiet])
    return {}
