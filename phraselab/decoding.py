"""Which encoding a text file is in. Tables, corpora and vectors all ask here."""

import codecs
import re

import chardet

from phraselab.errors import InputError

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r'[^\s,;|"]+')


def find_encoding(data: bytes, named: str | None = None) -> str | None:
    """The encoding that the user `named`, or else the one that `data` is in; None if binary."""
    if named and named != "auto":
        return check_encoding(named)
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1
    )["encoding"]
    return "utf-8" if found == "ascii" else found  # the rest of a file may be more than ASCII


def check_encoding(name: str) -> str:
    """Refuse a name that is not that of a text encoding."""
    try:
        "a".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"“{name[:40]}” is not a known text encoding, such as utf-8 or windows-1252."
        ) from None
    return name


def encoding_notes(name: str, encoding: str, text: str) -> list[str]:
    """For text that is not UTF-8, a note with words by which to tell whether it was read right."""
    if codecs.lookup(encoding).name.startswith("utf-8"):
        return []
    start = max(odd.start() - 40, 0) if (odd := _NOT_ASCII.search(text)) else 0
    words = _WORD.findall(text[start : start + 2000])
    shown = list(dict.fromkeys(word for word in words if not word.isascii())) or words[:1]
    examples = ", ".join(f"“{word[:40]}”" for word in shown[:3])
    return [
        f"{name} was read as {encoding}, which gives {examples}. "
        "If that looks wrong, name its encoding (--encoding)."
    ]
