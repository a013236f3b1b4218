"""The co-occurrence matrix of a whole corpus, counted in parts that survive an interruption.

The parts depend on the corpus alone, so any number of workers gives the same matrix.
"""

import hashlib
import math
import shutil
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import look_up
from phraselab.parallel import Spread
from phraselab.progress import Progress, within
from phraselab.semantics.counting import Occurrences, count_contexts
from phraselab.semantics.rows import SpaceRows
from phraselab.semantics.space import read_sparse, write_sparse
from phraselab.semantics.vectors import ranks
from phraselab.storage import ArrayFolder, is_written, writing

PART_TOKENS = 75_000_000  # under 1 GB for each worker
KIND = "co-occurrence count"


def count_cooccurrences(
    store: TokenStore,
    rows: SpaceRows,
    columns: np.ndarray,
    scratch: Path,
    progress: Progress,
    spread: Spread,
) -> csr_array:
    """Counts for word rows, then phrase rows. Parts already in `scratch` are not counted again."""
    plan = {"words": rows.words, "phrases": rows.phrases, "columns": columns}
    digest = hashlib.sha256(np.array(store.shard_tokens).tobytes())
    for values in (*plan.values(), store.lemmas.counts):
        digest.update(values.tobytes())
    work = scratch / digest.hexdigest()[:16]
    if not is_written(work / "plan"):
        shutil.rmtree(scratch, ignore_errors=True)
        with writing(work / "plan", KIND, 1, durable=False) as writer:
            for name, values in plan.items():
                writer.array(name, values)

    count = min(store.shard_count, math.ceil(store.tokens / PART_TOKENS))
    calls = [
        {"store_folder": str(store.folder), "work": str(work), "shards": shards.tolist()}
        for shards in np.array_split(np.arange(store.shard_count), count)
    ]
    parts = spread(count_part, calls, within(progress, 0, 0.85), "Counting contexts")
    total = None
    for done, part in enumerate(parts):
        progress(0.85 + 0.15 * done / len(parts), "Adding up the counts")
        counts = read_sparse(ArrayFolder.open(part, KIND, 1), "counts")
        total = counts if total is None else total + counts
    return total


def count_part(*, store_folder: str, work: str, shards: list[int]) -> str:
    """Count the contexts in some shards of a corpus, and return the folder of the counts."""
    part = Path(work) / f"part-{shards[0]:05}"
    if is_written(part):
        return str(part)
    store, plan = TokenStore.open(store_folder), ArrayFolder.open(Path(work) / "plan", KIND, 1)
    words, phrases, columns = map(plan.array, ("words", "phrases", "columns"))
    row_of_lemma = ranks(words, len(store.lemmas))
    is_adjective = store.lemmas.tags[words] == Tag.ADJ
    phrase_keys = phrases[:, 0].astype(np.int64) * len(words) + phrases[:, 1]  # in rising order

    def occurrences(index: int) -> Occurrences:
        shard = store.shard(index)
        row = look_up(row_of_lemma, shard.lemmas)
        singles = np.flatnonzero(row >= 0)
        own = row.take(singles)
        adjectives, nouns = grammar_of(store).phrases_in(shard, singles[is_adjective.take(own)])
        keys = row[adjectives].astype(np.int64) * len(words) + row[nouns]
        phrase = np.searchsorted(phrase_keys, keys).astype(np.int32)
        kept = np.flatnonzero((row[nouns] >= 0) & (np.r_[phrase_keys, -1][phrase] == keys))
        return Occurrences(
            shard,
            rows=np.r_[own, len(words) + phrase[kept]],
            positions=np.r_[singles, adjectives[kept]],
            others=np.r_[np.full(len(singles), -1, np.int32), nouns[kept].astype(np.int32)],
        )

    shape = (len(words) + len(phrases), len(columns))
    counts = count_contexts(occurrences, shards, ranks(columns, len(store.lemmas)), shape)
    with writing(part, KIND, 1, durable=False) as writer:
        write_sparse(writer, "counts", counts)
    return str(part)
