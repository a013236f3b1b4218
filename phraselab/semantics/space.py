"""A stored semantic space: memory-mapped arrays and the settings that made them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from phraselab.corpus.phrase_reader import WordOrder
from phraselab.semantics.settings import SpaceSettings
from phraselab.storage import ArrayFolder, FolderWriter

KIND = "semantic space"
VERSION = 1
_SPARSE_PARTS = ("data", "indices", "indptr")


def write_sparse(writer: FolderWriter, name: str, matrix: csr_array) -> None:
    """Store a CSR matrix under this name in a folder of arrays."""
    writer.meta[f"{name}_shape"] = [int(size) for size in matrix.shape]
    for part in _SPARSE_PARTS:
        writer.array(f"{name}.{part}", getattr(matrix, part))


def read_sparse(arrays: ArrayFolder, name: str) -> csr_array:
    """The CSR matrix that `write_sparse` stored under this name."""
    parts = tuple(arrays.array(f"{name}.{part}") for part in _SPARSE_PARTS)
    return csr_array(parts, tuple(arrays.meta[f"{name}_shape"]))


class Space:
    """Rows are adjectives, then nouns, then phrases. Vectors are stored with length 1.

    Everything is mapped at once, so a rebuild cannot change a space that is open.
    """

    def __init__(self, arrays: ArrayFolder) -> None:
        self.folder = arrays.path
        self.summary: dict[str, Any] = arrays.meta["summary"]
        self.settings = SpaceSettings(**self.summary["settings"])
        self.imported = self.summary["source"] is not None
        exceptions = frozenset(arrays.meta.get("order_exceptions", ()))
        self.order = WordOrder(arrays.meta["adjective_after_noun"], exceptions)
        self.adjective_count: int = self.summary["adjectives"]

        self.vectors = arrays.array("vectors")
        self.lengths = arrays.array("lengths")  # of the vectors before they were normalised
        self.phrases = arrays.array("phrases")  # the word rows of each phrase row, sorted
        self.trains_lf = arrays.array("trains_lf")  # false for phrases held out for tuning

        # One entry for each word row.
        self.words: list[str] = arrays.strings("words").to_pylist()
        self.lemma_ids = arrays.array("lemma_ids")
        self.family = arrays.array("family")
        self.partners = arrays.array("partners")
        self.clusters = arrays.array("clusters")

        self.exemplars = {slot: arrays.array(f"{slot}_exemplars") for slot in ("adjective", "noun")}
        self.langmod = arrays.array("langmod")  # by adjective cluster and noun cluster

        if self.imported:
            self.other_words = arrays.strings("other_words")
            self.other_vectors = arrays.array("other_vectors")
        else:
            self.full = read_sparse(arrays, "full")
            self.full_columns = read_sparse(arrays, "full_columns")
            self.column_ids = arrays.array("column_ids")
            self.column_totals = arrays.array("column_totals")
            self.projection = arrays.array("projection")
        # The predictors of random phrases, with which a typed phrase is compared.
        self.reference: dict[str, list[float]] = arrays.meta.get("reference", {})

    @classmethod
    def open(cls, folder: Path | str) -> "Space":
        return cls(ArrayFolder.open(folder, KIND, VERSION))

    @cached_property
    def rows(self) -> dict[str, dict[str, int]]:
        """The row of each lemma, under "adjective" and under "noun"."""
        rows = list(zip(self.words, range(len(self.words)), strict=True))
        split = self.adjective_count
        return {"adjective": dict(rows[:split]), "noun": dict(rows[split:])}

    def label(self, row: int) -> str:
        if row < len(self.words):
            return self.words[row]
        adjective, noun = (self.words[word] for word in self.phrases[row - len(self.words)])
        return " ".join(self.order.arrange(adjective, adjective, noun))

    def phrases_of(self, adjective_row: int) -> np.ndarray:
        """Indexes into `phrases`."""
        return np.arange(
            *np.searchsorted(self._phrase_adjectives, [adjective_row, adjective_row + 1])
        )

    def examples(self, adjective_row: int) -> tuple[np.ndarray, np.ndarray]:
        """The noun and phrase vectors from which an adjective's lexical function is learnt."""
        phrases = self.phrases_of(adjective_row)
        phrases = phrases[self.trains_lf[phrases]]
        return self.vectors[self.phrases[phrases, 1]], self.vectors[len(self.words) + phrases]

    @cached_property
    def _phrase_adjectives(self) -> np.ndarray:
        return self.phrases[:, 0].astype(np.int64)
