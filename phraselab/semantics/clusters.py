"""Affinity propagation (Frey and Dueck 2007) over cosines, for LANGMOD's word classes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from phraselab.parallel import in_threads
from phraselab.semantics.neighbours import nearest
from phraselab.semantics.vectors import blocks

CANDIDATES = 100  # a word's exemplar is sought among this many of its nearest words
_DAMPING = 0.7
_STEADY_ROUNDS = 15
_MAX_ROUNDS = 300
_MEDIAN_SAMPLE = 1000


def find_exemplars(*groups: np.ndarray) -> list[np.ndarray]:
    """Each group's rows that stand for its clusters. It is quickest with the largest first."""
    with ThreadPoolExecutor() as pool:  # propagating uses one core, so the next group starts
        found = [pool.submit(_propagate, *_candidates(vectors)) for vectors in groups]
    return [each.result() for each in found]


def _candidates(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cosines and rows of each word's possible exemplars. Its preference is the median."""
    count = len(vectors)
    sample = vectors[:: -(-count // _MEDIAN_SAMPLE)]
    found = in_threads(lambda rows: nearest(vectors[rows], vectors, CANDIDATES), blocks(count, 512))
    others, similarity = (np.vstack(part) for part in zip(*found, strict=True))
    # Column 0 is each word itself.
    own = np.arange(count)[:, None]
    similarity[others == own] = -1e6
    others = np.hstack([own, others])
    similarity = np.hstack(
        [np.full_like(own, np.median(sample @ sample.T), np.float32), similarity]
    )
    # Without a little noise two words that suit each other would swap roles for ever.
    similarity += 1e-6 * np.random.default_rng(0).random(similarity.shape, np.float32)
    return similarity, others


def _propagate(similarity: np.ndarray, others: np.ndarray) -> np.ndarray:
    words = np.arange(len(similarity))
    responsibility, availability = np.zeros_like(similarity), np.zeros_like(similarity)
    chosen, steady = np.zeros(len(words), bool), 0
    for _ in range(_MAX_ROUNDS):
        offers = availability + similarity
        best = offers.argmax(axis=1)
        highest = offers[words, best]
        offers[words, best] = -np.inf
        second = offers.max(axis=1)
        update = np.subtract(similarity, highest[:, None], out=offers)
        update[words, best] = similarity[words, best] - second
        _damp(responsibility, update)

        support = np.maximum(responsibility, 0, out=update)
        support[:, 0] = responsibility[:, 0]
        given = np.flatnonzero(support != 0)
        totals = np.bincount(others.take(given), support.take(given), len(words)).astype(np.float32)
        update = np.subtract(totals.take(others), support, out=support)
        np.minimum(update[:, 1:], 0, out=update[:, 1:])
        _damp(availability, update)

        evidence = availability[:, 0] + responsibility[:, 0]
        steady = steady + 1 if np.array_equal(evidence > 0, chosen) and chosen.any() else 0
        chosen = evidence > 0
        if steady == _STEADY_ROUNDS:
            break
    return np.flatnonzero(chosen) if chosen.any() else evidence.argmax(keepdims=True)


def _damp(messages: np.ndarray, update: np.ndarray) -> None:
    messages *= _DAMPING
    update *= 1 - _DAMPING
    messages += update


def assign(vectors: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
    """The cluster of each vector: that of its nearest exemplar."""
    return (vectors @ exemplars.T).argmax(axis=1)
