"""Where a table starts among the first rows of a sheet, and whether it has a header.

A header is known by its names. A row that only looks like one is a reason to ask.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from phraselab.tables.cells import name_key
from phraselab.tables.numbers import is_number

Row = Sequence[str]

SAMPLE_ROWS = 200
_TITLE_ROWS = 20
# What a column of stimuli is called, whatever else the caller expects.
USUAL_NAMES = frozenset(
    """phrase phrases sentence sentences stimulus stimuli item items word words text
    adjective_noun adjective_noun_phrase""".split()  # noqa: SIM905
)


class TableStart(NamedTuple):
    """A table's first row, counted in the sample."""

    row: int
    is_header: bool
    is_certain: bool = True


def known_names(row: Row, names: Collection[str]) -> int:
    """How many cells are known column names; none, if the row looks like data with numbers."""
    count = len({name_key(c) for c in uncommented(row, names) if len(c) < 200}.intersection(names))
    return 0 if count and sum(map(is_number, row)) > (count > 1) * len(row) // 4 else count


def uncommented(row: Row, names: Collection[str]) -> list[str]:
    """A header without the mark that makes it a comment. In a list, #word is a hashtag."""
    if len(row) > 1 and row[0].startswith("#") and name_key(row[0][1:]) in names:
        return [row[0][1:].lstrip(), *row[1:]]
    return [cell.removeprefix("# ") for cell in row[:1]] + list(row[1:])


def find_start(sample: Sequence[Row], names: Collection[str]) -> TableStart:
    """Find the header, or else the first row of data, in a sample that has some text."""
    used = [index for index, row in enumerate(sample) if any(row)]
    widths = Counter(_filled(sample[index]) for index in used)
    usual = max(widths, key=lambda width: (widths[width], width))
    top = used[:_TITLE_ROWS]
    first = next((i for i in used if not sample[i][0].startswith("# ")), used[0])
    wide = [i for i in top if _filled(sample[i]) >= min(usual, max(2, 0.6 * usual))] or used

    def below(index: int) -> list[Row]:
        return [sample[other] for other in used if other > index]

    named = max(wide, key=lambda index: known_names(sample[index], names))
    if count := known_names(sample[named], names):
        if named <= max(first, wide[0]):
            return TableStart(named, True)
        # Rows above it could be data, and the name one more word of a list.
        stands_out = count > 1 or _stands_out(sample[named], below(named))
        set_apart = not any(sample[named - 1])
        if stands_out or set_apart:
            is_wider = all(_filled(row) < _filled(sample[named]) for row in sample[:named])
            return TableStart(named, True, stands_out and (set_apart or is_wider or count > 2))
    for index in [i for i in wide if i >= first][:6] if usual > 1 else ():
        may_start = index <= max(first, wide[0]) or not any(sample[index - 1])
        if may_start and _stands_out(sample[index], below(index)):
            return TableStart(index, True, is_certain=False)
    if _stands_out(sample[first], below(first)):
        return TableStart(first, True, is_certain=False)
    return TableStart(first, False)


def rows_under_header(rows: Sequence[Row]) -> int:
    """How many rows of units, as in "(ms)", or of Qualtrics' question texts follow the header."""
    if len(rows) > 1 and any(cell.startswith('{"ImportId"') for cell in rows[1]):
        return 2
    if not rows or not any(rows[0]) or not _heads_numbers(rows[0], rows[1:]):
        return 0
    return int(all(c == "-" or c[0] + c[-1] in ("()", "[]") for c in rows[0] if c))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _columns(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str]]]:
    return [
        (cell, [other[place] for other in below if place < len(other) and other[place]])
        for place, cell in enumerate(row)
        if cell
    ]


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    return not any(map(is_number, row)) and any(
        cell.lower() not in ("na", "nan") and 2 * sum(map(is_number, cells)) > len(cells)
        for cell, cells in _columns(row, below)
    )


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row could be names: words over numbers, over phrases, or over other words."""
    if sum(map(is_number, row)) > (_filled(row) // 2 if _filled(row) >= 8 else 0):
        return False
    if _heads_numbers(row, below):
        return True
    columns = _columns(row, below)
    if any(cell in cells for cell, cells in columns):
        return False
    spaced = [cell for cell, cells in columns if 2 * sum(" " in c for c in cells) > len(cells)]
    if spaced:
        return not any(" " in cell for cell in spaced)
    return len(columns) > 1 and not all(" " in cell for cell, _ in columns)
