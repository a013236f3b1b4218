"""Numbers as people write them. A column has one convention, which its cells must settle."""

import math
import re
import unicodedata
from collections.abc import Collection

NOT_AVAILABLE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "."})
# "none" is a gap where numbers are asked for, but elsewhere may be a level beside 1 and 2.
MISSING = NOT_AVAILABLE | {"none"}

_POINT = re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_SWAP_MARKS = str.maketrans(",.", ".,")
_GROUP_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3}(\D|$))")


class BadCell(ValueError):
    """A cell that cannot be read; the table adds the file, row and column."""

    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(problem)
        self.cell = cell


def _plain(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return _GROUP_SPACE.sub("", cell) if " " in cell or "'" in cell or "’" in cell else cell


def _with_point(text: str) -> float | None:
    if not _POINT.fullmatch(text):
        return None
    number = float(text.replace(",", ""))
    return number if math.isfinite(number) else None


def _with_comma(text: str) -> float | None:
    return _with_point(text.translate(_SWAP_MARKS))


def is_number(cell: str) -> bool:
    """Whether a cell can be read as a number, with a decimal point or comma."""
    text = _plain(cell)
    return _with_point(text) is not None or _with_comma(text) is not None


def parse_numbers(cells: Collection[str], *, continental: bool = False) -> dict[str, float | None]:
    """The value of each distinct cell. In a `continental` file, 1.234 may mean 1234."""
    texts = {cell: _plain(cell) for cell in cells if cell.lower() not in MISSING}
    values = {cell: _with_point(text) for cell, text in texts.items()}
    if continental or any("," in text for text in texts.values()):
        values = _settle(values, {cell: _with_comma(text) for cell, text in texts.items()})
    for cell, value in values.items():
        if value is None:
            raise BadCell(cell, "is not a number")
    return dict.fromkeys(cells) | values


def _settle(
    point: dict[str, float | None], comma: dict[str, float | None]
) -> dict[str, float | None]:
    """Choose between reading with a decimal point and with a decimal comma."""
    only_point = [cell for cell in point if comma[cell] is None and point[cell] is not None]
    only_comma = [cell for cell in point if point[cell] is None and comma[cell] is not None]
    if only_point and only_comma:
        odd, usual = sorted([only_comma, only_point], key=len)
        raise BadCell(odd[0], f"has another decimal mark than “{usual[0]}”; use one throughout")
    if only_point or only_comma:
        return point if only_point else comma
    for cell in point:
        if point[cell] != comma[cell]:
            low, high = sorted([point[cell] or 0, comma[cell] or 0], key=abs)
            raise BadCell(
                cell,
                f"could be {low:g} or {high:g}; save without thousands separators, "
                "with another number of decimals, or as xlsx",
            )
    return point
