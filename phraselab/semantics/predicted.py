"""Predicted scores for phrases that nobody judged, with a space's predictors among the evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent, within
from phraselab.semantics.evidence import as_evidence, gather_evidence
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.space import Space
from phraselab.stats.prediction import Predictor


def train_predictor(
    space: Space,
    store: TokenStore,
    judged: Sequence[tuple[str, float, float | None]],
    progress: Progress = silent,
) -> Predictor:
    """Learn to predict scores from (phrase, score, times shown).

    The counts are used only if every phrase has one.
    """
    phrases, scores, shown = zip(*judged, strict=True) if judged else ((), (), ())
    evidence, profiles = gather_evidence(space, store, phrases, within(progress, 0, 0.4))
    counts = None if None in shown else shown
    return Predictor.train(evidence, scores, profiles, counts, within(progress, 0.4, 1))


def predict(predictor: Predictor, store: TokenStore, table: pd.DataFrame) -> np.ndarray:
    """A score for each row that `score_phrases` gave; NaN if neither word is known."""
    return predictor.predict(as_evidence(store, table), WordProfiles.ensure(store))
