"""Rows from CSV, TSV and plain lists, whichever separator they were saved with."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import islice

from phraselab.errors import InputError
from phraselab.tables.layout import SAMPLE_ROWS, known_names

NO_SEPARATOR = "\x1f"  # a list of one column, whose commas are part of the text
_SAMPLE_CHARACTERS = 500_000
_FENCED = re.compile(r"```\w*(\r?\n.*)```\s*", re.DOTALL)  # pasted from Markdown
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)


def split_rows(text: str, name: str, names: Collection[str]) -> tuple[Iterator[list[str]], str]:
    """The rows, empty ones included, and their separator."""
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS], name, names)
    literal = separator in ("\t", NO_SEPARATOR) and _has_literal_quotes(text, separator)
    return _rows(text, name, separator, literal), separator


def _reader(text: str, separator: str, *, literal: bool, strict: bool) -> Iterator[list[str]]:
    # UTF-8 bytes take a quarter of the memory of a StringIO.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        strict=strict,
        skipinitialspace=True,
    )


def _has_literal_quotes(text: str, separator: str) -> bool:
    """Lists and TSV are often written without quoting, and a sentence may open with a quote."""
    if '"' not in text:
        return False
    try:
        deque(_reader(text, separator, literal=False, strict=True), maxlen=0)
    except csv.Error:
        return True
    return False


def _rows(text: str, name: str, separator: str, literal: bool) -> Iterator[list[str]]:
    read = 0
    try:
        for row in _reader(text, separator, literal=literal, strict=True):
            read += 1
            yield row
    except csv.Error as error:
        problem = (
            f"a cell is longer than {csv.field_size_limit():,} characters, or a quote is not closed"
            if "limit" in str(error)
            else 'a quoted cell is not closed properly. Write a quote inside it twice ("")'
        )
        raise InputError(f"{name}, row {read + 1}: {problem}.") from None


def _separator(sample: str, name: str, names: Collection[str]) -> str:
    def merit(separator: str) -> tuple[int, float]:
        try:
            reader = _reader(sample, separator, literal=False, strict=False)
            rows = [row for row in islice(reader, SAMPLE_ROWS) if "".join(row).strip()]
        except csv.Error:
            return 0, 0.0
        if not rows:
            return 0, 0.0
        named = max(known_names(row, names) for row in rows[:20])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if separator == NO_SEPARATOR:
            return named, 0.5
        if not widths:
            return 0, 0.0
        width, count = widths.most_common(1)[0]
        if separator != "\t" and not any(known_names(r, names) for r in rows[:20] if len(r) > 1):
            # Prose has a space after each comma, and a list of sentences has nothing else.
            in_prose = sample.count(separator + " ") == sample.count(separator)
            if in_prose and (count < len(rows) or name.lower().endswith(".txt")):
                return 0, 0.0
            named = 0
        return named, count / len(rows) + min(width, 50) * 1e-6 * (separator != ",")

    present = [separator for separator in "\t;,|" if separator in sample]
    return max([*present, NO_SEPARATOR], key=merit)
