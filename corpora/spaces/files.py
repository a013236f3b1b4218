"""The small records that a corpus's folder keeps about its space. No NumPy here."""

import secrets
from pathlib import Path
from typing import Any

import orjson
from django.http import FileResponse, Http404
from django.utils.text import slugify

from corpora.models import Corpus
from phraselab.atomic import replacing
from phraselab.errors import InputError


def read_record(path: Path) -> Any:
    """The JSON value that `write_record` stored here, or None."""
    try:
        return orjson.loads(path.read_bytes())
    except FileNotFoundError:
        return None


def write_record(path: Path, record: Any) -> None:
    """Store a JSON value so that no reader sees half of it."""
    with replacing(path) as partial:
        partial.write_bytes(orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY))


def new_name(file_name: str) -> str:
    """A name for an upload that is safe in a path and a URL, and new each time."""
    return f"{slugify(file_name.split('.')[0])[:30] or 'file'}-{secrets.token_hex(3)}"


def space_summary(corpus: Corpus) -> dict[str, Any] | None:
    """Sizes, settings, notes and `built_at`; None until the space is built."""
    manifest = read_record(corpus.space_folder / "manifest.json")
    return manifest and manifest["meta"]["summary"]


def require_space(corpus: Corpus) -> dict[str, Any]:
    """The summary of the corpus's space; refuses if it has none."""
    if not (summary := space_summary(corpus)):
        raise InputError(f"The corpus '{corpus}' has no space yet. Build one first.")
    return summary


def export_path(corpus: Corpus, summary: dict[str, Any]) -> Path:
    """Where a space's exported vectors are kept. Each build has a path of its own."""
    return corpus.folder / "exports" / f"{slugify(summary['built_at'])}.txt"


def exported_file(corpus: Corpus) -> FileResponse:
    """The download of the space's exported vectors."""
    return _attachment(
        export_path(corpus, space_summary(corpus) or {"built_at": ""}), f"{corpus}.txt"
    )


def scored_file(corpus: Corpus, token: str) -> FileResponse:
    """The download of a scored list of phrases."""
    return _attachment(scored_path(corpus, token), f"{corpus}-predictors.csv")


def _attachment(path: Path, name: str) -> FileResponse:
    try:
        return FileResponse(path.open("rb"), as_attachment=True, filename=name)
    except OSError:
        raise Http404 from None


def scored_path(corpus: Corpus, token: str) -> Path:
    """Where the scored list with this token is kept."""
    return corpus.folder / "scored" / f"{token}.csv"


def evaluation_folder(corpus: Corpus, name: str) -> Path:
    """Where an evaluation set and its result are kept."""
    return corpus.folder / "evaluations" / name


def evaluations(corpus: Corpus) -> list[dict[str, Any]]:
    """The result for each uploaded set, by title."""
    # By their sets: a rebuild may write the result of one that was removed meanwhile.
    sets = (corpus.folder / "evaluations").glob("*/set.json")
    records = (read_record(path.with_name("result.json")) for path in sets)
    return sorted(filter(None, records), key=lambda record: (record["title"], record["name"]))
