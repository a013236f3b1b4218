"""A corpus laid out for the sentence measures: one run of lower-case tokens, without tags."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from numba import njit

from phraselab.corpus.store import TokenStore, Vocabulary
from phraselab.corpus.tokenizer import tokenize
from phraselab.progress import Progress, silent
from phraselab.storage import ArrayFolder, is_written, remove_unfinished, writing

KIND = "sentence index"
VERSION = 1
SAMPLED_OCCURRENCES = 20_000  # per word, evenly spaced through the corpus
UNKNOWN = -1
_JOINT = re.compile("(?<=')|(-)")


def is_word(token: str) -> bool:
    """Whether a token has a letter or digit, and so is no punctuation."""
    return any(map(str.isalnum, token))


def wording(text: str) -> tuple[str, ...]:
    """The words of a text, without case or punctuation."""
    return tuple(token.lower() for token in tokenize(text) if is_word(token))


class Text(NamedTuple):
    """A typed text as the index would hold it, from its first word to its last."""

    tokens: list[str]
    ids: list[int]  # UNKNOWN where the corpus lacks the token
    word_places: list[int]  # the tokens that are not punctuation


class SentenceIndex:
    """Sentence `i` is `stream[starts[i]:starts[i + 1]]`; a word's id is its frequency rank."""

    def __init__(self, arrays: ArrayFolder) -> None:
        self.stream = arrays.array("stream")
        self.starts = arrays.array("starts")
        self.longest_sentence: int = arrays.meta["longest_sentence"]
        self._arrays = arrays

    @classmethod
    def open(cls, folder: Path | str) -> "SentenceIndex":
        return cls(ArrayFolder.open(folder, KIND, VERSION))

    @classmethod
    def ensure(
        cls, store: TokenStore, folder: Path | str | None = None, progress: Progress = silent
    ) -> "SentenceIndex":
        """Opens the index of `store`, building it first if `folder` does not hold it yet."""
        folder = Path(folder or store.folder / "sentences")
        if not is_written(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f".{folder.name}.lock"):
                if not is_written(folder):
                    remove_unfinished(folder)
                    _build(store, folder, progress)
        return cls.open(folder)

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self._arrays.strings("words"), self._arrays.array("counts"))

    @cached_property
    def _samples(self) -> tuple[np.ndarray, np.ndarray]:
        return self._arrays.array("samples"), self._arrays.array("sample_starts")

    def occurrences(self, word: int) -> np.ndarray:
        """Where the word stands in `stream`: everywhere, or a sample for a frequent word."""
        samples, starts = self._samples
        return samples[starts[word] : starts[word + 1]]

    def encode(self, texts: Sequence[str]) -> list[Text]:
        """Texts as the corpus's tokens."""
        split = [tokenize(text) for text in texts]
        if "contractions" in self._arrays.meta:
            split = self._as_the_corpus_splits(split)
        split = list(map(_trimmed, split))
        ids = iter(self.words.ids([token.lower() for tokens in split for token in tokens]).tolist())
        return [Text(tokens, list(islice(ids, len(tokens))), _places(tokens)) for tokens in split]

    def _as_the_corpus_splits(self, texts: list[list[str]]) -> list[list[str]]:
        """A corpus that came as tokens may hold "au" as "à le", and "l'eau" as "l' eau"."""
        tokens = list({token.lower() for text in texts for token in text})
        parts = {
            token: list(filter(None, _JOINT.split(token)))
            for token, number in zip(tokens, self.words.ids(tokens), strict=True)
            if number == UNKNOWN
        }
        parts |= self._arrays.meta["contractions"]
        return [[part for t in text for part in parts.get(t.lower(), [t])] for text in texts]


def _contractions(store: TokenStore) -> dict[str, list[str]]:
    """The words of each contraction that is commoner than any word spelled like it."""
    counted = [(key.split("\t"), n) for key, n in store.arrays.meta["contractions"].items()]
    ids = store.words.ids([text for (text, *_), _ in counted])
    return {
        text: words
        for ((text, *words), count), number in reversed(list(zip(counted, ids, strict=True)))
        if number == UNKNOWN or count > store.words.counts[number]
    }


def _places(tokens: list[str]) -> list[int]:
    return [place for place, token in enumerate(tokens) if is_word(token)]


def _trimmed(tokens: list[str]) -> list[str]:
    """So that a full stop or quotation marks around a text make no difference."""
    places = _places(tokens)
    return tokens[places[0] : places[-1] + 1] if places else []


def _build(store: TokenStore, folder: Path, progress: Progress) -> None:
    counts = store.words.counts.astype(np.int64)
    stride = np.maximum(-(-counts // SAMPLED_OCCURRENCES), 1)
    sample_starts = np.concatenate([[0], np.cumsum(-(-counts // stride))])
    cursors = np.column_stack([np.zeros_like(stride), stride, sample_starts[:-1]])

    with writing(folder, KIND, VERSION) as writer:

        def on_disk(name: str, length: int, dtype: type) -> np.ndarray:
            path = writer.path / f"{name}.npy"
            return np.asarray(np.lib.format.open_memmap(path, "w+", dtype, (int(length),)))

        stream = on_disk("stream", counts.sum(), np.uint32)
        samples = on_disk("samples", sample_starts[-1], np.int64)
        starts = [np.zeros(1, np.int64)]
        for done, shard in enumerate(store.shards()):
            progress(done / store.shard_count, "Indexing sentences")
            begin = starts[-1][-1]
            _append(store.word_of_form[shard.forms], begin, stream, samples, cursors)
            starts.append(shard.starts.astype(np.int64) + begin)
        boundaries = np.concatenate([starts[0], *(part[1:] for part in starts)])
        writer.meta["longest_sentence"] = int(np.diff(boundaries).max(initial=1))
        if "contractions" in store.arrays.meta:
            writer.meta["contractions"] = _contractions(store)
        writer.array("starts", boundaries)
        writer.array("sample_starts", sample_starts)
        writer.array("counts", counts)
        writer.strings("words", store.words.strings)


@njit(cache=True, nogil=True)
def _append(
    words: np.ndarray, place: int, stream: np.ndarray, samples: np.ndarray, cursors: np.ndarray
) -> None:
    """Writes `words` from `place` on, and notes where the sampled ones stand.

    A word's cursor is (occurrences to pass over, its stride, its next free slot in `samples`).
    """
    for word in words:
        stream[place] = word
        if cursors[word, 0] == 0:
            samples[cursors[word, 2]] = place
            cursors[word, 2] += 1
            cursors[word, 0] = cursors[word, 1]
        cursors[word, 0] -= 1
        place += 1
