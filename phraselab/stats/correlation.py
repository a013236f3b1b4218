"""A correlation that is defined for any two columns."""

import numpy as np
from numpy.typing import ArrayLike


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's, but 0 where either is constant: such scores tell nothing apart."""
    both = np.array([first, second], float)
    return float(np.corrcoef(both)[0, 1]) if np.ptp(both, axis=1).all() else 0.0


def fisher_interval(value: float, pairs: float) -> tuple[float, float]:
    """The 95% interval of Pearson's correlation over more than three `pairs`."""
    reach = np.tanh(1.96 / np.sqrt(pairs - 3))
    return float((value - reach) / (1 - value * reach)), float(
        (value + reach) / (1 + value * reach)
    )
