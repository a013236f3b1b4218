"""Storing and removing very many rows, ten times faster than through model instances.

The functions that work `in_pieces` let annotators' answers in between, and so are not all or
nothing: use them on rows that nobody sees yet, or any more (see `edits` and `unseen`).
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import orjson
from django.db import connection, models
from django.db.models.expressions import RawSQL

from common.writers import short_transaction
from experiments.storage.streaming import stream

T = TypeVar("T")

PIECE_SECONDS = 0.05  # about as long as an answer waits; a busy machine stretches it
_REST_SECONDS = 0.01  # or this writer could take the next turn before a waiting one has woken
_LARGEST_PIECE = 10_000
_LONG_LIST = 20_000  # characters
_SQLITE_VALUES = 2_000
_SQLITE_CACHE_KB = 32_000


def as_json(value: Any) -> str:
    """A value as the text that a JSON column stores."""
    return orjson.dumps(value).decode()


def json_or_null(value: Any) -> str | None:
    """A value for a JSON column that may be null."""
    return None if value is None else as_json(value)


@contextmanager
def _large_cache() -> Iterator[None]:
    """Indexes are written all over, and SQLite would write a page again for each of its rows."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size = -{_SQLITE_CACHE_KB}")
        try:
            yield
        finally:
            cursor.cursor.execute(f"PRAGMA cache_size = {usual}")


@_large_cache()
def in_pieces(rows: Iterable[T], write: Callable[[list[T]], object], first: int = 500) -> None:
    """Call `write` on successive pieces of `rows`, each in a short transaction of its own.

    Pieces start at `first` rows and grow or shrink to take PIECE_SECONDS. `rows` is read between
    the transactions; it must not be an open query, beside which SQLite refuses to write.
    """
    rest, size = iter(rows), first
    piece = list(islice(rest, size))
    while piece:
        with short_transaction():
            start = time.monotonic()
            write(piece)
        end = time.monotonic()
        size = min(max(1, int(size * min(PIECE_SECONDS / (end - start), 2))), _LARGEST_PIECE)
        piece = list(islice(rest, size))
        if piece and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(max(0, end + _REST_SECONDS - time.monotonic()))


def insert_in_pieces(
    model: type[models.Model], names: Sequence[str], rows: Iterable[tuple], **shared: Any
) -> None:
    """As `insert_rows`, in short transactions."""
    in_pieces(rows, lambda piece: insert_rows(model, names, piece, **shared))


def delete_in_pieces(rows: models.QuerySet) -> None:
    """Delete `rows` in short transactions, after all that cascades from them or restricts them."""
    if not (ids := ids_of(rows)):
        return
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        name, model = relation.field.name, relation.field.model
        related = model._base_manager.filter(**{f"{name}__in": rows})
        if relation.on_delete is models.SET_NULL:
            linked = list(related.values_list("pk", flat=True))
            in_pieces(linked, partial(update_ids, model, values={name: None}))
        elif relation.on_delete in (models.CASCADE, models.RESTRICT):
            delete_in_pieces(related)
    in_pieces(ids, partial(delete_ids, rows.model))


def update_ids(model: type[models.Model], ids: Sequence[int], values: dict[str, Any]) -> None:
    """Give the same values to the rows with these primary keys."""
    with_ids(model, ids).update(**values)


def delete_ids(model: type[models.Model], ids: Sequence[int]) -> None:
    """Delete the rows with these primary keys, and nothing that refers to them."""
    rows = with_ids(model, ids)
    rows._raw_delete(rows.db)


def with_ids(model: type[models.Model], ids: Iterable[int]) -> models.QuerySet:
    """The rows with these primary keys, however many."""
    return model._base_manager.filter(pk__in=id_list(ids))


def id_list(ids: Iterable[int]) -> RawSQL:
    """Ids for an `__in` lookup. A list would be slow to prepare, and SQLite limits its length."""
    listed = ",".join(map("{:d}".format, ids)) or "0"
    if len(listed) > _LONG_LIST and connection.vendor == "sqlite":
        # The connection keeps its latest statements, and each with a long list takes megabytes.
        return RawSQL("SELECT value FROM json_each(%s)", [f"[{listed}]"])
    return RawSQL(listed, ())


def ids_of(rows: models.QuerySet) -> list[int]:
    """The rows' primary keys, in order."""
    return sorted(chain.from_iterable(stream(rows.values_list("pk"))))


@_large_cache()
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
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            tail = tuple(constants.values())
            with cursor.copy(f"COPY {_into(model, [*names, *constants])} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + tail)
        else:
            rest = iter(rows)
            while some := list(islice(rest, _LARGEST_PIECE)):
                columns = dict(zip(names, zip(*some, strict=True), strict=True))
                _insert_in_sqlite(model, columns, constants)


def _into(model: type[models.Model], names: Iterable[str]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(map(quote, names))})"


def _insert_in_sqlite(
    model: type[models.Model], columns: dict[str, tuple], constants: dict[str, Any]
) -> None:
    """Many rows to a statement, with what they share bound once: thrice as fast as executemany."""
    alike = {n: c[0] for n, c in columns.items() if c[0] == c[-1] and c.count(c[0]) == len(c)}
    varying = [name for name in columns if name not in alike] or [alike.popitem()[0]]
    shared, width = alike | constants, len(varying)
    values = list(chain.from_iterable(zip(*map(columns.__getitem__, varying), strict=True)))
    head = f"INSERT INTO {_into(model, [*varying, *shared])} SELECT *{', ?' * len(shared)} FROM"
    marks = f"({', '.join(['?'] * width)})"
    for some in batches(values, _SQLITE_VALUES // width * width):
        statement = f"{head} (VALUES {', '.join([marks] * (len(some) // width))})"
        connection.connection.execute(statement, [*shared.values(), *some])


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


def batches(values: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices short enough for an IN clause on any database."""
    return (values[start : start + size] for start in range(0, len(values), size))
