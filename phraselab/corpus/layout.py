"""How one document is laid out, decided from its first lines, and reading it accordingly."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import chardet
import numpy as np
import pyarrow as pa

from phraselab.corpus.formats.bnc import bnc_sentences
from phraselab.corpus.formats.columns import Columns, conllu_columns, read_columns, vertical_columns
from phraselab.corpus.formats.spacy_text import read_with_spacy
from phraselab.corpus.formats.text import is_wrapped, read_text, unwrap
from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.corpus.sources import HEAD_BYTES, Document
from phraselab.corpus.tokens import Tokens
from phraselab.errors import InputError

SAMPLE_LINES = 500
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_GARBLED = re.compile("â€|Ã[\xa0-\xbf]|[à-ÿ]{6}")  # UTF-8 or Cyrillic, read as Windows-1252
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_LEMMA_COLUMN = {"vertical-lemma-tag": 1, "vertical-tag-lemma": 2}
# Web corpora often hold U+FFFD already, so a noncharacter marks the bytes that fail to decode here.
BROKEN = "\uffff"
codecs.register_error("mark-broken", lambda error: (BROKEN, cast(UnicodeDecodeError, error).end))


class NotCorpusText(InputError):
    """Refused when the user named the file; skipped, and reported, in a folder or an archive."""


@dataclass(frozen=True)
class Layout:
    format: str
    encoding: str = "utf-8"
    columns: Columns | None = None
    wrapped: bool = False

    def describe(self) -> str:
        if self.format == "vertical" and self.columns:
            order = ("word, tag", "word, lemma, tag", "word, tag, lemma")[self.columns.lemma]
            return f"Vertical: {order}"
        return FORMATS[self.format] + (", wrapped lines joined" if self.wrapped else "")

    def cut_marks(self) -> tuple[str, ...]:
        """Where a long document may be cut between shards, best first."""
        if self.format == "text":
            return ("\n\n", ". ", " ") if self.wrapped else ("\n", ". ", " ")
        return ("</s>\n", "\n\n", "\tSENT\t.\n", "\t.\tSENT\n", "\n")


def detect_layout(document: Document, settings: IngestSettings) -> Layout:
    head = document.head
    if len(head) == HEAD_BYTES and b"\0" not in head:
        head = head[: max(head.rfind(b" "), head.rfind(b"\n")) + 1] or head  # whole characters
    encoding = _detect_encoding(head) if settings.encoding == "auto" else settings.encoding
    text = head.decode(encoding, "mark-broken").lstrip("\ufeff") if encoding else "\0"
    if len(_CONTROL.findall(text)) > len(text) / 100 or head.startswith((b"%PDF-", b"{\\rtf")):
        raise NotCorpusText(
            f"{document.name} is a binary file, not text, or its encoding is not recognised. "
            "Save it as plain text in UTF-8, or name its encoding."
        )
    assert encoding
    if settings.encoding == "auto" and encoding == "Windows-1252" and _GARBLED.search(text):
        raise InputError(
            f"{document.name} is in a mixed or unrecognised encoding. "
            "Name the one to read it in; naming utf-8 accepts broken characters."
        )
    lines = text.splitlines()[:SAMPLE_LINES]
    return replace(_layout(document.name, text, lines, settings.format), encoding=encoding)


def _detect_encoding(head: bytes) -> str | None:
    found = chardet.detect(head, include_encodings=_ENCODINGS, max_bytes=HEAD_BYTES)["encoding"]
    return "utf-8" if found == "ascii" else found  # what follows the head may be more than ASCII


def _layout(name: str, text: str, lines: list[str], wanted: str) -> Layout:
    if wanted == "text" or not text.strip():
        return Layout("text", wrapped=is_wrapped(lines))
    if wanted in ("auto", "bnc") and re.search(r"<bncDoc\b|<w [^>]*\bc5=", text):
        return Layout("bnc", columns=Columns())
    if wanted in ("auto", "conllu") and (columns := conllu_columns(lines)):
        return Layout("conllu", columns=columns)
    vertical = wanted == "auto" or wanted.startswith("vertical")
    if vertical and (columns := vertical_columns(lines, _LEMMA_COLUMN.get(wanted))):
        return Layout("vertical", columns=columns)
    if wanted != "auto":
        raise NotCorpusText(f"{name} is not in the chosen format, {FORMATS[wanted]}.")
    if re.match(r"\s*<(\?xml|!doctype|html)", text, re.I):
        raise NotCorpusText(
            f"{name} is XML or HTML, but neither BNC XML nor a vertical. "
            "Extract its text, or choose the plain text format to read it with its markup."
        )
    return Layout("text", wrapped=is_wrapped(lines))


def read_blocks(document: Document, layout: Layout, size: int) -> Iterator[str]:
    """The document in blocks of about `size` characters that end where sentences end."""
    if layout.format == "bnc":
        yield from bnc_sentences(document.stream, document.name)
        return
    stream = io.TextIOWrapper(document.stream, layout.encoding, errors="mark-broken")
    text = stream.read(size).removeprefix("\ufeff")
    for more in iter(partial(stream.read, size), ""):
        mark = next((mark for mark in layout.cut_marks() if mark in text), None)
        if mark is None:
            raise InputError(f"{document.name} runs on for {size:,} characters without a break.")
        cut = text.rindex(mark) + len(mark)
        yield unwrap(text[:cut]) if layout.wrapped else text[:cut]
        text = text[cut:] + more
    yield (unwrap(text) if layout.wrapped else text) + "\n\n"


def read_tokens(utf8: bytes, columns: Columns | None, settings: IngestSettings) -> Tokens:
    """The tokens in blocks that `read_blocks` gave."""
    ends = np.flatnonzero(np.frombuffer(utf8, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(utf8)]]).astype(np.int32)
    lines = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(utf8))
    if columns:
        return read_columns(lines, columns, settings)
    return read_text(lines) if settings.tagger == BUILT_IN else read_with_spacy(lines, settings)
