"""Telling when the disk is full, whichever library met it first."""

import errno
import sqlite3
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

DISK_FULL = "The disk is full, so Phraselab cannot save anything until some space is freed."
PROBE = bytes(1_000_000)
REMEMBERED_SECONDS = 10
POSTGRES_DISK_FULL = "53100"


def explains(error: BaseException | None) -> bool:
    """Whether a full disk is behind an unexpected error."""
    while error:
        if _says_full(error):
            return True
        error = error.__cause__ or error.__context__
    return settings.configured and not has_room()  # SQLite may only say "disk I/O error"


def has_room() -> bool:
    """Try to write in the data folder, since a count of free space overlooks quotas."""
    try:
        with tempfile.TemporaryFile(dir=settings.PHRASELAB_HOME) as probe:
            probe.write(PROBE)
    except OSError as error:
        return not _says_full(error)
    return True


def note_refusal() -> None:
    """Let `is_full` know of a disk that we cannot probe, such as PostgreSQL's."""
    with suppress(OSError):
        _last_refusal().touch()


def is_full() -> bool:
    """Whether the data folder has no room, or a request has just been refused for lack of it."""
    with suppress(FileNotFoundError):
        if time.time() - _last_refusal().stat().st_mtime < REMEMBERED_SECONDS:
            return True
    return not has_room()


def _last_refusal() -> Path:
    return settings.PHRASELAB_HOME / "run" / "disk-full"


def _says_full(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
    )
