"""Writing computed values to many stimuli without holding up annotators."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.db import connection

from experiments.models import Stimulus, Study
from experiments.storage.bulk import in_pieces

if TYPE_CHECKING:
    import pandas as pd


def update_stimuli(columns: Sequence[str], rows: Iterable[tuple]) -> None:
    """Store each row, which holds the values of `columns` and then the id of a stimulus."""
    assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in columns)
    statement = f"UPDATE {Stimulus._meta.db_table} SET {assignments} WHERE id = %s"
    with connection.cursor() as cursor:
        in_pieces(rows, lambda piece: cursor.executemany(statement, piece))


def store_scores(study: Study, scores: "pd.DataFrame", unscored: Mapping[str, Any]) -> None:
    """Store the `scores`, which are indexed by text, where they have changed.

    `unscored` names the fields, each with its value for a text that has no score.
    """
    names, blank = list(unscored), tuple(unscored.values())
    scores = scores.reindex(columns=names)
    rows = scores.astype(object).where(scores.notna(), None).itertuples(index=False, name=None)
    fresh = dict(zip(scores.index, rows, strict=True))
    stored = study.stimuli.values_list("text", "pk", *names)
    changed = [
        (*new, pk) for text, pk, *old in stored if (new := fresh.get(text, blank)) != tuple(old)
    ]
    update_stimuli(names, changed)
