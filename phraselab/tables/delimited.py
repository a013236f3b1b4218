"""Rows from CSV, TSV and plain lists, whichever separator they were saved with."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from phraselab.errors import InputError
from phraselab.tables import r_tables
from phraselab.tables.layout import SAMPLE_ROWS, USUAL_NAMES, known_names

NO_SEPARATOR = "\x1f"  # a list of one column, whose commas are part of the text
_SAMPLE_CHARACTERS = 500_000
_PIECE_CHARACTERS = 30_000
_LINE_END = re.compile(r"\r\n?|\n")
_FENCED = re.compile(r"```\w*(\r?\n.*)```\s*", re.DOTALL)  # pasted from Markdown
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
_QUOTED_LINE = re.compile(r'^"[^\r\n]*(,|"")[^\r\n]*"$', re.MULTILINE)


class BadQuote(InputError):
    """A quote that is never closed, or is closed only by one in a later row."""


@dataclass
class Delimited:
    """A text that is ready to be cut into cells."""

    text: str
    separator: str
    literal: bool  # quotes are part of the cells
    na_is_word: bool  # any NA that is left is text
    rows: Iterator[list[str]]  # empty ones included
    _batches: Generator

    def let_go(self) -> None:
        """Free the text's memory. No more rows follow."""
        self.text = ""
        self._batches.close()


def split_rows(text: str, name: str, names: Collection[str]) -> Delimited:
    """Find how a text is separated and quoted. Known column `names` help to tell."""
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    quoted_names = r_tables.QUOTED_NAMES.match(text)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    elif quoted_names and (quoted_names[1] == " " or quoted_names[2]):
        separator = quoted_names[1] or quoted_names[2]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS], name, names)
    if quoted_names and '\\"' in text and _has_bad_quote(text, name, separator):
        text = text.replace('\\"', '""')  # as write.table escapes a quote
    # Lists and TSV are often written without quoting, and a sentence may open with a quote.
    literal = separator in ("\t", NO_SEPARATOR) and _has_bad_quote(text, name, separator)
    if na_is_word := not literal and r_tables.quotes_text(text):
        text = r_tables.without_bare_na(text, separator)
    batches = _batches(text, name, separator, literal=literal)
    rows = r_tables.without_row_names(chain.from_iterable(batches), quoted=bool(quoted_names))
    return Delimited(text, separator, literal, na_is_word, rows, batches)


def _reader(text: str, separator: str, *, literal: bool, strict: bool) -> Any:
    return csv.reader(
        chain.from_iterable(map(_lines, pieces(text, _PIECE_CHARACTERS))),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        strict=strict,
        skipinitialspace=True,
    )


def pieces(text: str, size: int) -> Iterator[str]:
    """Some whole lines at a time, so that a long text is never held twice."""
    start = 0
    while line_end := _LINE_END.search(text, start + size):
        yield text[start : line_end.end()]
        start = line_end.end()
    yield text[start:]


def _lines(text: str) -> Iterator[str]:
    """Split as bytes, since `str.splitlines` would also split at form feeds and the like."""
    return map(bytes.decode, text.encode().splitlines(keepends=True))


def _has_bad_quote(text: str, name: str, separator: str) -> bool:
    try:
        deque(_batches(text, name, separator, literal=False) if '"' in text else (), maxlen=0)
    except BadQuote:
        return True
    return False


def _batches(text: str, name: str, separator: str, *, literal: bool) -> Generator:
    """Rows, some hundreds at a time, so that only those near a line break are looked at singly."""
    reader = _reader(text, separator, literal=literal, strict=True)
    # A writer that ends rows with CRLF, or that quotes its commas, meant a line break in a cell.
    row_end = "\r\n" if "\r\n" in text[:_SAMPLE_CHARACTERS] else "\n"
    quotes_commas = separator == NO_SEPARATOR and _QUOTED_LINE.search(text, 0, _SAMPLE_CHARACTERS)
    read = 0
    try:
        while True:
            batch: list[list[str]] = []
            line = reader.line_num
            batch += islice(reader, SAMPLE_ROWS)  # after an error, it holds the rows before it
            if not batch:
                return
            if reader.line_num - line > len(batch) and not quotes_commas:
                for number, row in enumerate(batch, read + 1):
                    lines = separator.join(row).split(row_end)
                    if len(lines) > 1 and _are_rows(lines, separator, len(row)):
                        raise _joined(name, number, len(lines), separator)
            read += len(batch)
            yield batch
    except csv.Error as error:
        problem = (
            f"a cell is longer than {csv.field_size_limit():,} characters, or a quote is not closed"
            if "limit" in str(error)
            else 'a quoted cell is not closed properly. Write a quote inside it twice ("")'
        )
        raise BadQuote(f"{name}, row {read + len(batch) + 1}: {problem}.") from None


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line of what was read as one row is a whole row. Prose spaces its commas."""
    counts = [line.count(separator) - line.count(separator + " ") for line in lines if line]
    if width == 1 and len(counts) == 2 and lines[-1][-1:].isalnum():
        return False  # any line is a row of a list, but a quotation would end with a stop
    return len(counts) > 1 and all(count == width - 1 for count in counts)


def _joined(name: str, row: int, lines: int, separator: str) -> InputError:
    kind = InputError if separator == NO_SEPARATOR and name.lower().endswith(".csv") else BadQuote
    return kind(
        f"{name}, row {row}: a quote opens here and closes {lines - 1} line(s) later, which would "
        'join these rows. If quotes are part of the text, write such a cell as """Go"" she said", '
        "or save the table as xlsx, where a cell may also hold line breaks."
    )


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
        if separator == " ":  # as R writes; only a header of known names tells it from phrases
            named = known_names(rows[0], set(names) - USUAL_NAMES)  # "right word" is a phrase
            return (named if named > 1 and count >= len(rows) - 1 else -1), 0.0
        if separator != "\t" and not any(known_names(r, names) for r in rows[:20] if len(r) > 1):
            # Prose has a space after each comma, and a list of sentences has nothing else.
            in_prose = not re.search(re.escape(separator) + '(?!["”]? )', sample)
            if in_prose and (count < len(rows) or name.lower().endswith(".txt")):
                return 0, 0.0
            named = 0
        return named, count / len(rows) + min(width, 50) * 1e-6 * (separator != ",")

    present = [separator for separator in "\t;,|" if separator in sample]
    if not set(present) & set(sample.partition("\n")[0]):
        present.append(" ")
    return max([*present, NO_SEPARATOR], key=merit)
