"""Pooled scores of items that different people rated."""

import numpy as np
import pandas as pd

from phraselab.design.rating.scale import Scale
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.mixed import fit

REACH = 1.959964  # of a 95% interval, in standard errors


def pooled_scores(ratings: pd.DataFrame, scale: Scale, progress: Progress = silent) -> pd.DataFrame:
    """`pooled`, `low` and `high` by `stimulus`, on the scale itself.

    They are the items' conditional means in a Gaussian model with crossed intercepts, which takes
    out each rater's leniency and draws thinly rated items to the mean. Raises InputError if the
    ratings allow no such model.
    """
    table = pd.DataFrame({"rating": ratings["rating"].to_numpy(float)})
    stimulus, stimuli = pd.factorize(ratings["stimulus"])
    rater = pd.factorize(ratings["participant"])[0]
    table["stimulus"], table["rater"] = stimulus, rater
    rated, given = np.bincount(stimulus), np.bincount(rater)
    if len(rated) < 3 or rated.max() < 2:
        raise InputError("Pooling needs three items, and an item with two ratings.")
    by_rater = len(given) > 1 and given.max() > 1
    formula = "rating ~ 1 + (1 | stimulus)" + " + (1 | rater)" * bool(by_rater)
    model = fit(formula, table, "gaussian", progress=progress)
    model.require_estimates()
    (mean,) = model.fixed.values()
    noise, among_items = model.sd["residual"] ** 2, model.sd["stimulus"] ** 2
    among_raters = model.sd.get("rater", 0.0) ** 2
    # What is still unknown of a rater's leniency is further noise in each of their ratings.
    unknown = among_raters * noise / (noise + given * among_raters)
    precision = np.bincount(stimulus, 1 / (noise + unknown[rater]))
    weight = among_items * precision / (1 + among_items * precision)
    # The weight is itself estimated, which matters with few items (Morris 1983).
    spare = max(len(rated) - 3, 1)
    shrinkage = (1 - weight) * spare / (spare + 2)
    away = np.bincount(stimulus, table["rating"]) / rated - mean.estimate
    variance = (1 - shrinkage) / precision + 2 * (shrinkage * away) ** 2 / spare + mean.se**2
    modes = model.random["stimulus"]
    pooled = mean.estimate + modes.set_axis(modes.index.astype(int)).sort_index().to_numpy()
    reach = REACH * np.sqrt(variance)
    scores = pd.DataFrame({"pooled": pooled, "low": pooled - reach, "high": pooled + reach})
    return scores.set_axis(stimuli).clip(scale.low, scale.high)
