"""One long change to a study at a time.

The lock is a file's, so it ends with its process: whoever can take it knows that unfinished work
on the study has been abandoned.
"""

import fcntl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection

from phraselab.errors import InputError

PATIENCE_SECONDS = 20
FOR_EVER = float("inf")

_held: set[tuple[int, int]] = set()  # thread, study


class StudyBusy(InputError):
    """Another process or thread is changing the study."""


@contextmanager
def study_lock(study_id: int, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the study, waiting up to `patience` seconds for it. A holder may ask again."""
    holder = (threading.get_ident(), study_id)
    if holder in _held:
        yield
        return
    folder = Path(settings.PHRASELAB_HOME) / "locks"
    folder.mkdir(exist_ok=True)
    # Inside a transaction we may hold the very thing that the other is waiting for.
    deadline = time.monotonic() + (0 if connection.in_atomic_block else patience)
    with (folder / f"study-{study_id}").open("ab", buffering=0) as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise StudyBusy(
                        "Another change to this study is under way. Try again when it has ended."
                    ) from None
                time.sleep(0.05)
        _held.add(holder)
        try:
            yield
        finally:
            _held.remove(holder)
