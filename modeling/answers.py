"""The answers that an analysis uses, and a compact record of which they were."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import orjson
import pandas as pd
from django.db.models import QuerySet

from experiments.models import Item, Study
from experiments.storage.bulk import with_ids
from experiments.storage.streaming import column_batches, raw
from judgments.models import Annotator
from modeling.models import Result
from phraselab.tables.memory import without_cycle_collection

ROWS_AT_ONCE = 20_000  # as Python's objects, which take ten times the memory of a table's columns


def frame(rows: QuerySet, columns: list[str]) -> pd.DataFrame:
    """A `values_list` as a table. It is one query, and so one consistent snapshot."""
    return _joined(frames(rows, columns))


def frames(rows: QuerySet, columns: list[str], size: int = ROWS_AT_ONCE) -> Iterator[pd.DataFrame]:
    """A `values_list` as tables of some rows each. There is at least one."""
    remaining = rows.iterator()
    yield pd.DataFrame(list(islice(remaining, size)), columns=columns)
    while piece := list(islice(remaining, size)):
        yield pd.DataFrame(piece, columns=columns)


@without_cycle_collection()
def _joined(pieces: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(pieces, ignore_index=True).infer_objects()  # a piece may hold only nulls


def load(study: Study, answers: QuerySet) -> pd.DataFrame:
    """The answers as a table with id, annotator, item, choice, order, response_ms and trial.

    `choice` and `order` are tuples.
    """
    return _joined(load_in_pieces(study, answers))


def load_in_pieces(study: Study, answers: QuerySet) -> Iterator[pd.DataFrame]:
    """The table of `load`, some rows at a time."""
    fields = ("id", "annotator_id", "item_id", raw("choice"), raw("order"), "response_ms", "number")
    batches = column_batches(answers.order_by("id"), *fields, size=ROWS_AT_ONCE)
    columns = ["id", "annotator", "item", "choice", "order", "response_ms", "trial"]
    # Pseudonyms, unlike ids, are the same on another installation.
    pseudonyms = pd.Series([], pd.Index([], dtype=int), dtype=str)
    for batch in chain([next(batches, [])], batches):
        piece = pd.DataFrame(dict(zip(columns, batch, strict=False)), columns=columns)
        if new := pd.Index(piece["annotator"].unique()).difference(pseudonyms.index).tolist():
            people = with_ids(Annotator, new).values_list("id", "pseudonym")
            pseudonyms = pd.concat([pseudonyms, pd.Series(dict(people), dtype=str)])
        piece["annotator"] = piece["annotator"].map(pseudonyms)
        yield parse_indexes(piece)


def items_of(answers: pd.DataFrame) -> QuerySet[Item]:
    """The items of the answers from `load`."""
    return with_ids(Item, answers["item"].unique().tolist())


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
