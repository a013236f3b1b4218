"""`phraselab worker`: Celery workers for any job, and one more that only refits."""

import os
from functools import partial
from typing import Any

from click import command, option
from django.db import connections

from jobs.tasks import ANY_JOB, REFITS
from server.celery import consume
from server.cli._options import CommandLine
from server.forks import keep_running
from server.supervisor import end_with_supervisor


@command()
@option(
    "--processes",
    type=int,
    default=min((os.cpu_count() or 1) + 1, 8),
    help="for jobs of any kind; live results always have one more of their own",
)
def run(options: CommandLine) -> dict[str, Any]:
    end_with_supervisor()
    os.nice(10)  # annotators come first
    os.environ.update(NUMBA_THREADING_LAYER="forksafe", CELERY_SKIP_CHECKS="1")
    connections.close_all()
    queues = [REFITS, *[ANY_JOB] * max(options.processes, 1)]
    keep_running([partial(consume, queue) for queue in queues])
    return {}
