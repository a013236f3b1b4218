"""The analysis of a forced-choice study, after Vecchi, Marelli, Zamparelli and Baroni (2016)."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from phraselab.progress import Progress, silent, within
from phraselab.stats.choice import accuracy, descriptive
from phraselab.stats.choice.calibration import calibrated, side_bias
from phraselab.stats.choice.layouts import ByPhrase, BySide, Symmetric
from phraselab.stats.choice.nested import FEWEST_ROWS, ROWS_PER_PARAMETER, NestedModels
from phraselab.stats.choice.results import Analysis, Published
from phraselab.stats.choice.study import BASELINE_COVERAGE, ChoiceData
from phraselab.stats.mixed.matrix_free import SEED

VERSIONS = {name: version(name) for name in ("phraselab", "numpy", "scipy", "numba")}


def analyse(
    judgments: pd.DataFrame,
    phrases: pd.DataFrame,
    warm: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Figure 1 and Tables 1, 2, 3 and D1, for whichever predictors exist.

    Tests and intervals allow for phrases and annotators; the paper's own are in `as_published`.
    `judgments` has `annotator`, `left` and `right` (as shown), `chose_right` and optionally
    `prompt`. `phrases` is indexed by phrase; besides `adjective` and `noun`, its columns are
    predictors. `warm` is an earlier result's entry of that name, and only saves time.
    """
    study = ChoiceData(judgments, phrases)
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
        side_bias=None,
        reliability=descriptive.reliability(study),
        accuracy=accuracy.against_chance(study),
        score_baseline=None,
        score_comparisons=[],
        symmetric=None,
        models=[],
        as_published=Published(
            baseline=None,
            comparisons=[],
            accuracy=accuracy.against_majority(study),
            score_baseline=None,
            score_comparisons=[],
            models=[],
            messages=[],
        ),
        settings={
            "baseline": study.baseline,
            "measures": study.measures,
            "estimation": "maximum likelihood; Laplace's approximation for logit models",
            "correction": "Holm, within each table",
            "intervals": "Wald t, 95%, allowing for phrases and annotators",
            "baseline_coverage": BASELINE_COVERAGE,
            "rows_per_parameter": ROWS_PER_PARAMETER,
            "probe_seed": SEED,
        },
        versions=dict(VERSIONS),
        warm={},
    )
    if count < FEWEST_ROWS:
        result["messages"] = [f"Models need at least {FEWEST_ROWS} answers, and have {count}."]
    else:
        _add_models(result, study, warm or {}, progress)
    return result


def _add_models(
    result: Analysis, study: ChoiceData, warm: dict[str, Any], progress: Progress
) -> None:
    choices = NestedModels(study, Symmetric, warm, within(progress, 0, 0.5))
    by_side = NestedModels(study, BySide, warm, within(progress, 0.5, 0.85))
    scores = NestedModels(study, ByPhrase, warm, within(progress, 0.85, 1))
    result["warm"] = choices.next_warm | by_side.next_warm | scores.next_warm
    result["messages"] = [*study.messages, *choices.messages]
    if lacking := int((~study.answers_with(study.baseline)).sum()):
        result["messages"].append(
            f"The models leave out {lacking:,} answers that lack a baseline predictor."
        )

    result["models"], result["comparisons"] = calibrated(choices)
    if result["models"]:
        result["baseline"] = result["symmetric"] = result["models"][0]
        result["side_bias"] = side_bias(result["models"][0])
        if result["side_bias"] is None:
            result["messages"].append(
                "Too few phrases were seen on both sides to tell a liking for one side from the "
                "merit of the phrases there, so no side bias is estimated."
            )
    score_models, result["score_comparisons"] = calibrated(scores)
    result["score_baseline"] = next(iter(score_models), None)
    result["messages"] += scores.messages

    published = result["as_published"]
    published["models"], published["comparisons"] = by_side.models, by_side.comparisons
    published["baseline"] = next(iter(by_side.models), None)
    published["score_baseline"] = next(iter(scores.models), None)
    published["score_comparisons"] = scores.comparisons
    published["messages"] = [one for one in by_side.messages if one not in choices.messages]
