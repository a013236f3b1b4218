"""Where a table starts among the first rows of a sheet, and whether it has a header."""

from collections import Counter
from collections.abc import Collection, Sequence

from phraselab.tables.cells import name_key
from phraselab.tables.numbers import is_number

Row = Sequence[str]

SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_LIST_NAMES = frozenset(
    {"phrase", "phrases", "sentence", "sentences", "stimulus", "stimuli", "source"}
)
KNOWN_NAMES = _LIST_NAMES | frozenset(
    """item items word words text left right label candidate methods method shown chosen score
    annotator worker worker_id workerid participant subject unit_id adjective noun word1 word2
    adjective_noun adjective_noun_phrase
    word_1 word_2 category rating similarity first second choice gold an an1 an2 id""".split()  # noqa: SIM905
)


def known_names(row: Row, names: Collection[str]) -> int:
    """How many cells are usual column names; none, if the row looks like data with numbers."""
    count = len({name_key(cell) for cell in row if len(cell) < 60}.intersection(names))
    return 0 if count and sum(map(is_number, row)) > (count > 1) * len(row) // 4 else count


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def find_start(sample: Sequence[Row], names: Collection[str]) -> tuple[int, bool]:
    """The index of the table's first row in a sample with some text, and whether it is a header."""
    used = [index for index, row in enumerate(sample) if any(row)]
    widths = Counter(_filled(sample[index]) for index in used)
    usual = max(widths, key=lambda width: (widths[width], width))
    top = used[:_TITLE_ROWS]
    wide = [i for i in top if _filled(sample[i]) >= min(usual, max(2, 0.6 * usual))] or used

    # A word list may hold "item" or "word" anywhere, so one such name is not proof lower down.
    def evidence(index: int) -> int:
        count = known_names(sample[index], names)
        set_apart = index == wide[0] or not any(sample[index - 1])
        if count == 1 and not set_apart:
            return int(index in top[:6] and known_names(sample[index], _LIST_NAMES) > 0)
        return count

    start = max(wide, key=evidence)
    if evidence(start):
        return start, True
    # A short block of notes, set apart by an empty row, comes before the table.
    for index in wide[1:6] if usual > 1 else ():
        below = [sample[i] for i in used if i > index]
        if not any(sample[index - 1]) and _heads_numbers(sample[index], below):
            return index, True
    if usual > 1:
        start = next((i for i in wide[:6] if _filled(sample[i]) >= usual), start)
        if not _is_header(sample[start], [sample[i] for i in used if i > start]):
            start = wide[0]
    return start, _is_header(sample[start], [sample[i] for i in used if i > start])


def rows_under_header(rows: Sequence[Row]) -> int:
    """How many rows of units, as in "(ms)", or of Qualtrics' question texts follow the header."""
    if len(rows) > 1 and any(cell.startswith('{"ImportId"') for cell in rows[1]):
        return 2
    if not rows or not any(rows[0]) or not _heads_numbers(rows[0], rows[1:]):
        return 0
    return int(all(c == "-" or c[0] + c[-1] in ("()", "[]") for c in rows[0] if c))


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


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    if sum(map(is_number, row)) > (_filled(row) // 2 if _filled(row) >= 8 else 0):
        return False
    if _heads_numbers(row, below):
        return True
    columns = _columns(row, below)
    if any(cell in cells for cell, cells in columns):
        return False
    # Over phrases or sentences, a header is the row of single words.
    spaced = [cell for cell, cells in columns if 2 * sum(" " in c for c in cells) > len(cells)]
    if spaced:
        return not any(" " in cell for cell in spaced)
    return len(columns) > 1 and not all(" " in cell for cell, _ in columns)
