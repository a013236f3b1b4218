"""The two stages of ingest that run on workers. Both are safe to repeat, and skip finished work.

`unpack` cuts a batch of files into pieces of UTF-8; `encode` makes one piece's tokens. A batch of
one piece is encoded by the worker that unpacked it; a larger one's pieces are shared out.
"""

import shutil
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from phraselab.corpus.formats.column_roles import ColumnRoles
from phraselab.corpus.layout import BROKEN, NotCorpusText, detect_layout, read_blocks, read_tokens
from phraselab.corpus.settings import BUILT_IN, IngestSettings
from phraselab.corpus.sources import CorpusFile, Document, SourceReader
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.storage import ArrayFolder, is_written, writing

BLOCK_CHARACTERS = 1 << 20
SPACY_PIECE_BYTES = 2 << 20  # about half a minute's work, so that progress shows
DISK_RESERVE = 512 << 20
UNDECODABLE_SHARE = 1e-4  # web corpora hold a few broken bytes; a wrong encoding makes many more
CONTRACTIONS = 5000  # the commonest are kept, to find a typed one's words
TEXT, TOKENS, VERSION = "unpacked text", "piece of a corpus", 1


class _Spool:
    """Appends blocks to numbered files, starting anew when one is full or the columns change."""

    def __init__(self, folder: Path, settings: IngestSettings) -> None:
        self.folder, self.settings = folder, settings
        self.pieces: list[dict[str, Any]] = []
        self.columns: ColumnRoles | None = None
        self.waiting: list[bytes] = []
        self.size = 0

    def add(self, block: str, columns: ColumnRoles | None) -> None:
        limit = self.settings.shard_bytes
        if not columns and self.settings.tagger != BUILT_IN:
            limit = min(limit, SPACY_PIECE_BYTES)
        if self.size >= limit or columns != self.columns:
            self.flush()
        self.columns = columns
        self.waiting.append(block.replace(BROKEN, "\ufffd").encode(errors="replace"))
        self.size += len(self.waiting[-1])

    def flush(self) -> None:
        if not self.size:
            return
        if shutil.disk_usage(self.folder).free < self.size + DISK_RESERVE:
            raise InputError("There is not enough free disk space to unpack this corpus.")
        with (self.folder / f"{len(self.pieces)}.txt").open("wb") as file:
            file.writelines(self.waiting)
        columns = asdict(self.columns) if self.columns else None
        self.pieces.append({"number": len(self.pieces), "columns": columns})
        self.waiting, self.size = [], 0


def unpack(
    sources: list[dict], folder: str, settings: dict, progress: Progress = silent
) -> dict[str, Any]:
    """Decompress and decode source files into pieces of text in `folder`, unless that is done."""
    if not is_written(folder):
        with writing(folder, TEXT, VERSION, durable=False) as writer:
            spool = _Spool(writer.path, IngestSettings(**settings))
            writer.meta = _unpack([CorpusFile(**source) for source in sources], spool, progress)
    batch = ArrayFolder.open(folder, TEXT, VERSION).meta
    for piece in batch["pieces"]:
        piece["text"] = str(Path(folder) / f"{piece.pop('number')}.txt")
        piece["folder"] = piece["text"].removesuffix(".txt")
        if len(batch["pieces"]) == 1:
            encode(**piece, settings=settings)
    return batch


def _unpack(sources: list[CorpusFile], spool: _Spool, progress: Progress) -> dict[str, Any]:
    formats: Counter[str] = Counter()
    skipped, undecodable = [], 0
    encodings: dict[str, tuple[str, ...]] = {}  # the notes on the first file in each
    done, total = 0, sum(source.size for source in sources) or 1
    for source in sources:
        reader = SourceReader(source)
        for document in reader.documents():
            try:
                layout = detect_layout(document, spool.settings)
            except NotCorpusText as error:
                if document.named:
                    raise
                skipped.append(str(error))
                continue
            formats[layout.describe()] += 1
            encodings.setdefault(layout.encoding, layout.notes)
            size = min(BLOCK_CHARACTERS, spool.settings.shard_bytes)
            characters = broken = 0
            for block in read_blocks(document, layout, size):
                pieces = len(spool.pieces)
                spool.add(block, layout.columns)
                if len(spool.pieces) > pieces:
                    progress((done + reader.bytes_read()) / total, "Reading")
                characters, broken = characters + len(block), broken + block.count(BROKEN)
            _check_decoding(document, layout.encoding, spool.settings, broken, characters)
            undecodable += broken
        done += source.size
    spool.flush()
    return {
        "pieces": spool.pieces,
        "formats": formats,
        "skipped": skipped,
        "encodings": encodings,
        "undecodable": undecodable,
    }


def _check_decoding(
    document: Document, encoding: str, settings: IngestSettings, broken: int, characters: int
) -> None:
    if settings.encoding == "auto" and broken > 10 + UNDECODABLE_SHARE * characters:
        raise InputError(
            f"{document.name} starts as {encoding}, but {broken:,} of its characters are not. "
            "Name its encoding (--encoding), such as latin-1; "
            "naming utf-8 accepts the broken characters."
        )


def encode(text: str, columns: dict | None, folder: str, settings: dict) -> None:
    """Turn one piece of text into arrays of tokens in `folder`, unless that is done."""
    if not is_written(folder):
        tokens = read_tokens(
            Path(text).read_bytes(),
            ColumnRoles(**columns) if columns else None,
            IngestSettings(**settings),
        )
        with writing(folder, TOKENS, VERSION, durable=False) as writer:
            writer.strings("readings", tokens.readings)
            writer.array("counts", tokens.counts())
            writer.array("ids", tokens.ids)
            writer.array("starts", tokens.starts)
            if tokens.features:
                writer.strings("feature_sets", tokens.features[0])
                writer.array("features", tokens.features[1])
            if tokens.spelling:
                tokens.spelling.save(writer)
                counts = tokens.spelling.count_contractions(tokens.readings, tokens.ids)
                writer.meta["contractions"] = dict(counts.most_common(CONTRACTIONS))
    Path(text).unlink(missing_ok=True)
