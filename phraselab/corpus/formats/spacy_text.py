"""Plain text tagged by a spaCy pipeline, which is an optional extra."""

from functools import cache
from typing import Any

import pyarrow as pa

from phraselab.corpus.formats.column_roles import ColumnRoles
from phraselab.corpus.formats.columns import read_columns
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tokens import Tokens
from phraselab.errors import InputError

LONGEST_TEXT = 100_000  # characters; a parser's memory grows with the length of one text


@cache
def load_pipeline(name: str) -> Any:
    """The spaCy pipeline of this name; refuses if it or spaCy is not installed."""
    try:
        import spacy
    except ImportError:
        raise InputError(
            f"The tagger '{name}' needs spaCy, which is not installed. "
            "Install the “spacy” extra and the pipeline, or use the built-in tagger."
        ) from None
    try:
        pipeline = spacy.load(name, exclude=["ner"])
    except OSError:
        raise InputError(f"The spaCy pipeline '{name}' is not installed.") from None
    if not {"parser", "senter", "sentencizer"} & set(pipeline.pipe_names):
        pipeline.add_pipe("sentencizer")
    return pipeline


def read_with_spacy(lines: pa.Array, settings: IngestSettings) -> Tokens:
    """Split, tag and lemmatise paragraphs of plain text with spaCy."""
    paragraphs = (" ".join(line.split()) for line in lines.to_pylist())
    texts = (p[at : at + LONGEST_TEXT] for p in paragraphs for at in range(0, len(p), LONGEST_TEXT))
    rows = []
    for document in load_pipeline(settings.tagger).pipe(texts, batch_size=64):
        for sentence in document.sents:
            for word in sentence:
                rows.append(f"{word.text}\t{word.pos_ or word.tag_}\t{word.lemma_}\t{word.morph}")
                rows += [] if word.whitespace_ else ["<g/>"]
            rows.append("")
    return read_columns(
        pa.array(rows, pa.string()), ColumnRoles(spacing=True, features=3), settings
    )
