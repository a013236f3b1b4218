"""Dates and times as platforms and spreadsheets write them. Those without a zone are UTC."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from phraselab.tables.numbers import MISSING, BadCell

_ZONE_HOURS = {
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "EST": -5,
    "EDT": -4,
    "CET": 1,
    "CEST": 2,
}
_ZONES = {zone: hours * 3600 for zone, hours in _ZONE_HOURS.items()}
_YEAR_LAST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_CLOCK = re.compile(r" (\d{1,2}):(\d\d)(?::(\d\d))?")
_COUNT = re.compile(r"\d{5}([.,]\d+)?|\d{9,13}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_NO_DATE = datetime.min.replace(tzinfo=UTC)


def parse_times(cells: Sequence[str], *, day_first: bool | None = None) -> list[datetime | None]:
    """The moment that each cell names."""
    if {cell[4:5] for cell in cells} == {"-"} and min(cells) >= "1900":
        with suppress(ValueError, ArithmeticError):  # a column of ISO 8601 needs nothing below
            return list(map(_in_utc, map(datetime.fromisoformat, cells)))
    values: dict[str, datetime | None] = dict.fromkeys(cells)
    filled = [cell for cell in values if cell.lower() not in MISSING]
    if day_first is None:
        day_first = _is_day_first(filled)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        for cell in filled:
            try:
                moment = _parse(cell, day_first)
                if moment.year < 1900:
                    raise ValueError
                values[cell] = _in_utc(moment)
            except parser.UnknownTimezoneWarning:
                raise BadCell(cell, "has an unknown time zone; write it like +01:00") from None
            except (ValueError, ArithmeticError):
                raise BadCell(cell, "is not a date and time such as 2024-12-31 14:05") from None
    return list(map(values.__getitem__, cells))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)


def _is_day_first(cells: list[str]) -> bool:
    unclear = None
    for found in filter(None, map(_YEAR_LAST.match, cells)):
        first, second = int(found[1]), int(found[3])
        if first > 12 or second > 12 or found[2] == ".":
            return second <= 12
        if first != second:
            unclear = unclear or found.string
    if unclear:
        raise BadCell(
            unclear, "could have the day or the month first; say which, or use 2024-12-31"
        )
    return False


def _parse(cell: str, day_first: bool) -> datetime:
    if _COUNT.fullmatch(cell):
        count = float(cell.replace(",", "."))
        if count < 100_000:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
        return datetime.fromtimestamp(count / 1000 if count > 1e11 else count, UTC)
    date = _YEAR_LAST.match(cell)
    if date and len(date[4]) == 4 and (clock := _CLOCK.fullmatch(cell, date.end())):
        # CrowdFlower's spelling, read directly: dateutil takes 30 times as long.
        day, month = (date[1], date[3]) if day_first else (date[3], date[1])
        hour, minute, second = map(int, clock.groups("0"))
        return datetime(int(date[4]), int(month), int(day), hour, minute, second, tzinfo=UTC)
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        return parser.parse(
            cell, default=_NO_DATE, dayfirst=day_first and bool(date), tzinfos=_ZONES
        )
