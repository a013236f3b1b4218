"""The answers and texts of a best-worst study, handed to the analysis."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from experiments.design.own_columns import free_names
from experiments.models import Study
from jobs.run import Run
from judgments.imported import Import
from modeling.analysis_table import typed_columns
from modeling.answers import items_of
from modeling.stimuli import store_scores
from modeling.task_interface import Tabulator, TaskTable
from phraselab.stats.best_worst.picks import Picks
from phraselab.stats.best_worst.study import analyse as analyse_picks
from phraselab.stats.pooling.posterior import UnsettledWarning
from tasks.best_worst.tuples import read_tuples

UNSCORED = {"shown": 0, "chosen": 0, "rejected": 0, "pooled": None, "low": None, "high": None}


class ScalingInputs(tuple[pd.DataFrame, ...]):
    """The answers, the tuples and the texts' own columns. Every text's scores are too many to
    keep in each result, so they ride here from `analyse` to `publish`."""

    scores: pd.DataFrame


def inputs(study: Study, answers: pd.DataFrame) -> ScalingInputs:
    """The answers with the positions of their picks, and the tuples as they were shown."""
    judgments, tuples = _as_shown(answers)
    nameless = study.imports.filter(state=Import.State.IMPORTED)
    nameless = nameless.exclude(columns__has_key="annotator")
    stand_ins = study.annotators.filter(imported__in=nameless).values_list("pseudonym", flat=True)
    judgments.insert(1, "named", ~answers["annotator"].isin(list(stand_ins)))
    judged = {text for row in tuples["texts"] for text in row}
    columns = typed_columns({text: own for text, own in _described(study) if text in judged})
    return ScalingInputs((judgments, tuples, columns))


def _as_shown(answers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    # Numbered by their first answer, since ids differ from one installation to the next.
    numbers, seen = pd.factorize(pd.Series(zip(answers["item"], answers["order"], strict=True)))
    stored = dict(read_tuples(items_of(answers)))
    tuples = [tuple(stored[item][place] for place in order) for item, order in seen]
    picks = list(zip(answers["order"], answers["choice"], strict=True))
    judgments = answers[["annotator"]].assign(
        shown=numbers,
        best=[order.index(choice[0]) for order, choice in picks],
        worst=[order.index(choice[1]) for order, choice in picks],
    )
    return judgments, pd.DataFrame({"texts": tuples})


def _described(study: Study) -> list[tuple[str, Any]]:
    return list(study.stimuli.exclude(columns=None).order_by("pk").values_list("text", "columns"))


def analyse(run: Run, inputs: ScalingInputs, previous: Any) -> Any:
    """The scores and their reliability."""
    judgments, _, columns = inputs
    if judgments.empty:
        inputs.scores = pd.DataFrame(columns=list(UNSCORED))
        return {"judgments": 0, "models": [], "messages": [], "reliability": None}
    with warnings.catch_warnings(action="ignore", category=UnsettledWarning):
        analysis, inputs.scores = analyse_picks(
            _picks(inputs), columns, named=bool(judgments["named"].all()), progress=run.progress
        )
    return analysis


def publish(run: Run, study: Study, inputs: ScalingInputs, analysis: Any) -> None:
    """Store each text's counts and pooled score."""
    scores = inputs.scores.rename(columns={"best": "chosen", "worst": "rejected"}).round(4)
    converged = analysis.get("pooling", {}).get("converged", True)
    store_scores(study, scores.assign(converged=converged), UNSCORED | {"converged": True})


def tabulator(study: Study) -> Tabulator:
    """A row for each text of each answer."""
    return partial(_table, typed_columns(dict(_described(study))))


def _table(columns: pd.DataFrame, answers: pd.DataFrame) -> TaskTable:
    judgments, tuples = _as_shown(answers)
    texts = tuples["texts"].take(judgments["shown"]).set_axis(answers.index).explode()
    place = texts.groupby(level=0).cumcount().to_numpy()
    best, worst = (judgments[end].loc[texts.index].to_numpy() == place for end in ("best", "worst"))
    numbers = {
        "mark": best.astype(int) - worst,
        "best": best,
        "worst": worst,
        "position": place + 1,
    }
    rows = pd.DataFrame(numbers, texts.index).astype(np.int8).assign(text=texts.array)
    meanings = {
        "mark": "1 if the text was picked as best, -1 as worst, else 0; its mean is the score",
        "best": "1 if the text was picked as best",
        "worst": "1 if it was picked as worst",
        "position": "Its place in the tuple as shown, from 1",
        "text": "The text",
    }
    for name, values in columns.reindex(texts).items():
        (free,) = free_names([str(name)], list(rows))
        rows[free], meanings[free] = values.array, "Your own column"
    return TaskTable(rows, meanings, "mark ~ 1 + (1|text)", "gaussian")


def _picks(inputs: ScalingInputs) -> Picks:
    judgments, tuples, _ = inputs
    shown = tuples["texts"].take(judgments["shown"])
    return Picks.of(shown, judgments["best"], judgments["worst"], judgments["annotator"])
