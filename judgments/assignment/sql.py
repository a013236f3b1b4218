"""Plain SQL for the statements that run with every answer, on SQLite and PostgreSQL alike.

Building an ORM query costs several times more than running it.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connections, transaction

from common.writers import turn_to_write

T = TypeVar("T")

ATTEMPTS = 3
IS_POSTGRES = "postgresql" in str(settings.DATABASES["default"]["ENGINE"])

if IS_POSTGRES:
    import psycopg


def postgres_only(clause: str) -> str:
    """The SQL clause on PostgreSQL, and nothing on SQLite."""
    return clause if IS_POSTGRES else ""


def sqlite_only(clause: str) -> str:
    """The SQL clause on SQLite, and nothing on PostgreSQL."""
    return "" if IS_POSTGRES else clause


def marks(count: int) -> str:
    """Placeholders for so many SQL parameters."""
    return ", ".join(["%s"] * count)


@lru_cache(maxsize=1024)
def _with_question_marks(statement: str) -> str:
    return statement.replace("%s", "?")


class Sql:
    """This thread's database connection, without Django's cursor wrappers."""

    def __init__(self) -> None:
        self.database = connections["default"]
        self.database.ensure_connection()
        # Unlike Django's own, psycopg's default cursor lets the server keep prepared plans.
        raw = self.database.connection
        self.cursor: Any = psycopg.Cursor(raw) if IS_POSTGRES else raw.cursor()

    def run(self, statement: str, *values: Any) -> None:
        with self.database.wrap_database_errors:
            self.cursor.execute(
                statement if IS_POSTGRES else _with_question_marks(statement), values
            )

    def rows(self, statement: str, *values: Any) -> Sequence[tuple]:
        self.run(statement, *values)
        return self.cursor.fetchall()

    def row(self, statement: str, *values: Any) -> tuple | None:
        return next(iter(self.rows(statement, *values)), None)


def in_transaction(work: Callable[[Sql], T]) -> T:
    """Run `work` and commit, trying again after a deadlock or a lost connection.

    The connection may be lost just after the commit, so `work` must be safe to repeat.
    """
    database: Any = connections["default"]
    if database.in_atomic_block:
        return work(Sql())

    def attempt() -> T:
        try:
            with transaction.atomic():
                return work(Sql())
        except (OperationalError, InterfaceError):
            database.close()
            raise

    if not IS_POSTGRES:
        with turn_to_write():
            return attempt()
    database.health_check_done = True  # trying again does that job, without a query every time
    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except (OperationalError, InterfaceError):
            continue
    return attempt()
