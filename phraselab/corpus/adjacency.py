"""Words next to each other, in any inflection or case and whatever their tags.

Tags cannot decide whether a phrase occurs: a tagger misses many real adjective-noun pairs.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from phraselab.corpus.english.lexicon import english_lexicon
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tokens import distinct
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


def ever_adjacent(
    store: TokenStore, firsts: Sequence[str], seconds: Sequence[str], progress: Progress = silent
) -> np.ndarray:
    """Whether each of `firsts` (rows) ever directly precedes each of `seconds`.

    Any doubt counts as an occurrence: `dark-red car`, `red car-door` and `red-car` all hold
    `red car`, and so do the two words with only a line break between them.
    """
    parts = _Parts(store)
    left, left_of_word = _compact(spellings(store, firsts))
    right, right_of_word = _compact(spellings(store, seconds))
    seen = np.zeros((left.shape[1] + 1, right.shape[1] + 1), bool)  # -1 falls in a spare last place
    seen[left_of_word[parts.before_hyphen], right_of_word[parts.after_hyphen]] = True
    left_of_form = left_of_word[parts.last][store.word_of_form]
    right_of_form = right_of_word[parts.first][store.word_of_form]
    is_left = left_of_form >= 0
    for done, shard in enumerate(store.shards()):
        progress(done / store.shard_count, "Looking for phrases that occur")
        at = np.flatnonzero(is_left.take(shard.forms[:-1]))
        seen[left_of_form[shard.forms[at]], right_of_form[shard.forms[at + 1]]] = True
    return (left @ sparse.csr_array(seen[:-1, :-1]) @ right.T).toarray() > 0


class _Parts:
    """Word ids of each word's first and last hyphenated part, and of neighbours at a hyphen."""

    def __init__(self, store: TokenStore) -> None:
        words = store.words.strings
        compounds = np.flatnonzero(np.asarray(pc.match_substring(words, "-")))
        split = pc.split_pattern(words.take(compounds), "-")
        texts, ids = distinct(split.flatten())
        parts, ends = store.words.ids(texts.to_pylist())[ids], split.offsets.to_numpy()[1:]
        self.first, self.last = np.arange(len(words)), np.arange(len(words))
        self.first[compounds] = parts[split.offsets.to_numpy()[:-1]]
        self.last[compounds] = parts[ends - 1]
        inner = np.setdiff1d(np.arange(len(parts)), ends - 1)
        self.before_hyphen, self.after_hyphen = parts[inner], parts[inner + 1]


def _compact(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix without its empty columns, and each old column's new place (-1 for none)."""
    used = np.unique(matrix.indices)
    column = np.full(matrix.shape[1] + 1, -1, np.int32)
    column[used] = np.arange(len(used))
    return matrix[:, used], column
