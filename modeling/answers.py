"""The answers that an analysis uses, and a compact record of which they were."""

import zlib
from itertools import islice

import numpy as np
import orjson
import pandas as pd
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from experiments.models import Study
from modeling.models import Result
from phraselab.tables.memory import without_cycle_collection

ROWS_AT_ONCE = 20_000  # as Python's objects, which take ten times the memory of a table's columns


@without_cycle_collection()
def frame(rows: QuerySet, columns: list[str]) -> pd.DataFrame:
    """A `values_list` as a table. It is one query, and so one consistent snapshot."""
    remaining, pieces = rows.iterator(), []
    while piece := list(islice(remaining, ROWS_AT_ONCE)):
        pieces.append(pd.DataFrame.from_records(piece, columns=columns))
    if not pieces:
        return pd.DataFrame(columns=columns)
    return pd.concat(pieces, ignore_index=True).infer_objects()  # a piece may hold only nulls


def load(study: Study, answers: QuerySet) -> pd.DataFrame:
    """The answers as a table with id, annotator, item, choice, order and response_ms.

    `choice` and `order` are tuples.
    """
    rows = answers.order_by("id").values_list(
        "id",
        "annotator_id",
        "item_id",
        Cast("choice", TextField()),
        Cast("order", TextField()),
        "response_ms",
        "number",
    )
    table = frame(rows, ["id", "annotator", "item", "choice", "order", "response_ms", "trial"])
    # Pseudonyms, unlike ids, are the same on another installation.
    table["annotator"] = table["annotator"].map(
        dict(study.annotators.values_list("id", "pseudonym"))
    )
    return parse_indexes(table)


def parse_indexes(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with the JSON texts in its choice and order turned into tuples."""
    for name in ("choice", "order"):  # each distinct value is parsed once
        codes, texts = pd.factorize(table[name])
        parsed = pd.Series([tuple(orjson.loads(text)) for text in texts], dtype=object)
        table[name] = parsed.to_numpy()[codes]
    return table


def used_by(result: Result) -> pd.DataFrame:
    """The answers that a result used, as far as they are still stored."""
    stored = load(result.study, result.study.answers.filter(gold=False))
    return stored[stored["id"].isin(unpack_ids(bytes(result.answer_ids)))].reset_index(drop=True)


def pack_ids(ids: pd.Series) -> bytes:
    """Answer ids as compressed bytes, so that a result can record which it used."""
    return zlib.compress(np.diff(ids.to_numpy(np.int64), prepend=0).astype("<i8").tobytes())


def unpack_ids(packed: bytes) -> np.ndarray:
    """The ids that `pack_ids` was given."""
    return np.frombuffer(zlib.decompress(packed), "<i8").cumsum()
