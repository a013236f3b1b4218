"""Word vectors from nearby words, for telling which words are used alike.

The paper's space counts whole sentences, and so groups words by topic. Whether "red" suits a
noun depends on what kind of thing the noun is, which its immediate neighbours show far better.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent
from phraselab.storage import ArrayFolder, is_written, writing

KIND = "set of word profiles"
VERSION = 1

ROWS = 40_000
MINIMUM_COUNT = 5
OCCURRENCES = 5000  # of a commoner word, about this many are sampled
CONTEXTS = 10_000
OFFSETS = (-2, -1, 1, 2)
DIMENSIONS = 200


class WordProfiles:
    """Call with words and "adjective" or "noun" for unit rows, zeros where a word is too rare."""

    def __init__(self, store: TokenStore, folder: Path | str) -> None:
        arrays = ArrayFolder.open(folder, KIND, VERSION)
        self.store = store
        self.row_of_word = arrays.array("row_of_word")
        self.vectors = arrays.array("vectors")

    @classmethod
    def ensure(cls, store: TokenStore, progress: Progress = silent) -> Self:
        """Built on first use and kept inside the store's folder, so never out of date."""
        folder = store.folder / "profiles"
        if not is_written(folder):
            build_profiles(store, folder, progress)
        return cls(store, folder)

    def __call__(self, words: Sequence[str], role: str) -> np.ndarray:
        ids = self.store.words.ids([word.lower() for word in words])
        return self.vectors[np.where(ids < 0, -1, self.row_of_word[ids])]


def build_profiles(store: TokenStore, folder: Path, progress: Progress = silent) -> None:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    rows = min(ROWS, int(np.sum(store.words.counts >= MINIMUM_COUNT)))
    row_of_word = np.arange(len(store.words))
    row_of_word[rows:] = -1
    random = np.random.default_rng(0)
    counts = sparse.csr_array((rows, CONTEXTS * len(OFFSETS)), dtype=np.float32)
    for done, shard in enumerate(store.shards()):
        progress(0.5 * done / store.shard_count, "Reading each word's neighbours")
        words = store.word_of_form[shard.forms]
        at = np.flatnonzero(
            (words < rows) & (random.random(len(words)) * store.words.counts[words] < OCCURRENCES)
        )
        for slot, offset in enumerate(OFFSETS):
            other = words.take(at + offset, mode="clip")
            ok = other < CONTEXTS
            counts += sparse.csr_array(
                (np.ones(ok.sum(), np.float32), (words[at[ok]], other[ok] + slot * CONTEXTS)),
                shape=counts.shape,
            )
    progress(0.5, "Finding words that are used alike")
    counts = counts.tocoo()
    columns = counts.sum(axis=0) ** 0.75
    counts.data = np.maximum(
        0,
        np.log(counts.data * columns.sum() / counts.sum(axis=1)[counts.row] / columns[counts.col]),
    )
    left, values, _ = randomized_svd(
        normalize(counts), min(DIMENSIONS, rows), n_iter=2, random_state=0
    )
    with writing(folder, KIND, VERSION) as writer:
        writer.array("row_of_word", row_of_word)
        writer.array("vectors", np.pad(normalize(left * np.sqrt(values)), ((0, 1), (0, 0))))
