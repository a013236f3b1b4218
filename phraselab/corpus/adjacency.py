"""Words next to each other, in any inflection or case and whatever their tags.

Tags cannot decide whether a phrase occurs: a tagger misses many real adjective-noun pairs.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from phraselab.corpus.english.lexicon import english_lexicon
from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent


def spellings(store: TokenStore, words: Sequence[str]) -> sparse.csr_array:
    """Which of the store's lower-case words (columns) are a form of each of `words` (rows).

    A word's forms are itself, whatever has it as a lemma somewhere in the corpus, and its English
    inflections, which a lexicon tagger can miss (`harvests` is only ever a noun or only a verb).
    """
    inflections = english_lexicon().inflections
    pairs = [(row, form) for row, w in enumerate(words) for form in {w, *inflections.get(w, ())}]
    rows = np.array([row for row, _ in pairs], np.int64)
    columns = store.words.ids([form for _, form in pairs])
    shape = (len(words), len(store.words))
    listed = _incidence(rows[columns >= 0], columns[columns >= 0], shape)

    lemmas = store.lemmas.matching(words)
    row_of = {word: row for row, word in enumerate(words)}
    row_of_lemma = np.full(len(store.lemmas), -1, np.int32)
    row_of_lemma[lemmas] = [row_of[text] for text in store.lemmas.texts(lemmas)]
    rows = row_of_lemma[store.readings.lemmas]
    columns = store.word_of_form[store.readings.forms[rows >= 0]]
    return (listed + _incidence(rows[rows >= 0], columns, shape)).astype(bool).astype(np.int64)


def _incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.int64), (rows, columns)), shape=shape)


def adjacent_counts(
    store: TokenStore, firsts: Sequence[str], seconds: Sequence[str], progress: Progress = silent
) -> sparse.csr_array:
    """How often each of `firsts` (rows) directly precedes each of `seconds` in a sentence."""
    left, left_of_form = _compact(store, firsts)
    right, right_of_form = _compact(store, seconds)
    is_left, is_right = left_of_form >= 0, right_of_form >= 0
    shape = (left.shape[1], right.shape[1])
    counts = sparse.csr_array(shape, dtype=np.int64)
    for done, shard in enumerate(store.shards()):
        progress(done / store.shard_count, "Looking for phrases that occur")
        opens = is_left.take(shard.forms)
        opens[shard.starts[1:] - 1] = False
        at = np.flatnonzero(opens)
        at = at[is_right[shard.forms[at + 1]]]
        pairs = left_of_form[shard.forms[at]], right_of_form[shard.forms[at + 1]]
        counts += _incidence(*pairs, shape)
    return left @ counts @ right.T


def _compact(store: TokenStore, words: Sequence[str]) -> tuple[sparse.csr_array, np.ndarray]:
    """`spellings` without its empty columns, and each form's column in that, or -1."""
    matrix = spellings(store, words)
    used = np.unique(matrix.indices)
    column = np.full(len(store.words), -1, np.int32)
    column[used] = np.arange(len(used))
    return matrix[:, used], column[store.word_of_form]
