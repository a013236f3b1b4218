"""A register: nouns, verbs and adjectives that are both ambiguous and interchangeable.

Washtell chose his with WordNet and much judgement. This one is proposed from the corpus alone,
for the researcher to edit. A lemma is *interchangeable* if others of its part of speech keep much
the same company. It counts as *ambiguous* if it is frequent (frequent words have more senses) and
if the lemmas most like it are unlike each other.
"""

import numpy as np
import pandas as pd

from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.design.candidate_sets import LARGEST_REGISTER
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError
from phraselab.progress import Progress, silent

QUOTAS = {Tag.NOUN: 0.42, Tag.VERB: 0.35, Tag.ADJ: 0.23}
AUXILIARIES = frozenset({"be", "have", "do"})
_CONSIDERED = 3  # times as many lemmas as are wanted, by frequency
_CONTEXTS = 1000
_OFFSETS = (-2, -1, 1, 2)
_SAMPLE_TOKENS = 6_000_000
_CLOSEST, _NEIGHBOURHOOD = 3, 12


def propose_register(store: TokenStore, size: int = 300, progress: Progress = silent) -> list[str]:
    """Up to `size` lemmas in alphabetical order; fewer if the corpus has too few."""
    if not 1 <= size <= LARGEST_REGISTER:
        raise InputError(f"A register holds from 1 to {LARGEST_REGISTER:,} lemmas.")
    groups = [_frequent(store, tag, round(_CONSIDERED * size * q) + 1) for tag, q in QUOTAS.items()]
    lemmas = np.concatenate(groups)
    if not len(lemmas):
        raise InputError("This corpus has no nouns, verbs or adjectives to make a register of.")
    profiles = np.split(_profiles(store, lemmas, progress), np.cumsum(list(map(len, groups)))[:-1])
    merit = pd.concat([_merit(group) for group in profiles if len(group)]).to_numpy()
    best_first = store.lemmas.texts(lemmas[np.argsort(-merit, kind="stable")])
    return sorted(list(dict.fromkeys(best_first))[:size])


def _frequent(store: TokenStore, tag: Tag, count: int) -> np.ndarray:
    ids = store.lemmas.with_tag(tag)[: 2 * count + 100]
    unwanted = AUXILIARIES | set(SENSITIVE_WORDS)
    usable = [len(t) > 1 and t.isalpha() and t not in unwanted for t in store.lemmas.texts(ids)]
    return ids[np.array(usable, bool)][:count]


def _profiles(store: TokenStore, lemmas: np.ndarray, progress: Progress) -> np.ndarray:
    """Unit rows of positive PMI with the commonest lemmas, at each of four nearby positions."""
    row_of = np.full(len(store.lemmas), -1, np.int32)
    row_of[lemmas] = np.arange(len(lemmas))
    width = _CONTEXTS + 1
    counts = np.zeros((len(_OFFSETS), len(lemmas) * width))
    sampled = min(_SAMPLE_TOKENS / store.tokens, 1)
    for done, shard in enumerate(store.shards()):
        progress(done / store.shard_count, "Proposing a register")
        tokens = shard.lemmas[: round(sampled * len(shard.lemmas))]
        places = np.flatnonzero(row_of[tokens[2:-2]] >= 0) + 2
        rows = row_of[tokens[places]] * width
        for cells, offset in zip(counts, _OFFSETS, strict=True):
            context = np.minimum(tokens[places + offset], _CONTEXTS)
            cells += np.bincount(rows + context, minlength=len(cells))
    seen = np.hstack(list(counts.reshape(len(_OFFSETS), len(lemmas), width)))
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1)
    association = np.maximum(np.log((seen + 1) / (expected + 1)), 0).astype(np.float32)
    return association / np.maximum(np.linalg.norm(association, axis=1, keepdims=True), 1e-9)


def _merit(profiles: np.ndarray) -> pd.Series:
    """From 0 to 1 within one part of speech, whose lemmas come in order of frequency."""
    cosines = profiles @ profiles.T
    np.fill_diagonal(cosines, 0)
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOURHOOD]
    to_nearest = np.take_along_axis(cosines, nearest, axis=1)
    among_nearest = cosines[nearest[:, :, None], nearest[:, None, :]].mean(axis=(1, 2))
    ranks = pd.DataFrame(
        {
            "interchangeable": to_nearest[:, :_CLOSEST].mean(axis=1),
            "frequent": -np.arange(len(profiles)),
            "scattered": to_nearest.mean(axis=1) - among_nearest,
        }
    ).rank(pct=True)
    return ranks.mean(axis=1).rank(pct=True)
