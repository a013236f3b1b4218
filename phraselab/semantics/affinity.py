"""Which kinds of adjective go with which kinds of noun, learnt from the phrases of a corpus.

Two small networks turn a word's profile into a vector for each role. They are trained so that the
dot product of the two is the log-odds that the corpus has the phrase, beyond what each word's
number of partners explains. They see only profiles, so they generalise to phrases that it lacks.
"""

import numpy as np
from scipy.sparse import csr_array

from phraselab.progress import Progress

WORDS = (3000, 6000)  # the modifiers and the nouns with the most partners, which are trained on
BATCH = (256, 1024)  # of each; a step learns from every pair among them
HIDDEN, DIMENSIONS = 128, 32
FEWEST_STEPS, MOST_STEPS, PHRASES_PER_STEP = 100, 1000, 600
RATE, WARM_UP, DECAY = 0.01, 20, 0.5
MEMORY = (0.9, 0.99)  # of Adam's mean gradient and mean square


class _Network:
    """A linear map plus one hidden layer, on the profiles of one role's words."""

    def __init__(
        self, vectors: np.ndarray, partners: np.ndarray, most: int, random: np.random.Generator
    ) -> None:
        self.words = np.argsort(-partners, kind="stable")[: min(most, np.count_nonzero(partners))]
        profiles, variety = vectors - vectors[self.words].mean(axis=0), np.log1p(partners)
        profiles *= 3 / np.sqrt(np.sum(profiles[self.words] ** 2) / len(self.words) + 1e-6)
        variety = (variety - variety[self.words].mean()) / 4
        self.inputs = np.column_stack([profiles, variety, np.ones(len(vectors))]).astype("f4")
        size = self.inputs.shape[1]
        self.weights = [
            random.normal(0, scale / np.sqrt(rows), (rows, columns)).astype("f4")
            for rows, columns, scale in (
                (size, DIMENSIONS, 0.3),
                (size, HIDDEN, 2),
                (HIDDEN, DIMENSIONS, 0.1),
            )
        ]
        self.moments = [np.zeros((2, *weights.shape), "f4") for weights in self.weights]

    def __call__(self, rows: np.ndarray | slice) -> np.ndarray:
        direct, inner, outer = self.weights
        self.seen = self.inputs[rows]
        self.hidden = np.maximum(self.seen @ inner, 0)
        return self.seen @ direct + self.hidden @ outer

    def learn(self, slope: np.ndarray, step: int, rate: float) -> None:
        """One step of AdamW, given the loss's slope at the last call's output."""
        at_hidden = slope @ self.weights[2].T * (self.hidden > 0)
        gradients = self.seen.T @ slope, self.seen.T @ at_hidden, self.hidden.T @ slope
        unbiased = (1 - MEMORY[1] ** step) ** 0.5 / (1 - MEMORY[0] ** step)
        for weights, gradient, (mean, square) in zip(
            self.weights, gradients, self.moments, strict=True
        ):
            mean += (1 - MEMORY[0]) * (gradient - mean)
            square += (1 - MEMORY[1]) * (gradient**2 - square)
            weights -= rate * (DECAY * weights + unbiased * mean / (np.sqrt(square) + 1e-8))


def affinity_vectors(
    phrases: csr_array, vectors: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """For every word, its vector as a modifier and as a noun. `phrases` counts each pair."""
    if not phrases.nnz:
        return np.zeros((len(vectors), DIMENSIONS)), np.zeros((len(vectors), DIMENSIONS))
    random = np.random.default_rng(0)
    modifiers = _Network(vectors, phrases.count_nonzero(axis=1), WORDS[0], random)
    nouns = _Network(vectors, phrases.count_nonzero(axis=0), WORDS[1], random)
    attested = (phrases[modifiers.words][:, nouns.words] > 0).toarray()
    by_row, by_column = (np.log(attested.mean(axis, "f4") + 1e-4) for axis in (1, 0))
    by_column -= np.log(attested.mean() + 1e-4)
    steps = int(np.clip(attested.sum() // PHRASES_PER_STEP, FEWEST_STEPS, MOST_STEPS))
    for step in range(1, steps + 1):
        progress(step / steps, "Learning which words go together")
        rows, columns = (
            random.integers(0, words, min(words, most))
            for words, most in zip(attested.shape, BATCH, strict=True)
        )
        first, second = modifiers(modifiers.words[rows]), nouns(nouns.words[columns])
        log_odds = first @ second.T + by_row[rows, None] + by_column[columns]
        errors = np.tanh(log_odds / 2) / 2 + 0.5 - attested[rows].take(columns, axis=1)
        rate = RATE * min(step / WARM_UP, 1, 2 - 2 * step / steps)
        modifiers.learn(errors @ second, step, rate)
        nouns.learn(errors.T @ first, step, rate)
    return modifiers(slice(None)), nouns(slice(None))
