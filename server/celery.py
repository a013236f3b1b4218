"""The Celery app: Redis when there is one, else a broker in a SQLite file of its own."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

BROKER_FILE = settings.PHRASELAB_HOME / "run" / "broker.sqlite3"

app = Celery("phraselab", include=["jobs.tasks"])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # the scheduler repeats any wake-up that had no effect
    worker_prefetch_multiplier=1,
    worker_max_memory_per_child=1_000_000,  # kB; hands memory back after a large job
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "max_retries": 0}
else:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option this would be passed on to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.2


def prune_embedded_broker() -> None:
    """The SQLAlchemy transport never deletes the messages that it has delivered."""
    if settings.REDIS_URL or not BROKER_FILE.exists():
        return
    with closing(sqlite3.connect(BROKER_FILE)) as broker, broker:
        if broker.execute("SELECT 1 FROM sqlite_master WHERE name = 'kombu_message'").fetchone():
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
