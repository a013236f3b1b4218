"""Builds the semantic space of Vecchi et al., section 4.2, from a token store."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from phraselab.corpus.store import TokenStore
from phraselab.parallel import Spread, in_threads, spread_over_cores
from phraselab.progress import Progress, silent, within
from phraselab.semantics.assembly import assemble
from phraselab.semantics.cooccurrence import count_cooccurrences
from phraselab.semantics.counting import count_pairs
from phraselab.semantics.products import TiledMatrix
from phraselab.semantics.rows import SpaceRows, TooSmall, choose_columns, choose_rows
from phraselab.semantics.settings import SpaceSettings, departures
from phraselab.semantics.space import KIND, VERSION, Space, write_sparse
from phraselab.semantics.vectors import blocks, row_block
from phraselab.semantics.weighting import reduce, weigh
from phraselab.storage import FolderWriter, writing

_BLOCK = 500


def build_space(
    store: TokenStore,
    folder: Path | str,
    settings: SpaceSettings | None = None,
    progress: Progress = silent,
    spread: Spread = spread_over_cores,
) -> Space:
    """Replaces the space in `folder` once the new one is complete. After a kill, it resumes."""
    asked = settings or SpaceSettings()
    settings = asked.scaled(store.tokens)
    try:
        return _build(store, folder, asked, settings, progress, spread)
    except TooSmall:
        if asked.word_threshold != SpaceSettings.word_threshold:
            raise
    # A few hundred words have nothing that reaches the usual threshold.
    return _build(store, folder, asked, replace(settings, word_threshold=1), progress, spread)


def _build(
    store: TokenStore,
    folder: Path | str,
    asked: SpaceSettings,
    settings: SpaceSettings,
    progress: Progress,
    spread: Spread,
) -> Space:
    assert settings.phrase_threshold and settings.skipped is not None
    pairs = count_pairs(store, within(progress, 0, 0.05))
    rows, columns = choose_rows(store, pairs, settings), choose_columns(store, settings)
    scratch = scratch_folder(folder)
    counts = count_cooccurrences(
        store, rows, columns, scratch, within(progress, 0.05, 0.35), spread
    )

    progress(0.35, "Weighting the counts")
    totals = _column_totals(counts, len(rows.words))
    full, length = _weigh_all(counts, totals)
    del counts
    rows, full, length = _without_empty_rows(rows, full, length)
    with writing(folder, KIND, VERSION) as writer:
        with ThreadPoolExecutor(1) as background:  # fills the pauses in which the SVD uses one core
            written = background.submit(_write_full, writer, full)
            vectors, projection = _reduced(full, length, len(rows.words), settings, progress)
            written.result()
        del full
        reached = {
            "adjectives": len(rows.adjectives),
            "nouns": len(rows.nouns),
            "columns": len(columns),
            "dimensions": vectors.shape[1],
            "skipped": settings.skipped,
            "word_threshold": settings.word_threshold,
            "phrase_threshold": settings.phrase_threshold,
        }
        summary = {
            "source": None,
            "columns": len(columns),
            "asked": asdict(asked),
            "notes": departures(asked, reached, store.tokens),
        }
        writer.array("column_ids", columns)
        writer.array("column_totals", totals)
        writer.array("projection", projection)
        assemble(
            writer,
            store,
            rows=rows,
            vectors=vectors,
            pairs=pairs,
            settings=settings,
            summary=summary,
            progress=within(progress, 0.75, 1),
        )
    shutil.rmtree(scratch, ignore_errors=True)
    return Space.open(folder)


def scratch_folder(folder: Path | str) -> Path:
    """Where an unfinished build keeps its counts."""
    return Path(folder).with_name(f".{Path(folder).name}.counts")


def _column_totals(counts: csr_array, words: int) -> np.ndarray:
    def of_block(block: slice) -> np.ndarray:
        return row_block(counts, block).sum(axis=0, dtype=np.int64)

    return np.sum(list(in_threads(of_block, blocks(words, _BLOCK))), axis=0)


def _weigh_all(counts: csr_array, totals: np.ndarray) -> tuple[csr_array, np.ndarray]:
    parts = in_threads(
        lambda block: weigh(row_block(counts, block), totals), blocks(counts.shape[0], _BLOCK)
    )
    rows, lengths = zip(*parts, strict=True)
    return vstack(rows, format="csr"), np.concatenate(lengths)


def _write_full(writer: FolderWriter, full: csr_array) -> None:
    write_sparse(writer, "full_columns", full.T.tocsr())
    write_sparse(writer, "full", full)


def _reduced(
    full: csr_array, length: np.ndarray, words: int, settings: SpaceSettings, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Every row in the reduced space, and the projection, which is fitted on the word rows."""
    assert settings.dimensions
    vectors, projection = reduce(
        row_block(full, slice(0, words)),
        length[:words],
        settings.dimensions,
        settings.svd_power,
        within(progress, 0.4, 0.7),
    )
    progress(0.7, "Projecting phrases")
    phrases = TiledMatrix(row_block(full, slice(words, len(length)))) @ projection
    return np.vstack([vectors, phrases * length[words:, None]]), projection


def _without_empty_rows(
    rows: SpaceRows, full: csr_array, length: np.ndarray
) -> tuple[SpaceRows, csr_array, np.ndarray]:
    """Drops rows without any context, which would have no direction, and their phrases."""
    kept = length > 0
    if kept.all():
        return rows, full, length
    split, words = len(rows.adjectives), len(rows.words)
    if not (kept[:split].any() and kept[split:words].any()):
        raise TooSmall(
            "The corpus is too small or too repetitive for a space: its adjectives or nouns "
            "have no contexts that tell them apart."
        )
    kept[words:] &= kept[rows.phrases].all(axis=1)
    renumbered = (np.cumsum(kept) - 1)[rows.phrases[kept[words:]]]
    rows = SpaceRows(rows.adjectives[kept[:split]], rows.nouns[kept[split:words]], renumbered)
    return rows, full[kept], length[kept]
