"""All that a corpus says about phrases, in the form that pooling and prediction take."""

from collections.abc import Sequence

import pandas as pd

from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress, silent, within
from phraselab.semantics.lexicon import split_phrase
from phraselab.semantics.measures import PREDICTORS
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.space import Space

# Searching for neighbours takes most of the time that scoring does.
_QUICK = [name for name in PREDICTORS if not name.startswith(("density", "isolation"))]


def gather_evidence(
    space: Space, store: TokenStore, phrases: Sequence[str], progress: Progress = silent
) -> tuple[pd.DataFrame, WordProfiles]:
    """What a corpus says about these phrases: their predictors and word profiles."""
    profiles = WordProfiles.ensure(store, within(progress, 0, 0.75))
    table = score_phrases(space, store, phrases, within(progress, 0.75, 1), neighbourhoods=False)
    return as_evidence(store, table), profiles


def as_evidence(store: TokenStore, table: pd.DataFrame) -> pd.DataFrame:
    """The table that `score_phrases` gave, indexed by phrase, with its words and predictors."""
    words = [split_phrase(store, text) or ("", "") for text in table["phrase"]]
    evidence = table.set_index("phrase")[_QUICK].astype(float)
    return evidence.assign(adjective=[w[0] for w in words], noun=[w[1] for w in words])
