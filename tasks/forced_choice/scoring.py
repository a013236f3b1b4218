"""Each phrase's raw counts, and its pooled score beside them."""

import warnings
from contextlib import suppress
from typing import Any

import pandas as pd

from corpora.spaces.score_sets import save_scores
from experiments.models import Kind, Study
from jobs.run import Run
from modeling.answers import frame
from modeling.stimuli import store_scores
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.progress import within
from phraselab.semantics.profiles import WordProfiles
from phraselab.stats.pooling.posterior import UNSETTLED, UnsettledWarning
from phraselab.stats.pooling.scores import pool_answers
from tasks.forced_choice.analysis import Inputs, are_in

UNSCORED = {"shown": 0, "chosen": 0, "pooled": None, "low": None, "high": None, "converged": True}


def store(run: Run, study: Study, inputs: Inputs) -> dict[str, Any]:
    """Store the scores, and say whether pooling converged."""
    judgments, phrases = inputs
    winners = judgments["right"].where(judgments["chose_right"], judgments["left"])
    counts = {
        "shown": pd.concat([judgments["left"], judgments["right"]]).value_counts(),
        "chosen": winners.value_counts(),
    }
    scores = pd.DataFrame(counts).reindex(phrases.index).fillna(0).astype(int)
    pooled = _pooled(run, study, inputs)
    converged = pooled.attrs.get("converged", True)
    store_scores(study, scores.join(pooled.round(4)).assign(converged=converged), UNSCORED)
    if study.corpus and study.corpus.ready:
        # Raw shares, for the corpus's phrase page to learn from.
        rows = [(text, won / shown, shown) for text, shown, won in scores.itertuples() if shown]
        name = f"study-{study.slug}"
        save_scores(
            study.corpus,
            name,
            study.title,
            rows=rows,
            team_id=study.team_id,
            simulated=study.simulated,
        )
    return {"pooling": {"converged": converged}, "messages": [] if converged else [UNSETTLED]}


def _pooled(run: Run, study: Study, inputs: Inputs) -> pd.DataFrame:
    judgments, phrases = inputs
    if judgments.empty:
        return pd.DataFrame()
    vectors = None
    if study.corpus and study.corpus.ready:
        with suppress(InputError):  # a corpus too small for profiles costs only those
            store = TokenStore.open(study.corpus.store_folder)
            vectors = WordProfiles.ensure(store, within(run.progress, 0, 0.3))
    live = study.items.filter(kind=Kind.REAL, retired=False, answered=0)
    pairs = frame(live.values_list("left__text", "right__text"), ["left", "right"])
    pairs = pairs[are_in(pairs["left"], phrases.index) & are_in(pairs["right"], phrases.index)]
    with warnings.catch_warnings(action="ignore", category=UnsettledWarning):
        pooled = pool_answers(
            judgments, phrases, vectors, within(run.progress, 0.3, 1), pairs=pairs
        )
    return pooled.rename(columns={"score": "pooled"})
