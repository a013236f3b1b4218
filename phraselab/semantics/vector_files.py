"""Reading word vectors as word2vec, fastText and GloVe write them in text."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
from xopen import xopen

from phraselab.corpus.tokenizer import normalise
from phraselab.decoding import encoding_notes, find_encoding
from phraselab.errors import InputError
from phraselab.progress import Progress

MAX_DIMENSIONS = 10_000
MAX_VALUES = 300_000_000
MAX_ROWS = 5_000_000
_MAX_LINE = 32 * MAX_DIMENSIONS
_HEAD_BYTES = 1 << 20
_BLOCK = 1000
_NO_TEXT = "is not in word2vec's text format"
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)
# word2vec cuts a long key at a number of bytes, even inside a character.
_CUT_CHARACTER = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{0,2}(?=[ \t]|\Z)")

Line = tuple[int, str]  # its number and its text


def read_vectors(
    path: Path, name: str, progress: Progress, encoding: str | None = None
) -> tuple[dict[str, int], np.ndarray, list[str]]:
    """The row of each lower-cased key, the vectors, and notes on how the file was read.

    Of keys that differ only in case, the one written in lower case wins, or else the first.
    Keys with a space or a broken character can match no word, and are skipped.
    """
    with _naming_damage(name), xopen(path, "rb", threads=0) as file:
        head = file.read(_HEAD_BYTES)
    if not (encoding := find_encoding(_CUT_CHARACTER.sub(b"", head), encoding)):
        raise InputError(f"{name} {_NO_TEXT}. Save a binary model as text first.")
    promised, dimensions, lines = _size(_lines(path, name, encoding), name)
    limit = min(MAX_ROWS, MAX_VALUES // dimensions)
    keys: list[str] = []
    skipped: list[int] = []
    parts = [np.empty((0, dimensions), np.float32)]
    while block := list(islice(lines, _BLOCK)):
        if max(promised or 0, len(keys) + len(block)) > limit:
            raise InputError(f"{name} has more than {limit:,} vectors. Keep the most frequent.")
        progress(len(keys) / max(promised or limit, len(keys) + 1), "Reading vectors")
        names, values = _parse(block, dimensions, name)
        odd = [at for at, key in enumerate(names) if " " in key or "\ufffd" in key]
        values[odd] = 0
        skipped += [block[at][0] for at in odd]
        keys += names
        parts.append(values)
    if promised is not None and promised != len(keys):
        raise InputError(f"{name} promises {promised:,} vectors but holds {len(keys):,}.")
    if (broken := sum("\ufffd" in key for key in keys) if skipped else 0) > 10 + len(keys) / 100:
        raise InputError(
            f"{broken:,} keys of {name} are not {encoding} text. Name its encoding (--encoding)."
        )
    notes = encoding_notes(name, encoding, " ".join(keys))
    if skipped:
        notes.append(
            f"Skipped {len(skipped):,} of {len(keys):,} keys, which hold a space or a broken "
            f"character. The first is on line {skipped[0]:,}."
        )
    vectors = np.vstack(parts)
    index: dict[str, int] = {}
    for row in np.flatnonzero(vectors.any(axis=1)).tolist():
        key = normalise(keys[row]).lower()
        if key not in index or key == keys[row] != keys[index[key]]:
            index[key] = row
    return index, vectors, notes


def _size(lines: Iterator[Line], name: str) -> tuple[int | None, int, Iterator[Line]]:
    """The rows that the first line promises (GloVe has none), the dimensions, and the vectors."""
    number, line = next(lines, (0, ""))
    first = line.split()
    promised = None
    if len(first) == 2 and all(field.isdecimal() and len(field) < 12 for field in first):
        promised, dimensions = map(int, first)
    else:
        dimensions = len(list(takewhile(_NUMBER.fullmatch, reversed(first[1:]))))
        lines = chain([(number, line)], lines)
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"{name} {_NO_TEXT}: a line must hold a word and 2 to {MAX_DIMENSIONS:,} numbers, "
            "separated by spaces."
        )
    return promised, dimensions, lines


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", "") or error
        raise InputError(f"{name} cannot be read: {cause}.") from None


def _lines(path: Path, name: str, encoding: str) -> Iterator[Line]:
    with (
        _naming_damage(name),
        xopen(path, "rt", encoding=encoding, errors="replace", threads=0) as file,
    ):
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
            if len(line) == _MAX_LINE or number > 2 * MAX_ROWS:
                raise InputError(f"{name} {_NO_TEXT}: it is too long at line {number:,}.")
            if not line.isspace():
                yield number, line.removeprefix("\ufeff") if number == 1 else line


def _parse(block: list[Line], dimensions: int, name: str) -> tuple[list[str], np.ndarray]:
    # Only a space or a tab ends the key: fastText has keys with no-break spaces.
    parts = [line.replace("\t", " ").lstrip(" ").partition(" ") for _, line in block]
    try:
        if all(numbers.strip() for _, _, numbers in parts):
            values = np.loadtxt([part[2] for part in parts], np.float32, comments=None, ndmin=2)
            if values.shape == (len(block), dimensions) and (np.abs(values) < 1e15).all():
                return [part[0] for part in parts], values
    except ValueError:
        pass
    if len(block) > 1:
        keys, rows = zip(*(_parse([line], dimensions, name) for line in block), strict=True)
        return list(chain(*keys)), np.vstack(rows)
    number, line = block[0]
    fields = line.split()
    key, numbers = fields[:-dimensions], fields[-dimensions:]
    is_spaced = not all(map(_NUMBER.fullmatch, key[1:])) or (line[0] == " " and not key)
    if is_spaced and len(numbers) == dimensions and all(map(_NUMBER.fullmatch, numbers)):
        return [" ".join(key) + " "], np.zeros((1, dimensions), np.float32)
    hint = " Save a binary model as text first." * (not "".join(numbers).isascii())
    raise InputError(f"{name}, line {number:,}: expected a word and {dimensions} numbers.{hint}")
