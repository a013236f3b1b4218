"""The four composition models of Vecchi et al., section 4.3. Inputs are rows of length 1."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from phraselab.semantics.vectors import dots

PENALTIES = np.logspace(-3, 3, 25)
_THREADS = ThreadpoolController()


def add(adjectives: np.ndarray, nouns: np.ndarray, adjective_weight: float) -> np.ndarray:
    """Compose phrases as a weighted sum of their words' vectors."""
    return adjective_weight * adjectives + (1 - adjective_weight) * nouns


def mult(adjectives: np.ndarray, nouns: np.ndarray) -> np.ndarray:
    """Compose phrases by multiplying their words' vectors, component by component."""
    return adjectives * nouns


def dil(adjectives: np.ndarray, nouns: np.ndarray, stretch: float, towards: str) -> np.ndarray:
    """Compose phrases by dilation: (u·u)v + (λ−1)(u·v)u, where u is the word named by `towards`."""
    u, v = (nouns, adjectives) if towards == "noun" else (adjectives, nouns)
    return dots(u, u)[:, None] * v + (stretch - 1) * dots(u, v)[:, None] * u


def _eigh(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On one thread: on a busy machine several wait for each other, for seconds."""
    with _THREADS.limit(limits=1, user_api="blas"):
        return np.linalg.eigh(matrix)


@dataclass(frozen=True)
class LexicalFunction:
    """An adjective's matrix, as two thin factors: it has no higher rank than it has examples."""

    reading: np.ndarray
    writing: np.ndarray
    penalty: float

    @classmethod
    def fit(cls, nouns: np.ndarray, phrases: np.ndarray) -> "LexicalFunction":
        """Ridge regression of phrases P on nouns N, with λ by generalised cross-validation.

        With N·N' = U·E·U', the matrix is N'U·(E + λ)⁻¹·U'P (Golub, Heath and Wahba 1979).
        """
        nouns, phrases = nouns.astype(np.float64), phrases.astype(np.float64)
        if len(nouns) <= nouns.shape[1]:
            spectrum, basis = _eigh(nouns @ nouns.T)
        else:
            spectrum, directions = _eigh(nouns.T @ nouns)
            real = spectrum > 1e-10
            spectrum = spectrum[real]
            basis = nouns @ directions[:, real] / np.sqrt(spectrum)
        targets = basis.T @ phrases
        energy = dots(targets, targets)
        missed = PENALTIES[:, None] / (spectrum + PENALTIES[:, None])
        error = missed**2 @ energy + max(0, np.square(phrases).sum() - energy.sum())
        freedom = len(nouns) - len(spectrum) + missed.sum(axis=1)
        penalty = float(PENALTIES[np.argmin(error / freedom**2)])
        return cls(nouns.T @ basis / (spectrum + penalty), targets, penalty)

    def __call__(self, nouns: np.ndarray) -> np.ndarray:
        return (nouns @ self.reading @ self.writing).astype(np.float32)
