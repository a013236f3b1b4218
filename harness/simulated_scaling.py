"""The true scores behind simulated best-worst answers, to check estimates against."""

import numpy as np
from scipy.special import ndtr

from phraselab.stats.best_worst.simulation import Judges


def long_run_scores(judges: Judges, values: np.ndarray, size: int) -> np.ndarray:
    """The counted score that endless people and tuples would give each text."""
    spread = np.sqrt(judges.noise**2 + judges.taste**2 + judges.context**2)
    nodes, weights = np.polynomial.hermite_e.hermegauss(31)
    seen = values[:, None] + spread * nodes
    grid = np.linspace(seen.min(), seen.max(), 400)
    beaten = np.interp(seen, grid, ndtr((grid[:, None] - values) / spread).sum(axis=1))
    below = (beaten - ndtr(nodes)) / (len(values) - 1)
    marks = below ** (size - 1) - (1 - below) ** (size - 1)
    return (1 - judges.careless) * marks @ weights / weights.sum()
