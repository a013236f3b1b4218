"""Fitting a saved model to the answers of its study's latest result, and storing the outcome.

`OwnModel.fitted` holds `judgments` and `fitted_at`, and then an `error`, or what
`phraselab.stats.model_report` gives.
"""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from experiments.models import Study
from jobs.limited import OverLimit, run_limited
from jobs.run import Run
from modeling import answers
from modeling.analysis_table import analysis_table
from modeling.models import Result
from modeling.own_models.forms import named_predictors
from modeling.own_models.models import OwnModel
from modeling.own_models.scheduling import stale_models
from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.stats.model_report import report_parts

CPU_SECONDS = 300
MEMORY = 3 * 10**9  # bytes
MOST_ANSWERS = 2_000_000
DATA_FILE = "analysis.csv"


def fit_stale_models(run: Run, study: Study) -> None:
    """Bring the study's models up to its latest result, but for those that went over a limit."""
    stale = list(stale_models(study))
    for done, model in enumerate(stale):
        if not (model.fitted or {}).get("over_limit"):
            fit_model(run.within(done / len(stale), (done + 1) / len(stale)), model)


def fit_model(run: Run, model: OwnModel) -> None:
    """Fit and store. A model that cannot be fitted stores why, and raises nothing."""
    result = model.study.results.readable().defer("analysis").first()
    if result is None:
        return
    model.fitted, model.fitted_stamp = None, result.stamp
    if result.judgments:
        model.fitted = {"judgments": result.judgments}
        try:
            for part in _parts(run, model, result):
                model.fitted |= part
        except InputError as error:
            if "fit" in model.fitted:
                model.fitted["unfinished"] = str(error)
            else:
                model.fitted["error"] = str(error)
            model.fitted["over_limit"] = isinstance(error, OverLimit)
        model.fitted["fitted_at"] = timezone.now().isoformat()
    unchanged = OwnModel.objects.filter(pk=model.pk, version=model.version)
    unchanged.update(fitted=model.fitted, fitted_stamp=model.fitted_stamp)


def _parts(run: Run, model: OwnModel, result: Result) -> Iterator[dict[str, Any]]:
    if result.judgments > MOST_ANSWERS:
        raise OverLimit(f"Own models take at most {MOST_ANSWERS:,} answers; use the `fit` command.")
    run.progress(0.05, "Reading the answers")
    table = analysis_table(model.study, answers.used_by(result)).rows
    other = model.study.own_models.filter(name=model.against).first()
    formula = parse(model.formula)
    needed = formula.variables | formula.groups
    if other:
        needed |= (formula := parse(other.formula)).variables | formula.groups
    return run_limited(
        report_parts,
        {
            "table": table[[name for name in table if name in needed]],
            "model": model.definition | {"means": named_predictors(model.means)},
            "other": other and other.definition,
            "data_file": DATA_FILE,
        },
        seconds=CPU_SECONDS,
        memory=MEMORY,
        waiting=lambda: run.progress(0.3, f"Fitting {model.name}"),
    )
