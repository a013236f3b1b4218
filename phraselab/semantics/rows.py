"""Which words and phrases are a space's rows, and what their pairings in the corpus say."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import CONTENT_TAGS, Tag
from phraselab.errors import InputError
from phraselab.semantics.settings import SpaceSettings


class TooSmall(InputError):
    """The corpus cannot fill a space with these settings."""


@dataclass(frozen=True)
class SpaceRows:
    """Adjectives, then nouns, each by falling frequency; then phrases, sorted by their words."""

    adjectives: np.ndarray  # lemma ids
    nouns: np.ndarray
    phrases: np.ndarray  # the row of the adjective and the row of the noun

    @property
    def words(self) -> np.ndarray:
        return np.r_[self.adjectives, self.nouns]


def choose_rows(store: TokenStore, pairs: csr_array, settings: SpaceSettings) -> SpaceRows:
    """The adjectives, nouns and phrases that are frequent enough to get a vector."""
    adjectives = _frequent(store, settings, Tag.ADJ)[: settings.adjectives]
    nouns = _frequent(store, settings, Tag.NOUN)[: settings.nouns]
    if min(len(adjectives), len(nouns)) == 0:
        raise TooSmall(
            f"The corpus is too small for a space: {len(adjectives):,} adjectives and "
            f"{len(nouns):,} nouns occur {settings.word_threshold} times or more. "
            "Add more text, or check that its tags were read."
        )
    seen = pairs[adjectives][:, nouns].sorted_indices().tocoo()
    often = np.flatnonzero(seen.data >= settings.phrase_threshold)
    kept = np.sort(often[np.argsort(-seen.data[often], kind="stable")[: settings.phrases]])
    return SpaceRows(adjectives, nouns, np.c_[seen.row[kept], len(adjectives) + seen.col[kept]])


def choose_columns(store: TokenStore, settings: SpaceSettings) -> np.ndarray:
    """The frequent content words that serve as contexts, after skipping the commonest."""
    content = _frequent(store, settings, *CONTENT_TAGS)
    columns = content[settings.skipped :][: settings.columns]
    if len(columns) < 2:
        raise TooSmall(
            f"The corpus is too small for a space: {len(content):,} content words occur "
            f"{settings.word_threshold} times or more, and the top {settings.skipped} are skipped."
        )
    return columns


def _frequent(store: TokenStore, settings: SpaceSettings, *tags: Tag) -> np.ndarray:
    ids = store.lemmas.with_tag(*tags)
    return ids[store.lemmas.counts[ids] >= settings.word_threshold]


def commonest_partners(pairings: csr_array, row_of_lemma: np.ndarray, count: int) -> np.ndarray:
    """For each word of `pairings` (words by lemma ids), the rows it pairs with most; -1 pads.

    Among equally common partners the more frequent word comes first.
    """
    listed = pairings.sorted_indices().tocoo()
    known = row_of_lemma[listed.col] >= 0
    words, rows, times = listed.row[known], row_of_lemma[listed.col[known]], listed.data[known]
    order = np.argsort((words.astype(np.int64) << 32) - times, kind="stable")
    place = np.arange(len(words)) - np.searchsorted(words, words)
    partners = np.full((pairings.shape[0], count), -1, np.int32)
    partners[words[place < count], place[place < count]] = rows[order][place < count]
    return partners
