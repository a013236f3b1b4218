"""Running text as arrays of token ids, which is what the reader of every format gives."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.spelling import Spelling, as_written
from phraselab.corpus.tags import Tag

# Same-sentence counts grow with the square of the length, and some texts never end a sentence.
LONGEST_SENTENCE = 300
_TAG_DIGITS = pa.array([str(tag.value) for tag in Tag])


@dataclass(frozen=True)
class Tokens:
    """Running text as ids into its distinct readings, each written `form<TAB>lemma<TAB>tag`."""

    readings: pa.StringArray
    ids: np.ndarray
    starts: np.ndarray  # of sentences, and last the number of tokens
    spelling: Spelling | None = None
    features: tuple[pa.Array, np.ndarray] | None = None  # the distinct sets, and each token's

    @classmethod
    def of(
        cls,
        forms: pa.Array,
        lemmas: pa.Array,
        tags: np.ndarray,
        ids: np.ndarray,
        first: np.ndarray,
        spelling: Spelling | None = None,
    ) -> "Tokens":
        """`ids` index the three columns; `first` marks the tokens that begin a sentence."""
        readings = pc.binary_join_element_wise(
            forms, pc.utf8_lower(lemmas), _TAG_DIGITS.take(tags), "\t"
        )
        return cls(readings, ids.astype(np.int32, copy=False), _sentence_starts(first), spelling)

    def counts(self) -> np.ndarray:
        counts = np.zeros(len(self.readings), np.int64)
        np.add.at(counts, self.ids, 1)  # bincount would first copy the ids as 64-bit numbers
        return counts

    def written(self, number: int) -> str:
        """A sentence as its file wrote it."""
        forms = [token["form"] for token in self.sentence(number)]
        return "".join(as_written(forms, self.starts[number], self.spelling))

    def sentence(self, number: int) -> list[dict[str, str]]:
        ids = self.ids[self.starts[number] : self.starts[number + 1]]
        rows = (reading.split("\t") for reading in self.readings.take(ids).to_pylist())
        return [{"form": f, "lemma": lemma, "tag": Tag(int(tag)).name} for f, lemma, tag in rows]


def _sentence_starts(first: np.ndarray) -> np.ndarray:
    starts = np.flatnonzero(np.concatenate([[True], first[1:], [True]])) if len(first) else [0]
    cuts = [
        np.arange(starts[at] + LONGEST_SENTENCE, starts[at + 1], LONGEST_SENTENCE)
        for at in np.flatnonzero(np.diff(starts) > LONGEST_SENTENCE)
    ]
    return np.sort(np.concatenate([starts, *cuts])).astype(np.int32)


def distinct(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct strings in order of first appearance, and each string's place among them."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    """For each string, whether the regular expression is found in it."""
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)


def positions(strings: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each string is in `among`, or -1."""
    return pc.index_in(strings, among).fill_null(-1).to_numpy()


def look_up(table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`table[ids]`, read-only. NumPy takes twice as long, since it first widens the ids."""
    return pa.array(table).take(ids).to_numpy()
