"""Predicted scores for phrases that nobody judged, with a space's predictors among the evidence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent, within
from phraselab.semantics.lexicon import split_phrase
from phraselab.semantics.measures import PREDICTORS
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.space import Space
from phraselab.stats.prediction import Predictor

_EVIDENCE = [name for name in PREDICTORS if not name.startswith(("density", "isolation"))]


def train_predictor(
    space: Space,
    store: TokenStore,
    judged: Sequence[tuple[str, float, float | None]],
    progress: Progress = silent,
) -> Predictor:
    """From (phrase, score, times shown or None)."""
    phrases, scores, shown = zip(*judged, strict=True) if judged else ((), (), ())
    profiles = WordProfiles.ensure(store, within(progress, 0, 0.3))
    table = score_phrases(space, store, phrases, within(progress, 0.3, 0.4), neighbourhoods=False)
    counts = None if None in shown else shown
    return Predictor.train(
        _evidence(space, table), scores, profiles, counts, within(progress, 0.4, 1)
    )


def predict(
    predictor: Predictor, space: Space, store: TokenStore, table: pd.DataFrame
) -> np.ndarray:
    """A score for each row that `score_phrases` gave; NaN if neither word is known."""
    return predictor.predict(_evidence(space, table), WordProfiles.ensure(store))


def _evidence(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    words = [split_phrase(space, text) or ("", "") for text in table["phrase"]]
    evidence = table.set_index("phrase")[_EVIDENCE].astype(float)
    return evidence.assign(adjective=[w[0] for w in words], noun=[w[1] for w in words])
