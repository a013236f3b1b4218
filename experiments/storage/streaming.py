"""Reading very many rows in bounded memory, several times faster than as model instances."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, JSONArray
from orjson import loads

_FETCHED_ROWS = 1_000


def raw(name: str) -> Cast:
    """A JSON column as text, which is quicker to fetch and can be parsed once per value."""
    return Cast(name, TextField())


def parsed(texts: Sequence[str | None], null: str = "null") -> list[Any]:
    """The values of a `raw` column's texts, parsed in one go."""
    return loads(f"[{','.join([text or null for text in texts])}]")


def stream(rows: QuerySet) -> Iterator[tuple]:
    """A `values_list` in bounded memory, without Django's conversions: SQLite's times are naive."""
    return chain.from_iterable(_fetched(rows))


def column_batches(
    rows: QuerySet, *fields: Any, size: int = _FETCHED_ROWS
) -> Iterator[list[tuple]]:
    """The fields of some rows at a time, a tuple for each.

    A row is fetched as one JSON text, which takes half the time of fetching its cells. So times
    are text, truths may be 0 and 1, and floats would lose digits.
    """
    for batch in _fetched(rows.values_list(Cast(JSONArray(*fields), TextField())), size):
        yield list(zip(*parsed([text for (text,) in batch]), strict=True))


def truths(column: Sequence[int | None]) -> list[bool | None]:
    """A column of `column_batches` as True, False or None."""
    return list(map({0: False, 1: True}.get, column))  # type: ignore[arg-type]


def _fetched(rows: QuerySet, size: int = _FETCHED_ROWS) -> Iterator[list[tuple]]:
    with suppress(EmptyResultSet), connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while batch := cursor.fetchmany(size):
            yield batch
