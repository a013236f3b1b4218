"""Corpus lines that hold a word or a phrase."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from phraselab.corpus.adjacency import spellings
from phraselab.corpus.spelling import Spelling, as_written
from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tokenizer import tokenize

CONTEXT_TOKENS = 12
BLOCK = 1 << 16  # tokens; small enough to stay in cache over several comparisons


def concordance(store: TokenStore, text: str, limit: int = 20) -> list[dict[str, str]]:
    """The first lines with `text`'s words in a row, in any inflection or case, whatever their tags.

    A line's `before`, `match` and `after` join into running text.
    """
    words = [token.lower() for token in tokenize(text)]
    distinct = list(dict.fromkeys(words))
    matrix = spellings(store, distinct)
    forms = [
        np.flatnonzero(np.isin(store.word_of_form, matrix[[distinct.index(word)]].indices))
        for word in words
    ]
    if not forms or not all(len(ids) for ids in forms):
        return []
    lines = (
        _line(store, shard, store.spelling(index), at, len(words))
        for index, shard in enumerate(store.shards())
        for at in _occurrences(shard, forms)
    )
    return list(islice(lines, limit))


def _occurrences(shard: Shard, forms: list[np.ndarray]) -> Iterator[int]:
    anchor = int(np.argmin([len(ids) for ids in forms]))
    wanted, found = forms[anchor].tolist(), []
    for start in range(0, len(shard.forms), BLOCK):
        block = shard.forms[start : start + BLOCK]
        hits = block == wanted[0]
        for form in wanted[1:]:
            hits |= block == form
        found.append(np.flatnonzero(hits) + start - anchor)
    at = np.concatenate(found)
    at = at[(at >= 0) & (at + len(forms) <= len(shard.forms))]
    for offset, ids in enumerate(forms):
        at = at[np.isin(shard.forms[at + offset], ids)]
    sentence_ends = shard.starts[np.searchsorted(shard.starts, at.astype(np.int32), "right")]
    return iter(at[at + len(forms) <= sentence_ends].tolist())


def _line(
    store: TokenStore, shard: Shard, spelling: Spelling | None, at: int, length: int
) -> dict[str, str]:
    sentence = np.searchsorted(shard.starts, np.int32(at), "right") - 1
    start, end = shard.starts[sentence : sentence + 2]
    tokens = as_written(store.forms.texts(shard.forms[start:end]), start, spelling)
    at -= start
    before = "".join(tokens[max(at - CONTEXT_TOKENS, 0) : at]).lstrip()
    match = "".join(tokens[at : at + length])
    return {
        "before": before + " " * match.startswith(" "),
        "match": match.lstrip(),
        "after": "".join(tokens[at + length : at + length + CONTEXT_TOKENS]),
    }
