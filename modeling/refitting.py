"""Refitting a study, and reproducing a stored result."""

import hashlib
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import pandas as pd
from filelock import FileLock

from experiments.models import Study
from jobs.run import Run
from judgments.models import Answer
from modeling import answers, freshness
from modeling.analysis_table import DESCRIBED_ANSWERS, describe_table
from modeling.judges.measuring import measure_judges
from modeling.models import FORMAT, Result
from modeling.task_interface import analyst, prepare, presenter, publish, scorer
from phraselab.errors import InputError
from phraselab.parallel import side_by_side
from phraselab.progress import Progress

RECORDED_PACKAGES = ("phraselab", "numpy", "scipy", "pandas", "statsmodels", "numba")
RECENT_RESULTS = 10
KEPT_GROWTH = 1.05


def current_result(run: Run, study: Study) -> Result:
    """The analysis of the study as it stands, computed only if the stored one is out of date."""
    study.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(study.folder / "refit.lock"):  # a command may meet a worker here
        study.refresh_from_db()
        previous = freshness.latest_result(study)
        if previous and freshness.is_current(study):
            return previous
        task = analyst(study)
        notes = prepare(run.within(0, 0.3), study)
        # Stamped before reading: an answer that arrives in between causes one more refit.
        study.refresh_from_db()
        stamp = freshness.stamp(study)
        run.progress(0.3, "Reading the answers")
        used = answers.load(study, Answer.objects.counted(study))
        inputs = task.inputs(study, used)
        analysis = _analysed(run.within(0.35, 0.9), study, used, inputs, stamp, previous)
        analysis["messages"] += notes
        analysis["format"] = FORMAT
        if judges := measure_judges(study, used):
            analysis["judges"] = judges
        publish(run.within(0.9, 1), study, inputs, analysis)
        result = Result.objects.create(
            study=study,
            stamp=stamp,
            judgments=analysis["judgments"],
            answer_ids=answers.pack_ids(used["id"]),
            digest=_digest(inputs),
            versions={name: version(name) for name in RECORDED_PACKAGES},
            analysis=analysis,
            effects=presenter(study).effects(analysis),
        )
        # Its examples may be of a column that has since been removed for being personal.
        if previous and previous.analysis.pop("table", None):
            previous.save(update_fields=["analysis"])
        _thin_history(study)
        return result


def reproduce(run: Run, result: Result) -> Any:
    """The analysis of exactly the answers that `result` used, from a cold start."""
    study, task = result.study, analyst(result.study)
    inputs = task.inputs(study, answers.used_by(result))
    if _digest(inputs) != result.digest:
        raise InputError(
            f"{result} cannot be reproduced: since then answers have been erased, "
            "or the materials or their predictors have changed."
        )
    return result.analysis | task.analyse(run, inputs, None) | {"format": FORMAT}


def _analysed(
    run: Run,
    study: Study,
    used: pd.DataFrame,
    inputs: tuple[pd.DataFrame, ...],
    stamp: str,
    previous: Result | None,
) -> Any:
    """The task's analysis and its table's columns. Any scores are stored meanwhile."""
    task, scores = analyst(study), scorer(study)

    def analyse(progress: Progress) -> Any:
        return task.analyse(replace(run, progress=progress), inputs, previous and previous.analysis)

    if not scores:
        return analyse(run.progress) | {"table": _described(study, used, stamp, previous)}

    def score(progress: Progress) -> Any:
        added = scores.store(replace(run, progress=progress), study, inputs)
        return added | {"table": _described(study, used, stamp, previous)}

    analysis, added = side_by_side(analyse, score, run.progress)
    return analysis | added | {"messages": analysis["messages"] + added["messages"]}


def _described(study: Study, used: pd.DataFrame, stamp: str, previous: Result | None) -> Any:
    """The analysis table's columns. In a large study, a few more answers do not change them."""
    if previous and freshness.same_design(previous.stamp, stamp):
        then = previous.analysis.get("table", {}).get("answers", 0)
        if DESCRIBED_ANSWERS <= then <= len(used) <= then * KEPT_GROWTH:
            return previous.analysis["table"]
    return describe_table(study, used)


def _digest(inputs: tuple[pd.DataFrame, ...]) -> str:
    digest = hashlib.sha256()
    for table in inputs:
        digest.update(repr(list(table.columns)).encode())
        digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
    return digest.hexdigest()


def _thin_history(study: Study) -> None:
    """Keep the recent results, and of the older ones one for each 5% change in size."""
    kept, spare = None, []
    older = list(study.results.values_list("pk", "judgments")[RECENT_RESULTS:])
    for pk, judgments in reversed(older):
        if kept is not None and kept / KEPT_GROWTH <= judgments <= kept * KEPT_GROWTH:
            spare.append(pk)
        else:
            kept = judgments
    Result.objects.filter(pk__in=spare).delete()
