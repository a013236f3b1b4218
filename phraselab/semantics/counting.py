"""Adjacent adjective-noun pairs and same-sentence co-occurrences, counted from a token store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array, vstack

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import Shard, TokenStore
from phraselab.parallel import in_threads
from phraselab.progress import Progress
from phraselab.semantics.vectors import blocks
from phraselab.simd_rows import prefetch

_SHARDS_AT_ONCE = 16
_ROWS_AT_ONCE = 32  # their tallies stay in the processor's cache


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


def count_pairs(store: TokenStore, progress: Progress) -> csr_array:
    """Occurrences of each phrase, by the lemma ids of its adjective and noun."""
    shape = (len(store.lemmas), len(store.lemmas))

    def pairs_in(index: int) -> np.ndarray:
        shard = store.shard(index)
        return shard.lemmas[np.stack(grammar_of(store).phrases_in(shard))]

    total = csr_array(shape, dtype=np.int32)
    for first in range(0, store.shard_count, _SHARDS_AT_ONCE):
        progress(first / store.shard_count, "Counting phrases")
        indexes = range(store.shard_count)[first : first + _SHARDS_AT_ONCE]
        adjectives, nouns = np.hstack(list(in_threads(pairs_in, indexes)))
        total += tally(adjectives, nouns, shape)
    return total


def count_contexts(
    find: Callable[[int], Occurrences],
    keys: Sequence[int],
    column_of_lemma: np.ndarray,
    shape: tuple[int, int],
) -> csr_array:
    """How often each column's lemma shares a sentence with what `find` gives for any of `keys`.

    The occurrence's own tokens do not count. Other tokens of the same lemmas do.
    """
    gathered = list(in_threads(lambda key: _by_row(find(key), column_of_lemma, shape[0]), keys))

    def count(block: slice) -> csr_array:
        tallies = np.zeros((block.stop - block.start, shape[1] + 1), np.int32)
        for starts, listing, context in gathered:
            _add_up(starts[block.start :], listing, context, tallies)
        tallies[:, -1] = 0  # took column -1
        at = np.flatnonzero(tallies != 0)
        rows = np.arange(len(tallies) + 1) * tallies.shape[1]
        starts = np.searchsorted(at, rows)
        columns = at - np.repeat(rows[:-1], np.diff(starts))
        places = columns.astype(np.int32), starts.astype(np.int32)
        return csr_array((tallies.take(at), *places), (len(tallies), shape[1]))

    parts = list(in_threads(count, blocks(shape[0], _ROWS_AT_ONCE)))
    gathered.clear()  # a third of a worker's memory
    return vstack(parts, format="csr")


def _by_row(found: Occurrences, column_of_lemma: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """Where each row starts in the listing of occurrences, that listing, and their contexts."""
    shard, order = found.shard, np.argsort(found.positions, kind="stable")
    starts = np.cumsum(np.bincount(found.rows, minlength=rows + 1))
    context = np.empty(len(shard.lemmas) + 1, np.uint16)
    listing = np.empty((len(order), 4), np.int32)
    places = (
        np.take(each, order).astype(np.int64, copy=False)
        for each in (found.rows, found.positions, found.others)
    )
    size = _gather(shard.lemmas, shard.starts, column_of_lemma, *places, starts, context, listing)
    return starts, listing, context[:size].copy()


@njit(cache=True, nogil=True)
def _gather(
    lemmas: np.ndarray,
    starts: np.ndarray,
    column_of_lemma: np.ndarray,
    rows: np.ndarray,
    positions: np.ndarray,
    others: np.ndarray,
    row_ends: np.ndarray,
    context: np.ndarray,
    listing: np.ndarray,
) -> int:
    """Copies the columns of each sentence with an occurrence into `context`; returns how many.

    An occurrence's `listing` is where its sentence's columns begin and end, then its own two.
    Each row is listed from its end, so `row_ends` become the rows' starts.
    """
    sentence = end = first = size = 0
    for number in range(len(positions)):
        position = positions[number]
        if position >= end:
            while starts[sentence + 1] <= position:
                sentence += 1
            first, end = size, starts[sentence + 1]
            for token in range(np.uint64(starts[sentence]), np.uint64(end)):
                context[np.uint64(size)] = column = column_of_lemma[np.uint32(lemmas[token])]
                size += column >= 0
        row_ends[rows[number]] -= 1
        at = row_ends[rows[number]]
        listing[at, 0], listing[at, 1] = first, size
        listing[at, 2] = column_of_lemma[lemmas[position]]
        listing[at, 3] = column_of_lemma[lemmas[others[number]]] if others[number] >= 0 else -1
    return size


@njit(cache=True, nogil=True)
def _add_up(
    starts: np.ndarray, listing: np.ndarray, context: np.ndarray, tallies: np.ndarray
) -> None:
    for row in range(len(tallies)):
        for number in range(starts[row], starts[row + 1]):
            prefetch(context, listing[min(number + 8, len(listing) - 1), 0])
            for place in range(np.uint64(listing[number, 0]), np.uint64(listing[number, 1])):
                tallies[row, context[place]] += 1
            tallies[row, listing[number, 2]] -= 1
            tallies[row, listing[number, 3]] -= 1
