"""A table of phrases with how often each was shown and chosen."""

from pathlib import Path
from typing import Any

import pandas as pd

from phraselab.errors import InputError
from phraselab.tables import read_table
from phraselab.tables.mapping import Field, apply_mapping, choose, names_of

FIELDS = [
    Field("phrase", "Phrase", aliases=["item"], position=0),
    Field("shown", "Times shown"),
    Field("chosen", "Times chosen"),
]
MOST_PHRASES = 1_000_000
MOST_SHOWINGS = 1_000_000


def read_counts(path: Path, column: str | None = None, **options: Any) -> pd.DataFrame:
    """Whole `shown` and `chosen` counts, indexed by phrase in the file's order.

    `options` are those of `read_table`, and `attrs["notes"]` tells how the file was read.
    """
    table = read_table(path, expect=[*names_of(FIELDS), column or ""], **options)
    if not table.has_header:  # nothing but a name tells the two counts apart
        raise InputError(f"{table.name} needs a header row that names “shown” and “chosen”.")
    table = apply_mapping(table, FIELDS, choose(table, FIELDS[0], column))
    if len(table) > MOST_PHRASES:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MOST_PHRASES:,}.")
    phrases = pd.Index(table.text("phrase", required=True), name="phrase")
    counts = {name: table.numbers(name, required=True) for name in ("shown", "chosen")}
    for row, (shown, chosen) in enumerate(zip(*counts.values(), strict=True)):
        if not all(0 <= count <= MOST_SHOWINGS and count % 1 == 0 for count in (shown, chosen)):
            raise table.error(row, f"counts must be whole numbers from 0 to {MOST_SHOWINGS:,}.")
        if chosen > shown:
            raise table.error(row, f"chosen {chosen:g} times, but shown only {shown:g}.")
    frame = pd.DataFrame(counts, phrases).astype(int)
    frame.attrs["notes"] = table.notes
    return frame
