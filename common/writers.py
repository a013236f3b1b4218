"""The queue of SQLite's writers. PostgreSQL locks rows, and needs none.

SQLite has one writer at a time. Left to itself it polls for its lock, so that one who waits can
be passed over for seconds by another who writes often. A file lock wakes waiters at once.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction


@contextmanager
def turn_to_write() -> Iterator[None]:
    """Wait in the queue, and hold the others back meanwhile. Begin the transaction inside."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (Path(settings.PHRASELAB_HOME) / "writers.lock").open("ab", buffering=0) as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        yield


@contextmanager
def short_transaction() -> Iterator[None]:
    """A transaction that takes its turn with annotators' answers, which wait until it ends."""
    with turn_to_write(), transaction.atomic():
        yield
