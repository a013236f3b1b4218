"""Correction for multiple comparisons."""

import gc

from statsmodels.stats.multitest import multipletests


def holm(p_values: list[float]) -> list[float]:
    """Holm's corrected p-values, in the same order."""
    if not p_values:
        return []
    # statsmodels collects garbage at every call, which would take longer than fitting a model.
    gc.freeze()
    try:
        return multipletests(p_values, method="holm")[1].tolist()
    finally:
        gc.unfreeze()
