"""From the words that a researcher typed to their vectors and their company in the corpus."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.semantics.clusters import assign
from phraselab.semantics.extra_words import ExtraWords
from phraselab.semantics.rows import commonest_partners
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import lengths, ranks, unit

TAGS = {"adjective": Tag.ADJ, "noun": Tag.NOUN}
SUFFIXES = {"adjective": "-j", "noun": "-n"}


def split_phrase(store: TokenStore, text: str) -> tuple[str, str] | None:
    """The adjective and the noun in lower case, or None unless there are exactly two words."""
    return grammar_of(store).reader.split(text)


class SpaceWords:
    """The distinct words of a list, as adjectives or nouns; `entries` maps the list onto them.

    Words with a row of their own come first, extra words after them.
    """

    def __init__(self, space: Space, store: TokenStore, words: Sequence[str], slot: str) -> None:
        self.space, self.store, self.slot = space, store, slot
        rows = self._rows_of(list(dict.fromkeys(words)))
        self.rows = np.array([row for row in rows.values() if row is not None], np.int64)
        self.extra_texts = [text for text, row in rows.items() if row is None]
        self.texts = [text for text, row in rows.items() if row is not None] + self.extra_texts
        index = {text: number for number, text in enumerate(self.texts)}
        self.entries = np.array([index[word] for word in words], np.int64)

    def _rows_of(self, texts: list[str]) -> dict[str, int | None]:
        """A word's own row or, for an inflected form, that of its commonest lemma."""
        store, known = self.store, self.space.rows[self.slot]
        rows = {text: known.get(text) for text in texts}
        if missing := [text for text, row in rows.items() if row is None]:
            readings, words = store.readings, store.words.matching(missing)
            forms = ranks(words, len(store.words)).take(store.word_of_form) >= 0
            found = np.flatnonzero(forms.take(readings.forms))
            found = found[store.lemmas.tags[readings.lemmas[found]] == TAGS[self.slot]]
            found = found[np.argsort(readings.counts[found], kind="stable")]
            spellings = store.words.texts(store.word_of_form[readings.forms[found]])
            lemmas = store.lemmas.texts(readings.lemmas[found])
            rows |= dict(zip(spellings, map(known.get, lemmas), strict=True))
        return rows

    @cached_property
    def _extra(self) -> ExtraWords:
        return ExtraWords(self.store, self.extra_texts, self.slot)

    @cached_property
    def _extra_full(self) -> csr_array:
        return self._extra.word_rows(self.space)

    @cached_property
    def vectors(self) -> np.ndarray:
        space = self.space
        extra = self._imported() if space.imported else self._extra_full @ space.projection
        return np.vstack([space.vectors[self.rows], unit(extra)])

    def _imported(self) -> np.ndarray:
        """An imported file's vector under this part of speech, under none or under any other."""
        space = self.space
        vectors = np.zeros((len(self.extra_texts), space.vectors.shape[1]), np.float32)
        if not self.extra_texts:
            return vectors
        ends = (SUFFIXES[self.slot], "", "-n", "-j", "-v", "-r")
        keys = pa.array(
            [text + end for text in self.extra_texts for end in ends], pa.large_string()
        )
        found = pc.indices_nonzero(pc.is_in(space.other_words, keys))
        index = dict(zip(space.other_words.take(found).to_pylist(), found.to_pylist(), strict=True))
        other_slot = space.rows["noun" if self.slot == "adjective" else "adjective"]
        for number, text in enumerate(self.extra_texts):
            if key := next((text + end for end in ends if text + end in index), None):
                vectors[number] = space.other_vectors[index[key]]
            elif text in other_slot:
                vectors[number] = space.vectors[other_slot[text]]
        return vectors

    @cached_property
    def known(self) -> np.ndarray:
        return lengths(self.vectors) > 0

    @cached_property
    def full(self) -> csr_array:
        return vstack([self.space.full[self.rows], self._extra_full], format="csr")

    @cached_property
    def family(self) -> np.ndarray:
        return np.r_[self.space.family[self.rows], np.diff(self._extra.pairings.indptr)]

    @cached_property
    def clusters(self) -> np.ndarray:
        exemplars = self.space.vectors[self.space.exemplars[self.slot]]
        extra = assign(self.vectors[len(self.rows) :], exemplars)
        return np.r_[self.space.clusters[self.rows], extra]

    @cached_property
    def typical_partners(self) -> np.ndarray:
        """The sum of each word's commonest partners, which points the same way as their mean."""
        space = self.space
        row_of_lemma = ranks(space.lemma_ids, len(self.store.lemmas))
        extra = commonest_partners(self._extra.pairings, row_of_lemma, space.settings.partners)
        partners = np.vstack([space.partners[self.rows], extra])
        starts = np.r_[0, np.cumsum((partners >= 0).sum(axis=1))]
        chosen = (np.ones(starts[-1], np.float32), partners[partners >= 0], starts)
        return csr_array(chosen, (len(partners), len(space.vectors))) @ space.vectors

    @cached_property
    def _extra_examples(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, nouns, full = self._extra.phrase_rows(self.space)
        return words, nouns, unit(full @ self.space.projection)

    def examples(self, entry: int) -> tuple[np.ndarray, np.ndarray]:
        """An adjective's noun and phrase vectors, for its lexical function."""
        if entry < len(self.rows):
            return self.space.examples(self.rows[entry])
        if self.space.imported:
            return self.vectors[:0], self.vectors[:0]
        words, nouns, phrases = self._extra_examples
        own = words == entry - len(self.rows)
        return self.space.vectors[nouns[own]], phrases[own]

    def occurrences(self, entry: int) -> int:
        if entry < len(self.rows):
            return int(self.store.lemmas.counts[self.space.lemma_ids[self.rows[entry]]])
        return int(self._extra.counts[entry - len(self.rows)])

    def why_unknown(self, entry: int) -> str:
        text, count = self.texts[entry], self.occurrences(entry)
        needed = self.space.settings.word_threshold
        if self.space.imported:
            return f"'{text}' has no vector in the imported file."
        if count == 0:
            return f"'{text}' is not in the corpus."
        if count < needed:
            return f"'{text}' has {count} of the {needed} occurrences that a vector needs."
        return f"'{text}' shares no sentence with the space's context words."
