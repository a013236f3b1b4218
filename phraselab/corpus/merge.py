"""Pieces with vocabularies of their own become shards that share one, ranked by frequency.

Ties keep the order of first appearance in the pieces, whose own order is fixed, so the result does
not depend on which worker finished first.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus import pieces
from phraselab.corpus.spelling import Spelling
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import distinct, look_up
from phraselab.parallel import in_threads
from phraselab.progress import Progress, within
from phraselab.storage import ArrayFolder, FolderWriter

PIECES_AT_ONCE = 32
MOST_THREADS = 4  # each holds a shard in memory


def merge(folders: Sequence[Path], writer: FolderWriter, progress: Progress) -> dict[Tag, int]:
    """Writes the store's arrays, and returns the number of tokens with each tag."""
    opened = [ArrayFolder.open(folder, pieces.TOKENS, pieces.VERSION) for folder in folders]
    filled = [piece for piece in opened if len(piece.array("ids"))]
    if not filled:
        return dict.fromkeys(Tag, 0)
    readings, counts = _merge_readings(filled, within(progress, 0, 0.4))
    form_and_lemma = pc.split_pattern(readings, "\t", max_splits=1)
    rankings: list[Callable[[], Any]] = [
        partial(write, pc.list_element(form_and_lemma, at), counts, writer)
        for at, write in enumerate([_write_forms, _write_lemmas])
    ]
    form_of, (lemma_of, tag_counts) = in_threads(call, rankings)
    writer.array("reading_forms", form_of)
    writer.array("reading_lemmas", lemma_of)
    writer.array("reading_counts", counts)
    feature_ids = _merge_feature_sets(filled, writer)

    def write_shard(index: int) -> tuple[int, int]:
        piece = filled[index]
        shared, ids, starts = (piece.array(name) for name in ("shared", "ids", "starts"))
        writer.array(f"shard-{index:05}.forms", look_up(form_of[shared], ids))
        writer.array(f"shard-{index:05}.lemmas", look_up(lemma_of[shared], ids))
        writer.array(f"shard-{index:05}.starts", starts)
        if index in feature_ids:
            writer.array(f"shard-{index:05}.features", feature_ids[index][piece.array("features")])
        if spelling := Spelling.open(piece):
            spelling.save(writer, f"shard-{index:05}.")
        return len(ids), len(starts) - 1

    sizes = []
    for size in in_threads(write_shard, range(len(filled)), MOST_THREADS):
        sizes.append(size)
        progress(0.5 + 0.5 * len(sizes) / len(filled), "Storing")
    writer.meta["shard_tokens"], writer.meta["shard_sentences"] = zip(*sizes, strict=True)
    if any(piece.has("glued") for piece in filled):
        counted = sum((Counter(p.meta.get("contractions")) for p in filled), Counter[str]())
        writer.meta["contractions"] = dict(counted.most_common(pieces.CONTRACTIONS))
    return tag_counts


def _merge_readings(filled: list[ArrayFolder], progress: Progress) -> tuple[pa.Array, np.ndarray]:
    """All readings and their counts. Each piece is left with `shared`, its readings' new ids."""
    readings, counts = pa.array([], pa.large_string()), np.zeros(0, np.int64)
    for start in range(0, len(filled), PIECES_AT_ONCE):
        progress(start / len(filled), "Counting words")
        group = filled[start : start + PIECES_AT_ONCE]
        own = [piece.strings("readings") for piece in group]
        ends = np.cumsum([len(strings) for strings in (readings, *own)])
        readings, ids = distinct(pa.concat_arrays([readings, *own]))
        counts = np.pad(counts, (0, len(readings) - len(counts)))
        for piece, shared in zip(group, np.split(ids, ends)[1:], strict=False):
            np.add.at(counts, shared, piece.array("counts"))
            FolderWriter(piece.path, {}).array("shared", shared)
    return readings, counts


def _merge_feature_sets(filled: list[ArrayFolder], writer: FolderWriter) -> dict[int, np.ndarray]:
    """Writes all sets of features, and returns their new ids for each piece that has any."""
    shared = {"": 0}
    ids = {
        index: [
            shared.setdefault(s, len(shared)) for s in piece.strings("feature_sets").to_pylist()
        ]
        for index, piece in enumerate(filled)
        if piece.has("features")
    }
    if ids:
        writer.strings("feature_sets", list(shared))
    return {index: np.array(own, np.min_scalar_type(len(shared))) for index, own in ids.items()}


def _rank(strings: pa.Array, counts: np.ndarray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct strings by falling total count, those totals, and each string's rank."""
    kinds, ids = distinct(strings)
    totals = np.bincount(ids, counts).astype(np.int64)
    order = np.argsort(-totals, kind="stable")
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return kinds.take(order), totals[order], ranks[ids]


def _write_forms(strings: pa.Array, counts: np.ndarray, writer: FolderWriter) -> np.ndarray:
    forms, form_counts, form_of = _rank(strings, counts)
    words, word_counts, word_of_form = _rank(pc.utf8_lower(forms), form_counts)
    writer.strings("forms", forms)
    writer.array("form_counts", form_counts)
    writer.strings("words", words)
    writer.array("word_counts", word_counts)
    writer.array("word_of_form", word_of_form)
    return form_of


def _write_lemmas(
    strings: pa.Array, counts: np.ndarray, writer: FolderWriter
) -> tuple[np.ndarray, dict[Tag, int]]:
    tagged, lemma_counts, lemma_of = _rank(strings, counts)
    tags = pc.utf8_slice_codeunits(tagged, -1).cast(pa.uint8()).to_numpy()
    writer.strings("lemmas", pc.utf8_slice_codeunits(tagged, 0, -2))
    writer.array("lemma_counts", lemma_counts)
    writer.array("lemma_tags", tags)
    totals = np.bincount(tags, lemma_counts, len(Tag))
    return lemma_of, {tag: int(totals[tag]) for tag in Tag}
