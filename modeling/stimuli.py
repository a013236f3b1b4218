"""Writing computed values to many phrases without holding up annotators."""

import time
from collections.abc import Sequence
from itertools import islice

from django.db import connection, transaction

from experiments.models import Stimulus

BATCH = 1000


def update_stimuli(columns: Sequence[str], rows: Sequence[tuple]) -> None:
    """Each row is the values of `columns`, then the phrase's id."""
    assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in columns)
    statement = f"UPDATE {Stimulus._meta.db_table} SET {assignments} WHERE id = %s"
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(statement, batch)
        time.sleep(0.02)  # SQLite has one writer: let waiting answers through
