"""Fitting a table to the page of LaTeX's `article` class, at 10, 11 or 12 pt.

Lengths are in em, and are estimated from Computer Modern's letters, on the wide side.
"""

import unicodedata
from dataclasses import dataclass

from modeling.presentation import ResultTable

LINE = {"small": 35.5, "footnotesize": 38.8, "scriptsize": 42.2}  # by font size, largest first
GAP = 0.9  # between columns
NARROWEST_TEXT = 7.5
LINES_ON_A_PAGE = 32  # of rows and the note, beside the caption and the heading
LONGEST_CELL = 350  # characters; more would make one row taller than a page
_WIDTHS = {
    letter: size
    for letters, size in {
        " .,:;'!il[|]": 0.34,
        "()-Ifjrst": 0.4,
        "0123456789–_aceogz": 0.5,
        "−±×<>≤≥+=%#&@wmфмы": 0.84,
        "—…шщжюMW": 1.04,
        "ШЩЖЮЫЉЊ№ŒÆ": 1.2,
    }.items()
    for letter in letters
}


@dataclass
class TablePiece:
    """As much of a table as fits in one float."""

    table: ResultTable
    size: str
    widths: list[float]


def width(text: str) -> float:
    """How wide the text is on one line."""
    return sum(
        _WIDTHS.get(letter)
        or (1 if unicodedata.east_asian_width(letter) == "W" else 0.8 if letter.isupper() else 0.58)
        for letter in text
    )


def pieces(word: str, room: float) -> list[str]:
    """The word, cut up if it is wider than `room`: after a _ or - where it has one."""
    cut = [""]
    for letter in word:
        if width(cut[-1] + letter) > room and not unicodedata.combining(letter):
            end = max(map(cut[-1].rfind, "_-")) + 1 or len(cut[-1])
            cut[-1:] = [cut[-1][:end], cut[-1][end:]]
        cut[-1] += letter
    return cut


def lines(text: str, room: float) -> list[str]:
    """The text, wrapped to `room`."""
    wrapped: list[str] = []
    for first, *others in (pieces(word, room) for word in text.split()):
        if wrapped and width(f"{wrapped[-1]} {first}") <= room:
            wrapped[-1] += f" {first}"
        else:
            wrapped.append(first)
        wrapped += others
    return wrapped


def lay_out(table: ResultTable, note: str) -> list[TablePiece]:
    """Fit a table to the page: by smaller type and wrapping, or else by splitting it."""
    rows = [[_shortened(cell) for cell in row] for row in table.rows]
    table = ResultTable(table.columns, rows, table.text_columns)
    texts, count = table.text_columns, len(table.columns)
    columns = list(zip(table.columns, *rows, strict=True))
    wanted = [max(map(width, column)) for column in columns]
    least = [min(room, NARROWEST_TEXT) for room in wanted[:texts]] + [
        max([*map(width, cells), *(min(width(word), NARROWEST_TEXT) for word in heading.split())])
        for heading, *cells in columns[texts:]
    ]
    spare = {size: line - GAP * (count - 1) - sum(least) for size, line in LINE.items()}
    if spare["scriptsize"] < 0 and count - texts > 1:
        middle = (texts + count + 1) // 2
        halves = (range(texts, middle), range(middle, count))
        return [part for half in halves for part in lay_out(_with_numbers(table, half), note)]
    if spare["small"] >= sum(wanted) - sum(least):  # nothing need wrap
        size = "small"
    else:
        size = "footnotesize" if spare["footnotesize"] >= 0 else "scriptsize"
    # Spare room goes to the text first, and then to headings.
    widths = _shared(least[:texts], wanted[:texts], spare[size])
    left_over = spare[size] - sum(widths) + sum(least[:texts])
    widths += _shared(least[texts:], wanted[texts:], max(left_over, 0))
    pages = _pages(rows, widths, LINES_ON_A_PAGE - len(lines(note, LINE["footnotesize"])))
    return [TablePiece(ResultTable(table.columns, page, texts), size, widths) for page in pages]


def _shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…"


def _with_numbers(table: ResultTable, numbers: range) -> ResultTable:
    kept = [*range(table.text_columns), *numbers]
    head, *rows = ([row[index] for index in kept] for row in [table.columns, *table.rows])
    return ResultTable(head, rows, table.text_columns)


def _shared(least: list[float], wanted: list[float], spare: float) -> list[float]:
    """Equal shares of `spare`, but no column gets more than it wants."""
    widths = list(least)
    modest_first = sorted(range(len(least)), key=lambda index: wanted[index] - least[index])
    for served, index in enumerate(modest_first):
        widths[index] = min(wanted[index], least[index] + spare / (len(least) - served))
        spare -= widths[index] - least[index]
    return widths


def _pages(rows: list[list[str]], widths: list[float], height: int) -> list[list[list[str]]]:
    pages: list[list[list[str]]] = [[]]
    used = 0.0
    for row in rows:
        tall = max(len(lines(cell, room)) for cell, room in zip(row, widths, strict=True))
        if pages[-1] and used + tall > height:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += tall + 0.25  # the space between rows that wrap
    return pages
