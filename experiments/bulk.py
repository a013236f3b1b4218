"""Storing and removing very many rows, ten times faster than through model instances."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import orjson
from django.db import connection, models

_SQLITE_VALUES = 8_000
_SQLITE_CACHE_KB = 64_000


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[tuple], **shared: Any
) -> None:
    """Insert `rows`, whose values are for the columns `names` and are ready for the database.

    JSON columns take `as_json` text. Other columns get their value in `shared`, or their default.
    """
    others = [
        field
        for field in model._meta.concrete_fields
        if not field.primary_key and not field.generated and field.column not in names
    ]
    values = {field: shared.get(field.attname, field.get_default()) for field in others}
    # Each bound value costs time, so nulls are left to the database.
    constants = {
        str(field.column): as_json(value)
        if isinstance(field, models.JSONField)
        else field.get_db_prep_save(value, connection)
        for field, value in values.items()
        if value is not None
    }
    quote = connection.ops.quote_name
    columns = [*names, *constants]
    into = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    tail = tuple(constants.values())
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + tail)
        else:
            _insert_in_sqlite(cursor.cursor, into, len(names), iter(rows), tail)


def _insert_in_sqlite(
    cursor: Any, into: str, width: int, rows: Iterator[tuple], tail: tuple
) -> None:
    """Many rows to a statement, with what they share bound once: twice as fast as executemany."""
    marks = f"({', '.join(['%s'] * width)})"
    head = f"INSERT INTO {into} SELECT *{', %s' * len(tail)} FROM"
    (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
    cursor.execute(f"PRAGMA cache_size = -{_SQLITE_CACHE_KB}")  # indexes are written all over
    try:
        while batch := list(islice(rows, _SQLITE_VALUES // width)):
            values = ", ".join([marks] * len(batch))
            cursor.execute(f"{head} (VALUES {values})", (*tail, *chain.from_iterable(batch)))
    finally:
        cursor.execute(f"PRAGMA cache_size = {usual}")


def update_column(model: type[models.Model], name: str, rows: Iterable[tuple[Any, int]]) -> None:
    """Set one column from (value, primary key) rows."""
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {quote(name)} = %s WHERE id = %s", list(rows)
        )


def delete_rows(rows: models.QuerySet) -> None:
    """Delete `rows` and what cascades from them, without loading any as `delete()` does."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        name = relation.field.name
        related = relation.field.model._base_manager.filter(**{f"{name}__in": rows})
        if relation.on_delete is models.SET_NULL:
            related.update(**{name: None})
        elif relation.on_delete is models.CASCADE:
            delete_rows(related)
    rows._raw_delete(rows.db)
