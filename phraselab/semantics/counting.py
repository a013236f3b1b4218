"""Adjacent adjective-noun pairs and same-sentence co-occurrences, counted from a token store."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tags import Tag
from phraselab.progress import Progress
from phraselab.semantics.vectors import in_threads

_SHARDS_AT_ONCE = 16


@dataclass(frozen=True)
class Occurrences:
    """Where rows occur in a shard. `others` is a phrase's second position, or -1 for a word."""

    shard: Shard
    rows: np.ndarray
    positions: np.ndarray
    others: np.ndarray


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) is listed."""
    places = (rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False))
    return csr_array((np.ones(len(rows), np.int32), places), shape)


def noun_offset(store: TokenStore) -> int:
    """Where a noun stands, seen from its adjective."""
    return -1 if store.adjective_after_noun else 1


def beside(
    store: TokenStore, shard: Shard, positions: np.ndarray, offset: int, tag: Tag
) -> np.ndarray:
    """Which `positions` have a word tagged `tag` at `offset`, in the same sentence."""
    begins = np.zeros(len(shard.lemmas) + 1, bool)
    begins[shard.starts] = True
    neighbours = shard.lemmas.take(positions + offset, mode="clip")
    return (store.lemmas.tags[neighbours] == tag) & ~begins[positions + max(offset, 0)]


def paired_adjectives(store: TokenStore, shard: Shard) -> np.ndarray:
    """The position of the adjective in each adjective-noun pair."""
    adjectives = np.flatnonzero((store.lemmas.tags == Tag.ADJ).take(shard.lemmas))
    return adjectives[beside(store, shard, adjectives, noun_offset(store), Tag.NOUN)]


def count_pairs(store: TokenStore, progress: Progress) -> csr_array:
    """Occurrences of each phrase, by the lemma ids of its adjective and noun."""
    shape = (len(store.lemmas), len(store.lemmas))

    def pairs_in(index: int) -> np.ndarray:
        shard = store.shard(index)
        adjectives = paired_adjectives(store, shard)
        return shard.lemmas[np.stack([adjectives, adjectives + noun_offset(store)])]

    total = csr_array(shape, dtype=np.int32)
    for first in range(0, store.shard_count, _SHARDS_AT_ONCE):
        progress(first / store.shard_count, "Counting phrases")
        indexes = range(store.shard_count)[first : first + _SHARDS_AT_ONCE]
        adjectives, nouns = np.hstack(list(in_threads(pairs_in, indexes)))
        total += tally(adjectives, nouns, shape)
    return total


def count_contexts(
    found: Iterable[Occurrences], column_of_lemma: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """How often each column's lemma shares a sentence with an occurrence of each row.

    The occurrence's own tokens do not count. Other tokens of the same lemmas do.
    """
    contexts, rows, sentences, own_rows, own_columns = [], [], [], [], []
    seen = 0
    for part in found:
        shard = part.shard
        sentence = np.searchsorted(shard.starts, part.positions.astype(np.int32), "right") - 1
        used = np.bincount(sentence, minlength=len(shard.starts) - 1) > 0
        contexts.append(_columns_in(shard, np.flatnonzero(used), column_of_lemma, shape[1]))
        rows.append(part.rows)
        sentences.append((np.cumsum(used, dtype=np.int32) + (seen - 1))[sentence])
        seen += contexts[-1].shape[0]
        phrases = part.others >= 0
        columns = column_of_lemma[shard.lemmas[np.r_[part.positions, part.others[phrases]]]]
        own_rows.append(np.r_[part.rows, part.rows[phrases]][columns >= 0])
        own_columns.append(columns[columns >= 0])

    # Each row's own tokens are one more sentence of that row, with negative counts.
    contexts.append(-tally(np.concatenate(own_rows), np.concatenate(own_columns), shape))
    rows.append(np.arange(shape[0], dtype=np.int32))
    sentences.append(seen + rows[-1])
    occurrences = tally(
        np.concatenate(rows), np.concatenate(sentences), (shape[0], seen + shape[0])
    )
    return occurrences @ vstack(contexts, format="csr")


def _columns_in(
    shard: Shard, sentences: np.ndarray, column_of_lemma: np.ndarray, width: int
) -> csr_array:
    shape = (len(shard.starts) - 1, len(column_of_lemma))
    tokens = csr_array((shard.lemmas, shard.lemmas, shard.starts), shape)[sentences]
    columns = column_of_lemma.take(tokens.indices)
    kept = np.flatnonzero(columns >= 0)
    starts = np.searchsorted(kept, tokens.indptr).astype(np.int32)
    return csr_array((np.ones(len(kept), np.int32), columns[kept], starts), (len(sentences), width))
