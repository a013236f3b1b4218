"""Reading many rows as they stood at one moment, while others go on writing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from orjson import loads

_FETCHED_ROWS = 2_000


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same data, and no writer waits. Do not write inside."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        sqlite: Any = connection
        sqlite.ensure_connection()
        # The configured IMMEDIATE would take the write lock and hold up every annotator.
        mode, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = mode
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def raw(name: str) -> Cast:
    """A JSON column as text, which is quicker to fetch and can be parsed once per value."""
    return Cast(name, TextField())


def parsed(texts: Sequence[str | None], null: str = "null") -> list[Any]:
    """The values of a `raw` column's texts, parsed in one go."""
    return loads(f"[{','.join([text or null for text in texts])}]")


def stream(rows: QuerySet) -> Iterator[tuple]:
    """A `values_list` in bounded memory, without Django's conversions: SQLite's times are naive."""
    return chain.from_iterable(_fetched(rows))


def _fetched(rows: QuerySet) -> Iterator[list[tuple]]:
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while batch := cursor.fetchmany(_FETCHED_ROWS):
            yield batch
