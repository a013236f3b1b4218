"""Cutting the rows of a large, even text into columns with pyarrow, in a fraction of the time.

It decides nothing: `reading` has found the separator and the header, and cleans the cells. Where
rows are ragged or a quote is in doubt, pyarrow would differ from the csv module, and gives nothing.
"""

import csv
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from phraselab.tables.delimited import Delimited, pieces
from phraselab.tables.sources import MAX_CELLS

Cleaner = Callable[[Sequence[str]], Sequence[str]]

_PIECE_CHARACTERS = 1_000_000
_CLEANED_AT_ONCE = 2_000


def even_columns(found: Delimited, skip: int, width: int, clean: Cleaner) -> list[Sequence[str]]:
    """The cleaned columns below the first `skip` rows, if each row is one line of `width` cells."""
    columns = _parsed(found, skip, width) if width and found.separator in "\t;,|\x1f" else []
    lists = []
    while columns:
        found.let_go()
        lists.append(_as_list(columns.pop(0), clean))
        pa.default_memory_pool().release_unused()
    return lists


def _parsed(found: Delimited, skip: int, width: int) -> list[pa.ChunkedArray]:
    names, quote = list(map(str, range(width))), not found.literal and '"'
    parsing = ParseOptions(delimiter=found.separator, quote_char=quote, ignore_empty_lines=False)
    as_text = ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    tables: list[pa.Table] = []
    rows = 0
    # Even empty lines become `width` cells, so a piece of a wide table is shorter.
    for piece in filter(None, pieces(found.text, min(_PIECE_CHARACTERS, MAX_CELLS // width))):
        data = piece.encode()
        if quote and b'"' in data and not _quotes_whole_cells(data, found.separator):
            return []
        reading = ReadOptions(
            use_threads=False, skip_rows=0 if tables else skip, column_names=names
        )
        try:
            tables.append(read_csv(pa.BufferReader(data), reading, parsing, as_text))
        except pa.ArrowInvalid:  # a ragged row
            return []
        if (rows := rows + len(tables[-1])) * width > MAX_CELLS:
            return []
    columns = pa.concat_tables(tables).columns
    longest = max(pc.max(pc.binary_length(column)).as_py() or 0 for column in columns)
    return columns if 0 < longest < csv.field_size_limit() else []


def _quotes_whole_cells(data: bytes, separator: str) -> bool:
    """Whether quotes come in pairs on one line, around a whole cell or doubled inside it."""
    letters = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    line_ends = np.flatnonzero((letters == ord("\n")) | (letters == ord("\r")))
    quotes = np.flatnonzero(letters == ord('"'))
    if (np.searchsorted(quotes, line_ends) % 2).any():
        return False
    outside = np.concatenate([letters[quotes[::2] - 1], letters[quotes[1::2] + 1]])
    return bool(np.isin(outside, list(f'{separator}"\r\n'.encode())).all())


def _as_list(column: pa.ChunkedArray, clean: Cleaner) -> Sequence[str]:
    """The column's cells. Equal ones are one object, and are cleaned once."""
    if len(column.chunk(0).unique()) == len(column.chunk(0)):  # times and ids never recur
        return _cleaned(column, clean)
    chunks = column.dictionary_encode().chunks
    places: np.ndarray = np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks])
    return np.array(_cleaned(chunks[-1].dictionary, clean), object)[places].tolist()


def _cleaned(texts: pa.Array | pa.ChunkedArray, clean: Cleaner) -> list[str]:
    cells: list[str] = []
    for start in range(0, len(texts), _CLEANED_AT_ONCE):
        cells += clean(texts[start : start + _CLEANED_AT_ONCE].to_pylist())
    return cells
