"""The text of single cells, on the way into and out of spreadsheets."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, time
from typing import Any

import orjson

# Text that a spreadsheet would run, and text that already looks escaped, so escaping is reversible.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?([eE][+-]?\d+)?")
# Only these accents are composed: NFC would also reorder Arabic and Hebrew vowel marks.
_DECOMPOSED_ACCENT = re.compile(r".[\u0300-\u036f]+")
# Wider than the two above and what `tidy` changes, and quick to look for in many cells at once.
_FORMULA_START = re.compile(r"\n['=+\-@\t\r]")
_UNTIDY = re.compile(r"[\xa0\u0300-\u036f\u200b\ufeff]")


class Memo(dict[Any, Any]):
    """Applies a function once per distinct cell: long tables repeat few values."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __missing__(self, cell: Any) -> Any:
        self[cell] = result = self.function(cell)
        return result


def escape(text: str) -> str:
    """Text that a spreadsheet shows instead of running."""
    if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        return "'" + text
    return text


def may_need_escaping(lines: str) -> bool:
    """False if `escape` would change none of these lines."""
    return bool(_FORMULA_START.search("\n" + lines))


def unescape(text: str) -> str:
    """Remove the apostrophe that kept a spreadsheet from reading a text as a formula."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def without_nul(text: str) -> str:
    """The text without NUL, which fixed-width exports pad with and PostgreSQL cannot store."""
    return text.replace("\0", "")


def tidy(text: str) -> str:
    """A typed cell without the differences that its author cannot see."""
    if not text.isascii():
        text = _DECOMPOSED_ACCENT.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)
        text = text.replace("\xa0", " ").strip("\ufeff\u200b")
    return without_nul(text).strip().replace("\r\n", "\n")


def are_clean(cells: Sequence[str]) -> bool:
    """True only if `tidy` and `unescape` would change none of these cells."""
    lines = "\n".join(cells)
    return (
        not ("\0" in lines or "\r" in lines or ("'" in lines and "\n'" in "\n" + lines))
        and (lines.isascii() or not _UNTIDY.search(lines))
        and tuple(map(str.strip, cells)) == tuple(cells)
    )


def as_text(value: Any) -> str:
    """A typed value (xlsx, Parquet, JSON) as a CSV file would spell it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | dict):
        return orjson.dumps(value, default=str).decode()
    return str(value)


def name_key(name: str) -> str:
    """A column's name for matching: its case, and what joins its words, make no difference."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold()).strip("_")
