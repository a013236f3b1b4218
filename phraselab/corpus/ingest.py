"""From files to a stored corpus, in pieces that any number of workers share.

Finished pieces are kept beside the store until it is written, so a killed run goes on from there.
"""

import hashlib
import json
import shutil
from collections import ChainMap, Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from phraselab.corpus import pieces, store
from phraselab.corpus.checks import check_size, reading_notes
from phraselab.corpus.formats.spacy_text import load_pipeline
from phraselab.corpus.merge import merge
from phraselab.corpus.settings import BUILT_IN, IngestSettings
from phraselab.corpus.sources import CorpusFile, find_sources
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.parallel import Spread, spread_over_cores
from phraselab.progress import Progress, silent, within
from phraselab.storage import is_written, remove_unfinished, writing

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
        batches = _read_pieces(sources, work, settings, within(progress, 0, 0.9), spread)
        encoded = [Path(piece["folder"]) for batch in batches for piece in batch["pieces"]]
        meta = {"settings": asdict(settings)}
        with writing(folder, store.KIND, store.VERSION, meta) as writer:
            tag_counts = merge(encoded, writer, within(progress, 0.9, 1))
            formats = sum((Counter(batch["formats"]) for batch in batches), Counter[str]())
            skipped = [reason for batch in batches for reason in batch["skipped"]]
            undecodable = sum(batch["undecodable"] for batch in batches)
            check_size(tag_counts, skipped)
            writer.meta["formats"] = formats
            encodings = ChainMap(*(batch["encodings"] for batch in batches))
            writer.meta["notes"] = [
                *chain(*encodings.values()),
                *reading_notes(tag_counts, formats, settings, skipped, undecodable),
            ]
    except InputError:
        shutil.rmtree(work, ignore_errors=True)
        raise
    shutil.rmtree(work, ignore_errors=True)
    return TokenStore.open(folder)


def _work_folder(folder: Path, sources: list[CorpusFile], settings: IngestSettings) -> Path:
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


def _batches(sources: list[CorpusFile], size: int) -> list[list[CorpusFile]]:
    """Runs of files with about `size` bytes of text; a larger file is a batch by itself."""
    batches: list[list[CorpusFile]] = []
    filled = size
    for source in sources:
        if not batches or filled + _likely_size([source]) > size:
            batches.append([])
            filled = 0
        batches[-1].append(source)
        filled += _likely_size([source])
    return batches


def _likely_size(sources: list[CorpusFile]) -> int:
    return sum(s.size * (4 if s.name.endswith(COMPRESSED_SUFFIXES) else 1) for s in sources)


def _read_pieces(
    sources: list[CorpusFile],
    work: Path,
    settings: IngestSettings,
    progress: Progress,
    spread: Spread,
) -> list[dict[str, Any]]:
    batches = _batches(sources, settings.shard_bytes // 2)  # small ones let workers finish together
    sizes = [_likely_size(batch) for batch in batches]
    shared_out = sum(size for size in sizes if size > 1.5 * settings.shard_bytes) / max(
        sum(sizes), 1
    )
    middle = 1 - 0.7 * shared_out
    largest_first = sorted(range(len(batches)), key=lambda index: -sizes[index])
    calls: list[dict[str, Any]] = [
        {
            "sources": [asdict(source) for source in batches[index]],
            "folder": str(work / str(index)),
            "settings": asdict(settings),
        }
        for index in largest_first
    ]
    if len(calls) == 1:  # here, where one huge file can report its progress
        progress(0, "Reading")
        results = [pieces.unpack(**calls[0], progress=within(progress, 0, middle))]
    else:
        results = spread(pieces.unpack, calls, within(progress, 0, middle), "Reading")
    left = [
        piece | {"settings": asdict(settings)}
        for batch in results
        for piece in batch["pieces"]
        if not is_written(piece["folder"])
    ]
    if left:
        spread(pieces.encode, left, within(progress, middle, 1), "Tagging")
    return [batch for _, batch in sorted(zip(largest_first, results, strict=True))]
