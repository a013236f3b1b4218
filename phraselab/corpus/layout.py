"""How one document is laid out, decided from its first lines, and reading it accordingly."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pyarrow as pa

from phraselab.corpus.formats.bnc import bnc_sentences
from phraselab.corpus.formats.column_roles import (
    ColumnRoles,
    conllu_columns,
    has_spaced_columns,
    named_columns,
    vertical_columns,
)
from phraselab.corpus.formats.columns import read_columns
from phraselab.corpus.formats.gutenberg import books_only, is_gutenberg
from phraselab.corpus.formats.spacy_text import read_with_spacy
from phraselab.corpus.formats.text import is_wrapped, read_text, unwrap
from phraselab.corpus.settings import BUILT_IN, FORMATS, IngestSettings
from phraselab.corpus.sources import HEAD_BYTES, Document
from phraselab.corpus.tokens import Tokens
from phraselab.decoding import encoding_notes, find_encoding
from phraselab.errors import InputError

SAMPLE_LINES = 500
GUTENBERG = ", without Project Gutenberg's notices"
_GARBLED = re.compile("â€|Ã[\xa0-\xbf]")  # UTF-8 with a stray byte, read as Windows-1252
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|!--|([a-z][\w:.-]*)(\s[^<>]*)?>)", re.IGNORECASE)
_JSON = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:')
_TAGGED_WORD = re.compile(r"\S+[/_][A-Za-z$.,:][\w$+-]{0,7}")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_LEMMA_COLUMN = {"vertical-lemma-tag": 1, "vertical-tag-lemma": 2}
# Web corpora often hold U+FFFD already, so a noncharacter marks the bytes that fail to decode here.
BROKEN = "\uffff"
codecs.register_error("mark-broken", lambda error: (BROKEN, cast(UnicodeDecodeError, error).end))


class NotCorpusText(InputError):
    """Refused when the user named the file; skipped, and reported, in a folder or an archive."""


@dataclass(frozen=True)
class DocumentLayout:
    """A document's format and encoding, and what the researcher should be told of them."""

    format: str
    encoding: str = "utf-8"
    columns: ColumnRoles | None = None
    wrapped: bool = False
    gutenberg: bool = False
    notes: tuple[str, ...] = ()

    def describe(self) -> str:
        """The format in words, as previews and a corpus's page show it."""
        if self.format == "vertical" and (columns := self.columns):
            names = {columns.lemma: "lemma", columns.word: "word", columns.tag: "tag"}
            return "Vertical: " + ", ".join(names.get(at, "_") for at in range(max(names) + 1))
        joined = ", wrapped lines joined" * self.wrapped
        return FORMATS[self.format] + joined + GUTENBERG * self.gutenberg

    def cut_marks(self) -> tuple[str, ...]:
        """Where a long document may be cut between shards, best first."""
        if self.format == "text":
            return ("\n\n", ". ", " ") if self.wrapped else ("\n", ". ", " ")
        return ("</s>\n", "\n\n", "\tSENT\t.\n", "\t.\tSENT\n", "\n")


def detect_layout(document: Document, settings: IngestSettings) -> DocumentLayout:
    """How a document is to be read. Raises NotCorpusText if it cannot be."""
    head = document.head
    if len(head) == HEAD_BYTES and b"\0" not in head:
        head = head[: max(head.rfind(b" "), head.rfind(b"\n")) + 1] or head  # whole characters
    encoding = find_encoding(head, settings.encoding)
    text = head.decode(encoding, "mark-broken").lstrip("\ufeff") if encoding else "\0"
    if len(_CONTROL.findall(text)) > len(text) / 100 or head.startswith((b"%PDF-", b"{\\rtf")):
        raise NotCorpusText(
            f"{document.name} is a binary file, not text, or its encoding is not recognised. "
            "Save it as plain text in UTF-8, or name its encoding."
        )
    assert encoding
    if (
        settings.encoding == "auto"
        and not encoding.lower().startswith("utf")
        and _GARBLED.search(text)
    ):
        raise InputError(
            f"{document.name} is in a mixed encoding. "
            "Name the one to read it in; naming utf-8 accepts broken characters."
        )
    notes = tuple(encoding_notes(document.name, encoding, text))
    return replace(_layout(document.name, text, settings), encoding=encoding, notes=notes)


