"""How the first files would be read, shown before the long job starts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from phraselab.corpus.checks import check_size, reading_notes
from phraselab.corpus.layout import NotCorpusText, detect_layout, read_blocks, read_tokens
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.sources import HEAD_BYTES, SourceReader, find_sources
from phraselab.corpus.tags import Tag

DOCUMENTS_SHOWN = 3
SENTENCES_SHOWN = 4
TOKENS_SHOWN = 40
SAMPLE_CHARACTERS = 20_000


def preview(paths: Sequence[Path | str], settings: IngestSettings | None = None) -> dict[str, Any]:
    """`files` and `bytes` in all, `notes`, and for a few `documents` their first sentences."""
    settings = settings or IngestSettings()
    sources = find_sources(paths)
    shown: list[dict[str, Any]] = []
    skipped: list[str] = []
    notes: list[str] = []
    tag_counts = Counter[Tag]()
    for document in (found for source in sources for found in SourceReader(source).documents()):
        try:
            layout = detect_layout(document, settings)
        except NotCorpusText as error:
            if document.named:
                raise
            skipped.append(str(error))
            continue
        sample = _sample(read_blocks(document, layout, SAMPLE_CHARACTERS))
        tokens = read_tokens(sample, layout.columns, settings)
        sentences = [tokens.sentence(number) for number in range(len(tokens.starts) - 1)]
        tag_counts.update(Tag[token["tag"]] for sentence in sentences for token in sentence)
        if sentences:
            notes += layout.notes
            shown.append(
                {
                    "name": document.name,
                    "format": layout.describe(),
                    "encoding": layout.encoding,
                    "sentences": [s[:TOKENS_SHOWN] for s in sentences[:SENTENCES_SHOWN]],
                    "written": [tokens.written(n) for n in range(len(sentences))[:SENTENCES_SHOWN]],
                }
            )
        # Getting past a long member of an archive can take as long as unpacking it.
        long_member = len(document.head) == HEAD_BYTES and not document.named
        if len(shown) == DOCUMENTS_SHOWN or (shown and long_member):
            break
    check_size(tag_counts, skipped)
    notes += reading_notes(tag_counts, [d["format"] for d in shown], settings, skipped)
    return {
        "files": len(sources),
        "bytes": sum(source.size for source in sources),
        "documents": shown,
        "notes": notes,
    }


def _sample(blocks: Iterator[str]) -> bytes:
    sample = ""
    for block in blocks:
        sample += block
        if len(sample.strip()) > SAMPLE_CHARACTERS / 2:
            break
    return sample.encode(errors="replace")
