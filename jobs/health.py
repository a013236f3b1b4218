"""What is wrong with this installation, in sentences for /health/, the overview and start-up."""

import sqlite3

from django.db import connection

from common import disk
from jobs.presence import absence

OLDEST_SQLITE = (3, 35)  # the first with RETURNING, which assignment uses
STORED = "Answers are stored, but results will wait."


def storage_problems() -> list[str]:
    """Why an answer could not be stored now."""
    found = []
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found.append(
            f"Nobody can answer on SQLite {sqlite3.sqlite_version}; Phraselab needs 3.35 or later. "
            "Use a Python with a newer SQLite, or set DATABASE_URL to use PostgreSQL."
        )
    if disk.is_full():
        found.append(disk.DISK_FULL)
    return found


def problems() -> list[str]:
    """Everything that an administrator must put right."""
    found = storage_problems()
    if reason := absence():
        found.append(f"{reason} Results will wait." if found else f"{reason} {STORED}")
    return found
