"""Which encoding a text file is in. Tables, corpora and vectors all ask here."""

import codecs
import re

from phraselab.errors import InputError

# For menus. A command or an API call may name any other that Python knows.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "latin-1": "Western (Latin-1)",
    "mac-roman": "Western (Mac Roman)",
    "cp850": "Western (DOS 850)",
    "cp1250": "Central European (Windows-1250)",
    "iso-8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Chinese, simplified (GB 18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
_ENOUGH_OF_UTF8 = 1_000_000  # bytes
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r'[^\s,;|"]+')


def find_encoding(data: bytes, named: str | None = None) -> str | None:
    """The encoding that the user `named`, or else the one that `data` is in; None if binary."""
    if named and named != "auto":
        check_encoding(named)
        return named
    import chardet  # here, since it would be a tenth of every command's start

    examined = _ENOUGH_OF_UTF8 if _is_plain_utf8(data) else len(data) + 1
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=examined)
    # The rest of a file may be more than ASCII.
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def _is_plain_utf8(data: bytes) -> bool:
    """Whether no part of the data speaks for another encoding, as the escapes of ISO 2022 do."""
    try:
        return b"\x1b" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False


def check_encoding(name: str) -> None:
    """Refuse a name that is neither "auto" nor that of a text encoding."""
    try:
        if name != "auto":
            "a".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"“{name[:40]}” is not a known text encoding, such as utf-8 or windows-1252."
        ) from None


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
        "If that looks wrong, choose its encoding (in a command, --encoding)."
    ]
