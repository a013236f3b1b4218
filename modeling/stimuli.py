"""Writing computed values to many stimuli without holding up annotators."""

from collections.abc import Iterable, Sequence

from django.db import connection

from experiments.models import Stimulus
from experiments.storage.bulk import in_pieces


def update_stimuli(columns: Sequence[str], rows: Iterable[tuple]) -> None:
    """Store each row, which holds the values of `columns` and then the id of a stimulus."""
    assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in columns)
    statement = f"UPDATE {Stimulus._meta.db_table} SET {assignments} WHERE id = %s"
    with connection.cursor() as cursor:
        in_pieces(rows, lambda piece: cursor.executemany(statement, piece))
