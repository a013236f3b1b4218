"""Predictors, mixed models and phrase scores for a forced-choice study."""

from typing import Any

import pandas as pd

from corpora.models import Corpus
from corpora.spaces.score_sets import save_scores
from corpora.spaces.work import ensure_space, score
from experiments.bulk import as_json
from experiments.models import Kind, Study
from jobs.run import Run
from modeling.answers import frame
from modeling.freshness import space_stamp
from modeling.models import PredictorSource
from modeling.stimuli import update_stimuli
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.progress import within
from phraselab.semantics.measures import BASELINE, MEASURES, PREDICTORS, letters
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.rows import TooSmall
from phraselab.stats.forced_choice import analyse as analyse_choices
from phraselab.stats.pooling.scores import pool_answers

Inputs = tuple[pd.DataFrame, ...]
SCORE_COLUMNS = ["shown", "chosen", "pooled", "low", "high"]


def prepare(run: Run, study: Study) -> list[str]:
    notes = []
    if study.corpus and study.corpus.ready and study.stimuli.exists():
        try:
            _score_phrases(run, study, study.corpus)
        except TooSmall as error:
            notes.append(f"The corpus gives no predictors. {error}")
    # Stored predictors outlive their corpus; other phrases get what needs none.
    unscored = study.stimuli.filter(predictors={}).exclude(noun="")
    lengths = [
        (as_json({"adjective_length": letters(adjective), "noun_length": letters(noun)}), pk)
        for adjective, noun, pk in unscored.values_list("adjective", "noun", "pk")
    ]
    update_stimuli(["predictors"], lengths)
    return notes


def _score_phrases(run: Run, study: Study, corpus: Corpus) -> None:
    """Give predictors to new phrases, and to all if the corpus has a new space."""
    ensure_space(run.within(0, 0.5), corpus)
    stimuli, stamp = study.stimuli.all(), space_stamp(study)
    if PredictorSource.objects.filter(study=study, stamp=stamp).exists():
        stimuli = stimuli.exclude(predictors__has_key="langmod")
    if phrases := dict(stimuli.values_list("text", "pk")):
        scored = score(run.within(0.5, 1), corpus, list(phrases))
        values = map(as_json, _records(scored[list(PREDICTORS)]))
        update_stimuli(["predictors"], list(zip(values, phrases.values(), strict=True)))
    PredictorSource.objects.update_or_create(study=study, defaults={"stamp": stamp})


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The judgments, and the phrases with their predictors."""
    columns = ["id", "text", "adjective", "noun", "struck", "predictors", "uploaded"]
    stimuli = frame(study.stimuli.values_list(*columns), columns)
    stimuli = stimuli.sort_values("text")  # in Python, since databases collate differently
    text = stimuli.set_index("id")["text"]
    pairs = study.items.filter(kind=Kind.REAL)
    sides = frame(pairs.values_list("id", "left_id", "right_id"), ["id", "left", "right"])
    sides = sides.set_index("id").reindex(answers["item"])
    judgments = pd.DataFrame(
        {
            "annotator": answers["annotator"],
            "left": text.reindex(sides["left"]).to_numpy(),
            "right": text.reindex(sides["right"]).to_numpy(),
            "chose_right": answers["choice"].map(lambda choice: choice[0] == 1).astype(bool),
        }
    )
    # A phrase withdrawn after it was shown keeps its answers, and so its row.
    shown = stimuli["id"].isin(sides["left"]) | stimuli["id"].isin(sides["right"])
    stimuli = stimuli[shown | ~stimuli["struck"].astype(bool)]
    stimuli = stimuli.set_index(pd.Index(stimuli["text"], name="phrase"))
    computed, uploaded = (
        pd.DataFrame(stimuli[name].tolist(), stimuli.index, dtype=float)
        for name in ("predictors", "uploaded")
    )
    # Isolation is exported but, as in the paper, not tested: it all but repeats density.
    tested = [name for name in (*BASELINE, *MEASURES) if name in computed and name not in uploaded]
    parts = [stimuli[["adjective", "noun"]], computed[tested], uploaded.sort_index(axis=1)]
    return judgments, pd.concat(parts, axis=1)


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    judgments, phrases = inputs
    return analyse_choices(judgments, phrases, previous and previous["warm"], run.progress)


def publish(run: Run, study: Study, inputs: Inputs) -> None:
    """Each phrase's raw counts, and its pooled score beside them."""
    judgments, phrases = inputs
    winners = judgments["right"].where(judgments["chose_right"], judgments["left"])
    counts = {
        "shown": pd.concat([judgments["left"], judgments["right"]]).value_counts(),
        "chosen": winners.value_counts(),
    }
    scores = pd.DataFrame(counts).reindex(phrases.index).fillna(0).astype(int)
    scores = scores.join(_pooled(run, study, inputs).round(4)).reindex(columns=SCORE_COLUMNS)
    fresh = {
        text: tuple(row.values()) for text, row in zip(scores.index, _records(scores), strict=True)
    }
    stored = study.stimuli.values_list("text", "pk", *SCORE_COLUMNS)
    changed = [
        (*fresh[text], pk)
        for text, pk, *old in stored
        if text in fresh and fresh[text] != tuple(old)
    ]
    update_stimuli(SCORE_COLUMNS, changed)
    if (
        study.corpus and study.corpus.ready
    ):  # raw shares, for the corpus's phrase page to learn from
        rows = [(text, won / shown, shown) for text, (shown, won, *_) in fresh.items() if shown]
        name = f"study-{study.slug}"
        save_scores(
            study.corpus,
            name,
            study.title,
            rows=rows,
            team_id=study.team_id,
            simulated=study.simulated,
        )


def _pooled(run: Run, study: Study, inputs: Inputs) -> pd.DataFrame:
    judgments, phrases = inputs
    try:
        vectors = None
        if study.corpus and study.corpus.ready and len(judgments):
            store = TokenStore.open(study.corpus.store_folder)
            vectors = WordProfiles.ensure(store, within(run.progress, 0, 0.3))
        pooled = pool_answers(judgments, phrases, vectors, within(run.progress, 0.3, 1))
    except InputError:  # too few answers to pool
        return pd.DataFrame()
    return pooled.rename(columns={"score": "pooled"})


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
