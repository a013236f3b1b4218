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

_SHARDS_AT_ONCE = 6
_MOST_THREADS = 2  # each takes 200 MB for a shard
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
    cell_of_lemma = (column_of_lemma + 1).astype(np.uint16)  # cell 0 takes what is no column

    def gather(key: int) -> tuple[np.ndarray, ...]:
        return _by_row(find(key), cell_of_lemma, shape[0])

    gathered = list(in_threads(gather, keys, _MOST_THREADS))

    def count(block: slice) -> csr_array:
        tallies = np.zeros((block.stop - block.start, shape[1] + 1), np.int32)
        for starts, firsts, own, context in gathered:
            _add_up(starts[block.start :], firsts, own, context, tallies)
        tallies[:, 0] = 0
        at = np.flatnonzero(tallies != 0)
        rows = np.arange(len(tallies) + 1) * tallies.shape[1]
        starts = np.searchsorted(at, rows)
        columns = at - np.repeat(rows[:-1] + 1, np.diff(starts))
        places = columns.astype(np.int32), starts.astype(np.int32)
        return csr_array((tallies.take(at), *places), (len(tallies), shape[1]))

    parts = list(in_threads(count, blocks(shape[0], _ROWS_AT_ONCE)))
    gathered.clear()  # a third of a worker's memory
    return vstack(parts, format="csr")


def _by_row(found: Occurrences, cell_of_lemma: np.ndarray, rows: int) -> tuple[np.ndarray, ...]:
    """Where each row's occurrences start in the listing that `_gather` makes, and that listing."""
    shard, order = found.shard, np.argsort(found.positions, kind="stable")
    starts = np.cumsum(np.bincount(found.rows, minlength=rows + 1))
    context = np.empty(len(shard.lemmas) + len(shard.starts), np.uint16)
    firsts, own = np.empty(len(order), np.uint32), np.empty((len(order), 2), np.uint16)
    row, position, other = (
        each.astype(np.int32, copy=False).take(order)
        for each in (found.rows, found.positions, found.others)
    )
    text = shard.lemmas, shard.starts, cell_of_lemma
    size = _gather(*text, row, position, other, starts, firsts, own, context)
    return starts, firsts, own, context[:size].copy()


@njit(cache=True, nogil=True)
def _gather(
    lemmas: np.ndarray,
    starts: np.ndarray,
    cell_of_lemma: np.ndarray,
    rows: np.ndarray,
    positions: np.ndarray,
    others: np.ndarray,
    row_ends: np.ndarray,
    firsts: np.ndarray,
    own: np.ndarray,
    context: np.ndarray,
) -> int:
    """Lists the occurrences by row, from `row_ends` down, and returns how much `context` holds.

    That is each sentence with an occurrence: its number of cells, then the cells. An occurrence
    has its sentence's place there in `firsts`, and the cells of its own two tokens in `own`.
    """
    sentence = end = first = size = 0
    for number in range(len(positions)):
        position = positions[number]
        if position >= end:
            while starts[sentence + 1] <= position:
                sentence += 1
            first, size, end = size, size + 1, starts[sentence + 1]
            for token in range(np.uint64(starts[sentence]), np.uint64(end)):
                context[np.uint64(size)] = cell = cell_of_lemma[np.uint32(lemmas[token])]
                size += cell > 0
            context[first] = size - first - 1
        row_ends[rows[number]] -= 1
        at = row_ends[rows[number]]
        firsts[at], own[at, 0] = first, cell_of_lemma[lemmas[position]]
        own[at, 1] = cell_of_lemma[lemmas[others[number]]] if others[number] >= 0 else 0
    return size


@njit(cache=True, nogil=True)
def _add_up(
    starts: np.ndarray,
    firsts: np.ndarray,
    own: np.ndarray,
    context: np.ndarray,
    tallies: np.ndarray,
) -> None:
    for row in range(len(tallies)):
        for number in range(starts[row], starts[row + 1]):
            prefetch(context, firsts[min(number + 8, len(firsts) - 1)])
            first = firsts[number]
            for place in range(np.uint64(first + 1), np.uint64(first + 1 + context[first])):
                tallies[row, context[place]] += 1
            tallies[row, own[number, 0]] -= 1
            tallies[row, own[number, 1]] -= 1
