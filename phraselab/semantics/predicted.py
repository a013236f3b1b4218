"""Predicted scores for phrases that nobody judged, with a space's predictors among the evidence."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent, within
from phraselab.semantics.evidence import as_evidence, gather_evidence
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.space import Space
from phraselab.stats.pooling.features import EMBEDDING
from phraselab.stats.prediction import Predictor

Embedded = Mapping[str, np.ndarray]  # a pretrained model's vector for each phrase


def train_predictor(
    space: Space,
    store: TokenStore,
    judged: Sequence[tuple[str, float, float | None]],
    progress: Progress = silent,
    embedded: Embedded | None = None,
) -> Predictor:
    """Learn to predict scores from (phrase, score, times shown).

    The counts are used only if every phrase has one.
    """
    phrases, scores, shown = zip(*judged, strict=True) if judged else ((), (), ())
    evidence, profiles = gather_evidence(space, store, phrases, within(progress, 0, 0.4))
    evidence = _with_vectors(evidence, phrases, embedded)
    counts = None if None in shown else shown
    return Predictor.train(evidence, scores, profiles, counts, within(progress, 0.4, 1))


def predict(
    predictor: Predictor, store: TokenStore, table: pd.DataFrame, embedded: Embedded | None = None
) -> np.ndarray:
    """A score for each row that `score_phrases` gave; NaN if nothing is known of it."""
    evidence = _with_vectors(as_evidence(store, table), table["phrase"].tolist(), embedded)
    return predictor.predict(evidence, WordProfiles.ensure(store))


def _with_vectors(
    evidence: pd.DataFrame, phrases: Sequence[str], embedded: Embedded | None
) -> pd.DataFrame:
    if embedded:
        evidence[EMBEDDING] = [embedded[phrase] for phrase in phrases]
    return evidence
