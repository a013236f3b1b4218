"""Simulated ratings, from the cumulative logit model that the analysis assumes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phraselab.design.rating.sets import (
    ALL_TO_ALL,
    BETWEEN_ITEMS,
    BETWEEN_PARTICIPANTS,
    LATIN_SQUARE,
)

WIDTH = 7.0  # of the whole scale, in log-odds


@dataclass(frozen=True)
class Crowd:
    """Standard deviations in log-odds. Slopes are those of a difference between two conditions."""

    participant_sd: float = 1.0
    item_sd: float = 0.7
    participant_slope_sd: float = 0.6
    item_slope_sd: float = 0.5


def as_points(latent: np.ndarray, points: int) -> np.ndarray:
    """The index of the point in which each latent value falls; the points are equally wide."""
    return np.clip(np.floor(latent * points / WIDTH + points / 2), 0, points - 1)


def layout(design: str, participants: int, items: int, conditions: int) -> pd.DataFrame:
    """Who rates what: the numbers of each trial's `participant`, `item` and `condition`."""
    shape = (participants, items, conditions if design == ALL_TO_ALL else 1)
    participant, item, version = (index.ravel() for index in np.indices(shape))
    turn = {
        LATIN_SQUARE: participant + item,
        ALL_TO_ALL: version,
        BETWEEN_PARTICIPANTS: participant,
        BETWEEN_ITEMS: item,
    }[design]
    return pd.DataFrame({"participant": participant, "item": item, "condition": turn % conditions})


def simulate_points(
    trials: pd.DataFrame,
    means: Sequence[float] | np.ndarray,
    points: int,
    crowd: Crowd,
    seed: int,
    studies: int = 1,
) -> np.ndarray:
    """The index of a point for each study and each of `layout`'s trials.

    `means` has each condition's place in log-odds from the middle of the scale.
    """
    draw, means = np.random.default_rng(seed), np.asarray(means, dtype=float)
    condition = trials["condition"].to_numpy()
    latent = means[condition] + draw.logistic(size=(studies, len(trials)))
    for name, sd, slope_sd in [
        ("participant", crowd.participant_sd, crowd.participant_slope_sd),
        ("item", crowd.item_sd, crowd.item_slope_sd),
    ]:
        unit = trials[name].to_numpy()
        own = draw.normal(0, slope_sd / np.sqrt(2), (studies, unit.max() + 1, len(means)))
        own += draw.normal(0, sd, (*own.shape[:2], 1)) - own.mean(axis=2, keepdims=True)
        latent += own[:, unit, condition]
    return as_points(latent, points).astype(int)
