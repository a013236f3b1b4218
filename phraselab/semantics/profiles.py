"""Word vectors from nearby words, for telling which words are used alike.

The paper's space counts whole sentences, and so groups words by topic. Whether "red" suits a
noun depends on what kind of thing the noun is, which its immediate neighbours show far better.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from filelock import FileLock
from scipy import sparse

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent, within
from phraselab.semantics.affinity import affinity_vectors
from phraselab.semantics.analogies import analogies
from phraselab.semantics.space import read_sparse, write_sparse
from phraselab.semantics.windows import WINDOWS, count_windows
from phraselab.storage import ArrayFolder, is_written, remove_unfinished, writing

KIND = "set of word profiles"
VERSION = 3

DIMENSIONS = 256
POWER_STEPS = 2
BASIS_WORDS = 6000  # the commonest adjectives and nouns, whose profiles choose the dimensions


class WordProfiles:
    """A `phraselab.stats.pooling.features.Profiles` from a stored corpus."""

    def __init__(self, store: TokenStore, folder: Path | str) -> None:
        self.arrays = ArrayFolder.open(folder, KIND, VERSION)
        self.store = store

    @classmethod
    def ensure(cls, store: TokenStore, progress: Progress = silent) -> Self:
        """Built on first use and kept inside the store's folder, so never out of date."""
        folder = store.folder / "profiles"
        if not _is_current(folder):
            with FileLock(store.folder / "profiles.lock"):  # two studies may refit at once
                if not _is_current(folder):
                    remove_unfinished(folder)
                    build_profiles(store, folder, progress)
        return cls(store, folder)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        return self._take("vectors", self._rows(words))

    def describe(self, adjectives: Sequence[str], nouns: Sequence[str]) -> dict[str, np.ndarray]:
        first, second = np.split(self._rows([*adjectives, *nouns]), 2)
        adjective, noun = self._take("vectors", first), self._take("vectors", second)
        pairs = {
            "likeness": (adjective, noun),
            "usual nouns": (self._take("adjective.partners", first), noun),
            "usual adjectives": (self._take("noun.partners", second), adjective),
            "affinity": (
                self._take("adjective.affinity", first),
                self._take("noun.affinity", second),
            ),
        }
        known = (first >= 0) & (second >= 0)
        columns = {name: np.einsum("ij,ij->i", *pair) for name, pair in pairs.items()}
        attested = read_sparse(self.arrays, "pairs")
        columns |= analogies(attested, self.arrays.array("vectors"), first, second)
        columns = {name: np.where(known, values, np.nan) for name, values in columns.items()}
        for role, rows in (("adjective", first), ("noun", second)):
            columns[f"{role} frequency"] = self._take("frequency", rows)
            columns[f"{role} variety"] = self._take(f"{role}.variety", rows)
        return columns

    def _rows(self, words: Sequence[str]) -> np.ndarray:
        distinct = list(set(words))
        ids = self.store.words.ids([word.lower() for word in distinct])
        if len(missing := np.flatnonzero(ids < 0)):  # lemmas that only occur inflected
            lemmas = self.store.lemmas.ids([distinct[at].lower() for at in missing])
            ids[missing[lemmas >= 0]] = grammar_of(self.store).spelt(lemmas[lemmas >= 0])
        rows = np.where(ids < 0, -1, self.arrays.array("row_of_word")[ids])
        row_of = dict(zip(distinct, rows.tolist(), strict=True))
        return np.array([row_of[word] for word in words], int)

    def _take(self, name: str, rows: np.ndarray) -> np.ndarray:
        return self.arrays.array(name)[rows]  # row -1 is zeros


def _is_current(folder: Path) -> bool:
    return is_written(folder) and ArrayFolder.open(folder, KIND, VERSION).version == VERSION


def build_profiles(store: TokenStore, folder: Path, progress: Progress = silent) -> None:
    """Work out which words of the corpus are used alike, and store that in `folder`."""
    counts = count_windows(store, within(progress, 0, 0.4))
    progress(0.4, "Finding words that are used alike")
    blocks = (_by_row(_ppmi(counts.windows.pop(name)), weight) for name, weight in WINDOWS.items())
    profiles = sparse.hstack([block.tocsc() for block in blocks], "csc")
    vectors = _unit(_reduce(profiles, counts.stimulus_rows[:BASIS_WORDS]))
    pairs = _ppmi(counts.phrases)
    as_adjective, as_noun = affinity_vectors(counts.phrases, vectors, within(progress, 0.75, 1))
    arrays = {
        "vectors": vectors,
        "frequency": counts.frequency,
        "adjective.partners": _unit(pairs @ vectors),
        "noun.partners": _unit(pairs.T @ vectors),
        "adjective.affinity": as_adjective,
        "noun.affinity": as_noun,
        "adjective.variety": counts.phrases.count_nonzero(axis=1),
        "noun.variety": counts.phrases.count_nonzero(axis=0),
    }
    pairs.resize(len(vectors) + 1, len(vectors) + 1)  # every array ends with a row of zeros
    with writing(folder, KIND, VERSION) as writer:
        write_sparse(writer, "pairs", pairs)
        writer.array("row_of_word", counts.row_of_word)
        for name, values in arrays.items():
            zeros = np.zeros((1, *values.shape[1:]))
            writer.array(name, np.concatenate([values, zeros], dtype=np.float32))


def _ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive pointwise mutual information, with rare contexts damped by a power of 0.75."""
    contexts = counts.sum(axis=0) ** 0.75
    rows = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    weights = counts.copy()
    ratio = counts.data * contexts.sum() / (rows * contexts[counts.indices])
    weights.data = np.log(np.maximum(ratio, 1), dtype=np.float32)
    weights.eliminate_zeros()
    return weights


def _by_row(matrix: sparse.csr_array, length: float) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data *= length / np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _reduce(profiles: sparse.csc_array, basis_rows: np.ndarray) -> np.ndarray:
    """Every row, in the space of the basis rows' leading right singular vectors. Iterating on
    the short side, over columns, is much faster than a general randomised SVD."""
    basis = profiles[basis_rows]
    left = np.random.default_rng(0).standard_normal((len(basis_rows), DIMENSIONS), np.float32)
    for _ in range(POWER_STEPS):
        left = np.linalg.qr(basis @ (basis.T @ left)).Q
    right = basis.T @ left
    squares, axes = np.linalg.eigh(right.T @ right)
    kept = squares > 1e-5 * squares.max(initial=0)
    return profiles @ (right @ (axes[:, kept] / np.sqrt(squares[kept])))
