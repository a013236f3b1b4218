"""A corpus as arrays of ids, in memory-mapped shards that each hold whole sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.spelling import Spelling
from phraselab.corpus.tags import Tag
from phraselab.storage import ArrayFolder

KIND = "corpus"
VERSION = 1


@dataclass(frozen=True)
class Vocabulary:
    """Strings and their frequencies. An id is a rank: 0 is the most frequent."""

    strings: pa.LargeStringArray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> str:
        return self.strings[int(index)].as_py()

    def texts(self, ids: Sequence[int] | np.ndarray) -> list[str]:
        return self.strings.take(np.asarray(ids, np.int64)).to_pylist()

    def matching(self, texts: Iterable[str]) -> np.ndarray:
        """Every id whose string is one of `texts`, in order of frequency."""
        wanted = pc.is_in(self.strings, pa.array(list(texts), pa.large_string()))
        return pc.indices_nonzero(wanted).to_numpy().astype(np.int64)

    def ids(self, texts: Sequence[str]) -> np.ndarray:
        """The id of each text, or -1. A call scans the vocabulary once, so ask for many at once."""
        return self._first_of(self.matching(texts), texts)

    def _first_of(self, candidates: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        found = dict(zip(self.texts(candidates[::-1]), candidates[::-1].tolist(), strict=True))
        return np.array([found.get(text, -1) for text in texts], np.int64)


@dataclass(frozen=True)
class Lemmas(Vocabulary):
    """Lower-case lemmas, one entry for each part of speech that a lemma occurs with."""

    tags: np.ndarray

    def ids(self, texts: Sequence[str], tag: Tag | None = None) -> np.ndarray:
        """The id of each lemma with `tag` (by default, its most frequent tag), or -1."""
        candidates = self.matching(texts)
        if tag is not None:
            candidates = candidates[self.tags[candidates] == tag]
        return self._first_of(candidates, texts)

    def with_tag(self, *tags: Tag) -> np.ndarray:
        """Ids in order of frequency."""
        return np.flatnonzero(np.isin(self.tags, tags))


@dataclass(frozen=True)
class Readings:
    """Every (form id, lemma id) that occurs, with its frequency, as three parallel arrays."""

    forms: np.ndarray
    lemmas: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class Shard:
    """Read-only int32 arrays. Sentence `i` is the tokens `starts[i]:starts[i + 1]`, never empty."""

    forms: np.ndarray
    lemmas: np.ndarray
    starts: np.ndarray


class TokenStore:
    """A stored corpus. Punctuation marks are tokens too.

    `forms` are tokens as written, `words` the same in lower case (`word_of_form` maps one id to
    the other) and `lemmas` carry the part of speech. A shard holds up to some 10 million tokens.
    """

    def __init__(self, arrays: ArrayFolder) -> None:
        self.arrays = arrays
        self.folder = arrays.path
        self.settings: dict = arrays.meta["settings"]
        self.shard_tokens: list[int] = arrays.meta["shard_tokens"]
        self.shard_sentences: list[int] = arrays.meta["shard_sentences"]
        self.shard_count = len(self.shard_tokens)
        self.tokens = sum(self.shard_tokens)
        self.sentences = sum(self.shard_sentences)
        self.derived: dict[type, Any] = {}  # what other modules have worked out from it

    @classmethod
    def open(cls, folder: Path | str) -> "TokenStore":
        return cls(ArrayFolder.open(folder, KIND, VERSION))

    @cached_property
    def forms(self) -> Vocabulary:
        return Vocabulary(self.arrays.strings("forms"), self.arrays.array("form_counts"))

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self.arrays.strings("words"), self.arrays.array("word_counts"))

    @cached_property
    def word_of_form(self) -> np.ndarray:
        return self.arrays.array("word_of_form")

    @cached_property
    def lemmas(self) -> Lemmas:
        array = self.arrays.array
        return Lemmas(self.arrays.strings("lemmas"), array("lemma_counts"), array("lemma_tags"))

    @cached_property
    def readings(self) -> Readings:
        return Readings(*(self.arrays.array(f"reading_{x}") for x in ("forms", "lemmas", "counts")))

    def shard(self, index: int) -> Shard:
        """Mapped anew at each call, so that a shard leaves memory once it is dropped."""
        parts = ("forms", "lemmas", "starts")
        return Shard(*(self.arrays.array(f"shard-{index:05}.{part}") for part in parts))

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, range(self.shard_count))

    def spelling(self, index: int) -> Spelling | None:
        """How a shard's tokens were written, if its files said."""
        return Spelling.open(self.arrays, f"shard-{index:05}.")

    @cached_property
    def feature_sets(self) -> list[str]:
        """What `features` gives ids into, such as "Case=Nom|Number=Sing". The first is empty."""
        return (
            self.arrays.strings("feature_sets").to_pylist()
            if self.arrays.has("feature_sets")
            else [""]
        )

    def features(self, index: int) -> np.ndarray | None:
        """The id of each token's features in a shard, if its files gave ones that agree."""
        name = f"shard-{index:05}.features"
        return self.arrays.array(name) if self.arrays.has(name) else None
