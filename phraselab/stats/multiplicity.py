"""Correction for multiple comparisons."""

import numpy as np


def holm(p_values: list[float]) -> list[float]:
    # statsmodels has this too, but runs the garbage collector at every call.
    if not p_values:
        return []
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
