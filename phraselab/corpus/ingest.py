"""From files to a stored corpus, in pieces that any number of workers share.

Finished pieces are kept beside the store until it is written, so a killed run goes on from there.
"""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from phraselab.corpus import pieces, store
from phraselab.corpus.checks import check_size, reading_notes
from phraselab.corpus.formats.spacy_text import load_pipeline
from phraselab.corpus.merge import merge
from phraselab.corpus.settings import BUILT_IN, IngestSettings
from phraselab.corpus.sources import Source, find_sources
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.parallel import Spread, spread_over_cores
from phraselab.progress import Progress, silent, within
from phraselab.storage import remove_unfinished, writing

COMPRESSED_SUFFIXES = (".gz", ".xz", ".bz2", ".zst", ".zip", ".tgz")


def ingest(
    paths: Sequence[Path | str],
    folder: Path | str,
    settings: IngestSettings | None = None,
    progress: Progress = silent,
    spread: Spread = spread_over_cores,
) -> TokenStore:
    """Reads, tags and counts the files, folders and archives in `paths` into `folder`."""
    settings, folder = settings or IngestSettings(), Path(folder).absolute()
    sources = find_sources(paths)
    if settings.tagger != BUILT_IN:
        load_pipeline(settings.tagger)
    work = _work_folder(folder, sources, settings)
    try:
        batches = _unpack(sources, work, settings, within(progress, 0, 0.3), spread)
        encoded = _encode(batches, work, settings, within(progress, 0.3, 0.9), spread)
        meta = {"settings": asdict(settings)}
        with writing(folder, store.KIND, store.VERSION, meta) as writer:
            tag_counts = merge(encoded, writer, within(progress, 0.9, 1))
            formats = sum((Counter(batch["formats"]) for batch in batches), Counter[str]())
            skipped = [reason for batch in batches for reason in batch["skipped"]]
            undecodable = sum(batch["undecodable"] for batch in batches)
            check_size(tag_counts, skipped)
            writer.meta["formats"] = formats
            writer.meta["notes"] = reading_notes(
                tag_counts, formats, settings, skipped, undecodable
            )
    except InputError:
        shutil.rmtree(work, ignore_errors=True)
        raise
    shutil.rmtree(work, ignore_errors=True)
    return TokenStore.open(folder)


def _work_folder(folder: Path, sources: list[Source], settings: IngestSettings) -> Path:
    """Named after the files and settings, so that only the same job's pieces are ever reused."""
    stamps = [
        (source.path, source.size, Path(source.path).stat().st_mtime_ns) for source in sources
    ]
    digest = hashlib.sha256(json.dumps([stamps, asdict(settings)]).encode()).hexdigest()
    work = folder.with_name(f".{folder.name}.pieces-{digest[:16]}")
    remove_unfinished(folder)
    for other in set(folder.parent.glob(f".{folder.name}.pieces-*")) - {work}:
        shutil.rmtree(other, ignore_errors=True)
    return work


def _unpack(
    sources: list[Source], work: Path, settings: IngestSettings, progress: Progress, spread: Spread
) -> list[dict[str, Any]]:
    batches: list[list[dict]] = []
    size = settings.shard_bytes
    for source in sources:
        if size >= settings.shard_bytes:
            batches.append([])
            size = 0
        batches[-1].append(asdict(source))
        size += source.size * (4 if source.name.endswith(COMPRESSED_SUFFIXES) else 1)
    calls: list[dict[str, Any]] = [
        {"sources": batch, "folder": str(work / f"text-{index}"), "settings": asdict(settings)}
        for index, batch in enumerate(batches)
    ]
    if len(calls) == 1:  # here, where one huge file can report its progress
        return [pieces.unpack(**calls[0], progress=progress)]
    return spread(pieces.unpack, calls, progress, "Unpacking")


def _encode(
    batches: list[dict], work: Path, settings: IngestSettings, progress: Progress, spread: Spread
) -> list[Path]:
    calls = [
        {
            "text": str(work / f"text-{index}" / piece["name"]),
            "columns": piece["columns"],
            "folder": str(work / f"tokens-{index}-{number}"),
            "settings": asdict(settings),
        }
        for index, batch in enumerate(batches)
        for number, piece in enumerate(batch["pieces"])
    ]
    if calls:
        spread(pieces.encode, calls, progress, "Tagging")
    return [Path(call["folder"]) for call in calls]
