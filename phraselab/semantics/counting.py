"""Adjacent adjective-noun pairs and same-sentence co-occurrences, counted from a token store."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import Shard, TokenStore
from phraselab.parallel import in_threads
from phraselab.progress import Progress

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
    found: Iterable[Occurrences], column_of_lemma: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """How often each column's lemma shares a sentence with an occurrence of each row.

    The occurrence's own tokens do not count. Other tokens of the same lemmas do.
    """
    contexts, rows, listings, offset = [], [], [], 0
    for part in found:
        shard, order = part.shard, np.argsort(part.positions, kind="stable")
        context = np.empty(len(shard.lemmas) + 1, np.uint16)
        listing = np.empty((len(order), 4), np.int32)
        places = (part.positions[order].astype(np.int64), part.others[order].astype(np.int64))
        size = _gather(
            shard.lemmas, shard.starts, column_of_lemma, *places, offset, context, listing
        )
        offset += size
        contexts.append(context[:size].copy())
        rows.append(part.rows[order].astype(np.int32))
        listings.append(listing)

    row, listing, context = _joined(rows), _joined(listings), _joined(contexts)
    ends = np.cumsum(np.bincount(row, minlength=shape[0]))
    room = int(np.minimum(np.bincount(row, listing[:, 1] - listing[:, 0]), shape[1]).sum()) + 1
    result = np.empty(room, np.int32), np.empty(room, np.int32), np.zeros(shape[0] + 1, np.int32)
    tallies = np.zeros(shape[1] + 1, np.int32)  # the last one takes column -1
    _add_up(row, listing, ends, np.empty_like(listing), context, tallies, *result)
    counts, columns, starts = result
    return csr_array((counts[: starts[-1]], columns[: starts[-1]], starts), shape)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """Empties `parts`, which would otherwise take a third of a worker's memory."""
    whole = np.concatenate(parts)
    parts.clear()
    return whole


@njit(cache=True, nogil=True)
def _gather(
    lemmas: np.ndarray,
    starts: np.ndarray,
    column_of_lemma: np.ndarray,
    positions: np.ndarray,
    others: np.ndarray,
    offset: int,
    context: np.ndarray,
    listing: np.ndarray,
) -> int:
    """Copies the columns of each sentence with an occurrence into `context`; returns how many.

    An occurrence's `listing` is where its sentence's columns begin and end, then its own two.
    """
    sentence = end = first = size = 0
    for number in range(len(positions)):
        position = positions[number]
        if position >= end:
            while starts[sentence + 1] <= position:
                sentence += 1
            first, end = size, starts[sentence + 1]
            for token in range(starts[sentence], end):
                context[size] = column = column_of_lemma[lemmas[token]]
                size += column >= 0
        listing[number, 0], listing[number, 1] = offset + first, offset + size
        listing[number, 2] = column_of_lemma[lemmas[position]]
        listing[number, 3] = column_of_lemma[lemmas[others[number]]] if others[number] >= 0 else -1
    return size


@njit(cache=True, nogil=True)
def _add_up(
    rows: np.ndarray,
    listing: np.ndarray,
    ends: np.ndarray,
    by_row: np.ndarray,
    context: np.ndarray,
    tallies: np.ndarray,
    counts: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Sorts the occurrences by row, so that each row is tallied within the processor's cache."""
    for number in range(len(rows)):
        ends[rows[number]] -= 1
        for field in range(4):
            by_row[ends[rows[number]], field] = listing[number, field]
    size = 0
    for row in range(len(ends)):
        for number in range(ends[row], ends[row + 1] if row + 1 < len(ends) else len(rows)):
            for place in range(np.uint64(by_row[number, 0]), np.uint64(by_row[number, 1])):
                tallies[context[place]] += 1
            tallies[by_row[number, 2]] -= 1
            tallies[by_row[number, 3]] -= 1
        for column in range(len(tallies) - 1):
            at = np.uint64(size)
            counts[at], columns[at] = tallies[column], column
            size += tallies[column] != 0
            tallies[column] = 0
        starts[row + 1] = size
