"""The analysis of a forced-choice study, after Vecchi, Marelli, Zamparelli and Baroni (2016)."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from phraselab.stats.choice import descriptive
from phraselab.stats.choice.layouts import ByPhrase, BySide, Symmetric
from phraselab.stats.choice.nested import FEWEST_ROWS, ROWS_PER_PARAMETER, NestedModels, SameRows
from phraselab.stats.choice.results import Analysis
from phraselab.stats.choice.study import BASELINE_COVERAGE, Study
from phraselab.stats.mixed.matrix_free import SEED

VERSIONS = {name: version(name) for name in ("phraselab", "numpy", "scipy", "numba")}


def analyse(
    judgments: pd.DataFrame,
    phrases: pd.DataFrame,
    warm: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Figure 1, Tables 1, 2, 3 and D1, and the symmetric model, for whichever predictors exist.

    `judgments` has `annotator`, `left`, `right` and `chose_right`. `phrases` is indexed by phrase;
    besides `adjective` and `noun`, its columns are predictors. `warm` is an earlier result's
    entry of that name, and only saves time.
    """
    study = Study(judgments, phrases)
    count = len(judgments)
    result = Analysis(
        judgments=count,
        annotators=int(judgments["annotator"].nunique()),
        phrases=len(study.shown),
        messages=[],
        distribution=descriptive.distribution(study) if count else [],
        baseline=None,
        comparisons=[],
        right_share=float(study.chose_right.mean()) if count else None,
        accuracy=descriptive.accuracy(study),
        score_baseline=None,
        score_comparisons=[],
        symmetric=None,
        models=[],
        settings={
            "baseline": study.baseline,
            "measures": study.measures,
            "estimation": "maximum likelihood; Laplace's approximation for logit models",
            "correction": "Holm, within each table",
            "intervals": "Wald, 95%",
            "baseline_coverage": BASELINE_COVERAGE,
            "rows_per_parameter": ROWS_PER_PARAMETER,
            "probe_seed": SEED,
        },
        versions=dict(VERSIONS),
        warm={},
    )
    if count < FEWEST_ROWS:
        result["messages"] = [f"Models need at least {FEWEST_ROWS} answers; there are {count}."]
    else:
        _add_models(result, study, warm or {}, progress)
    return result


def _add_models(result: Analysis, study: Study, warm: dict[str, Any], progress: Progress) -> None:
    choices = NestedModels(study, BySide, warm, within(progress, 0, 0.7))
    result["messages"] = [*study.messages, *choices.messages]
    result["comparisons"], result["models"] = choices.comparisons, choices.models
    result["baseline"] = choices.models[0] if choices.models else None
    if lacking := int((~study.answers_with(study.baseline)).sum()):
        result["messages"].append(
            f"The models leave out {lacking:,} answers that lack a baseline predictor."
        )

    progress(0.7, "Fitting the symmetric model")
    try:
        rows = SameRows(Symmetric(study, study.baseline), warm, result["warm"])
        symmetric = rows.fit_what_it_can("symmetric", "symmetric", study.baseline)
        result["symmetric"] = symmetric
        result["models"].append(symmetric)
        result["messages"] += rows.messages
    except InputError as error:
        result["messages"].append(f"There is no symmetric model. {error}")

    scores = NestedModels(study, ByPhrase, warm, within(progress, 0.8, 1))
    result["score_baseline"] = scores.models[0] if scores.models else None
    result["score_comparisons"] = scores.comparisons
    result["messages"] += scores.messages
    result["warm"] |= choices.next_warm | scores.next_warm
