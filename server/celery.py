"""The Celery app: Redis when there is one, else a broker in a SQLite file of its own."""

import os
import resource
import sqlite3
import sys
from contextlib import closing
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from celery.signals import task_postrun
from django.conf import settings
from filelock import FileLock

from jobs.tasks import ANY_JOB, REFITS

BROKER_FILE = settings.PHRASELAB_HOME / "run" / "broker.sqlite3"
MOST_MEMORY_KEPT = 10**9


def verifying(url: str) -> str:
    """Make a rediss:// address check the certificate and its name, which kombu alone does not."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    return parts._replace(query=urlencode(options | dict(parse_qsl(parts.query)))).geturl()


app = Celery("phraselab", include=["jobs.tasks"])
app.conf.update(
    broker_url=verifying(settings.REDIS_URL) or f"sqla+sqlite:///{BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # the scheduler repeats any wake-up that had no effect
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "max_retries": 0,
        # A lost wake-up does no harm, but a worker that Redis leaves in the middle of an
        # acknowledgement never asks for another message.
        "ack_emulation": False,
    }
else:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option this would be passed on to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.5


def join_broker() -> None:
    """Make this the process's Celery app, and see that the embedded broker has its queues.

    kombu would make them at first use, and crash the slower of two processes that start together.
    """
    app.set_default()
    if not settings.REDIS_URL:
        with FileLock(BROKER_FILE.with_suffix(".lock")), app.connection_for_write() as connection:
            for queue in ANY_JOB, REFITS:
                connection.default_channel.queue_declare(queue)


def consume(queue: str) -> None:
    """Be one worker, which runs its jobs in this very process.

    Celery's own pool shares a lock among its processes, and hangs if one is killed holding it.
    """
    task_postrun.connect(_hand_back_memory)
    join_broker()
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.WorkController(pool_cls="solo", concurrency=1, queues=[queue], **alone).start()


def _hand_back_memory(**_: Any) -> None:
    """End after a large job. A fresh process takes this one's place."""
    unit = 1 if sys.platform == "darwin" else 1024
    if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit > MOST_MEMORY_KEPT:
        os._exit(0)


def prune_embedded_broker() -> None:
    """Delete the delivered messages, which the SQLAlchemy transport would keep for ever."""
    if settings.REDIS_URL or not BROKER_FILE.exists():
        return
    with closing(sqlite3.connect(BROKER_FILE)) as broker, broker:
        if broker.execute("SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'").fetchone():
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
