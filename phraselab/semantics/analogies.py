"""How well a corpus attests phrases like a given one, which need not occur itself."""

import numpy as np
from scipy.sparse import csr_array

from phraselab.semantics.neighbours import nearest
from phraselab.semantics.vectors import blocks

# So many neighbours of a word are sought among so many words with the most partners.
ADJECTIVES, NOUNS = (50, 5000), (100, 8000)
SHARPNESS = 8  # a neighbour weighs exp(SHARPNESS * cosine)
_BLOCK = 256


def analogies(
    pairs: csr_array, vectors: np.ndarray, adjectives: np.ndarray, nouns: np.ndarray
) -> dict[str, np.ndarray]:
    """The mean of `pairs[adjective, noun]` as neighbours replace either word, or both.

    Words are given as rows of `vectors`.
    """
    adjective_rows, adjective_of = np.unique(adjectives, return_inverse=True)
    noun_rows, noun_of = np.unique(nouns, return_inverse=True)
    like_adjectives = _neighbours(vectors, adjective_rows, np.diff(pairs.indptr), *ADJECTIVES)
    noun_partners = np.bincount(pairs.indices, minlength=len(vectors))
    like_nouns = _neighbours(vectors, noun_rows, noun_partners, *NOUNS)
    other_noun, other_adjective, both = np.zeros((3, len(nouns)))
    for block in blocks(len(adjective_rows), _BLOCK):
        at = np.flatnonzero((block.start <= adjective_of) & (adjective_of < block.stop))
        local, near = adjective_of[at] - block.start, like_nouns[noun_of[at]].tocoo()
        own = pairs[adjective_rows[block]].toarray()
        borrowed = (like_adjectives[block] @ pairs).toarray()
        other_adjective[at] = borrowed[local, nouns[at]]
        for means, table in ((other_noun, own), (both, borrowed)):
            means[at] = np.bincount(near.row, near.data * table[local[near.row], near.col])
    return {"like nouns": other_noun, "like adjectives": other_adjective, "like phrases": both}


def _neighbours(
    vectors: np.ndarray, rows: np.ndarray, partners: np.ndarray, count: int, among: int
) -> csr_array:
    """For each of `rows`, weights on its nearest words that sum to 1."""
    candidates = np.argsort(-partners, kind="stable")[:among]
    pool, count = vectors[candidates], min(count, len(candidates))
    found, weights = np.empty((len(rows), count), int), np.empty((len(rows), count), np.float32)
    for block in blocks(len(rows), _BLOCK):
        found[block], cosines = nearest(vectors[rows[block]], pool, count)
        weights[block] = np.exp(SHARPNESS * cosines)
    weights /= weights.sum(axis=1, keepdims=True)
    parts = weights.ravel(), candidates[found].ravel(), count * np.arange(len(rows) + 1)
    return csr_array(parts, (len(rows), len(vectors)))