def _layout(name: str, text: str, settings: IngestSettings) -> DocumentLayout:
    lines, wanted = text.splitlines()[:SAMPLE_LINES], settings.format
    if wanted == "text" or not text.strip():
        return _prose(text)
    if wanted in ("auto", "bnc") and re.search(r"<bncDoc\b|<w [^>]*\bc5=", text):
        return DocumentLayout("bnc", columns=ColumnRoles(spacing=True))
    has_tabs = any("\t" in line for line in lines)
    if has_tabs and (columns := named_columns(lines, settings.columns)):
        return DocumentLayout("conllu" if columns.numbered else "vertical", columns=columns)
    if wanted in ("auto", "conllu") and (columns := conllu_columns(lines, name)):
        return DocumentLayout("conllu", columns=columns)
    vertical = wanted == "auto" or wanted.startswith("vertical")
    if vertical and (columns := vertical_columns(lines, name, _LEMMA_COLUMN.get(wanted))):
        return DocumentLayout("vertical", columns=columns)
    if wanted != "auto":
        raise NotCorpusText(f"{name} is not in the chosen format, {FORMATS[wanted]}.")
    if markup := _markup(text, lines):
        raise NotCorpusText(
            f"{name} is {markup}. Extract its text, or choose the plain text format "
            "(--format text) to read it with its markup."
        )
    return _prose(text)


def _markup(text: str, lines: list[str]) -> str:
    """What a file is, if it is not prose and not in a format that we read."""
    opening = _MARKUP.match(text)
    if (opening and (not opening[2] or re.search("</|/>", text))) or (
        2 * sum("</" in line for line in lines) > len(lines)
    ):
        return "XML or HTML, but neither BNC XML nor a vertical"
    if _JSON.match(text):
        return "JSON"
    if has_spaced_columns(lines):
        return "tagged in columns, but with spaces between them where a vertical has tabs"
    words = text[:2000].split()
    if len(words) > 3 and sum(map(bool, map(_TAGGED_WORD.fullmatch, words))) > 0.8 * len(words):
        return "tagged inside its lines, as in word/TAG"
    return ""


def _prose(text: str) -> DocumentLayout:
    if gutenberg := is_gutenberg(text):
        text = next(books_only([text]))
    return DocumentLayout(
        "text", wrapped=is_wrapped(text.splitlines()[:SAMPLE_LINES]), gutenberg=gutenberg
    )


def read_blocks(document: Document, layout: DocumentLayout, size: int) -> Iterator[str]:
    """The document in blocks of about `size` characters that end where sentences end."""
    if layout.format == "bnc":
        return bnc_sentences(document.stream, document.name)
    blocks = _blocks(document, layout, size)
    if layout.gutenberg:
        blocks = books_only(blocks)
    return map(unwrap, blocks) if layout.wrapped else blocks


def _blocks(document: Document, layout: DocumentLayout, size: int) -> Iterator[str]:
    stream = io.TextIOWrapper(document.stream, layout.encoding, errors="mark-broken")
    text = stream.read(size).removeprefix("\ufeff")
    for more in iter(partial(stream.read, size), ""):
        mark = next((mark for mark in layout.cut_marks() if mark in text), None)
        if mark is None:
            raise InputError(f"{document.name} runs on for {size:,} characters without a break.")
        cut = text.rindex(mark) + len(mark)
        yield text[:cut]
        text = text[cut:] + more
    yield text + "\n\n"


def read_tokens(utf8: bytes, columns: ColumnRoles | None, settings: IngestSettings) -> Tokens:
    """The tokens in blocks that `read_blocks` gave."""
    if not columns and settings.tagger == BUILT_IN:
        return read_text(utf8)
    ends = np.flatnonzero(np.frombuffer(utf8, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(utf8)]]).astype(np.int32)
    lines = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(utf8))
    return read_columns(lines, columns, settings) if columns else read_with_spacy(lines, settings)
