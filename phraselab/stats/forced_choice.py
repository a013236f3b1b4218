"""The analysis of Vecchi et al.: Figure 1, Tables 1, 2, 3 and D1, and the symmetric model."""

from collections import defaultdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from phraselab.semantics.measures import BASELINE, LABELS
from phraselab.stats.choice import views
from phraselab.stats.choice.accuracy import accuracies
from phraselab.stats.choice.ladder import Ladder, with_holm
from phraselab.stats.choice.results import Analysis, Bin, Comparison, Model, Role
from phraselab.stats.mixed.matrix_free import SEED

LEAST_COVERAGE = 0.5  # of the answers, for a predictor to be in the baseline


def analyse(
    judgments: pd.DataFrame,
    phrases: pd.DataFrame,
    warm: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Analysis:
    """`judgments` has annotator, left, right and chose_right. `phrases` is indexed by phrase, with
    adjective and noun; its other columns are predictors, and may have gaps.

    `warm` is the field of that name from an earlier analysis, and only saves time.
    """
    answers = views.Answers(judgments, phrases)
    messages: list[str] = []
    baseline, measures = _usable_predictors(answers, messages)
    ladders = {
        view.__name__: Ladder(
            view(answers), answers.predictors, baseline, (warm or {}).get(view.__name__, {})
        )
        for view in (views.by_side, views.by_phrase, views.symmetric)
    }
    choices, scores, symmetric = ladders.values()
    first, comparisons = _climb(choices, "The model", measures, messages, within(progress, 0, 0.8))
    score_first, score_comparisons, mirrored = None, list[Comparison](), None
    if first:
        if left_out := len(judgments) - first["rows"]:
            messages.append(
                f"{left_out:,} answers are left out of the models: a phrase lacks a baseline predictor."
            )
        if fewer := [_label(c["measure"]) for c in comparisons if c["rows"] < first["rows"]]:
            messages.append(
                f"Some phrases have no value for {', '.join(fewer)}. Each is tested against a baseline "
                "refitted to its own answers, so compare those rows by ΔAIC and χ², not by AIC."
            )
        stage = within(progress, 0.8, 0.95)
        score_first, score_comparisons = _climb(
            scores, "The model of scores", measures, messages, stage
        )
        mirrored = _start(symmetric, "The symmetric model", messages, "symmetric")
    return {
        "judgments": len(judgments),
        "annotators": len(set(answers.annotator)),
        "phrases": len(answers.scores),
        "messages": messages,
        "distribution": _distribution(answers.scores),
        "baseline": first,
        "comparisons": comparisons,
        "right_share": float(answers.chose_right.mean()) if len(judgments) else None,
        "accuracy": accuracies(answers, measures) if first else [],
        "score_baseline": score_first,
        "score_comparisons": score_comparisons,
        "symmetric": mirrored,
        "models": [*choices.models, *symmetric.models],
        "settings": {"approximation": "Laplace", "correction": "Holm", "probe seed": SEED},
        "versions": {name: version(name) for name in ("phraselab", "numpy", "scipy")},
        "warm": {name: ladder.starts for name, ladder in ladders.items()},
    }


def _label(name: str) -> str:
    return LABELS.get(name, name)


def _usable_predictors(answers: views.Answers, messages: list[str]) -> tuple[list[str], list[str]]:
    baseline, measures, unusable = [], [], []
    for name, values in answers.predictors.items():
        present = values.notna().to_numpy()
        covered = (present[answers.left] & present[answers.right]).sum()
        sparse = name in BASELINE and covered < LEAST_COVERAGE * len(answers.left)
        if values.nunique() < 2 or sparse:
            unusable.append(_label(str(name)))
        else:
            (baseline if name in BASELINE else measures).append(str(name))
    if unusable and len(answers.scores):
        messages.append(f"Left out for being constant or mostly missing: {', '.join(unusable)}.")
    return baseline, measures


def _start(
    ladder: Ladder, title: str, messages: list[str], role: Role = "baseline"
) -> Model | None:
    try:
        return ladder.fit_baseline(role, role)
    except InputError as error:
        messages.append(f"{title} cannot be fitted yet. {error}")
        return None


def _climb(
    ladder: Ladder, title: str, measures: list[str], messages: list[str], progress: Progress
) -> tuple[Model | None, list[Comparison]]:
    progress(0, "Fitting the models")
    if not (baseline := _start(ladder, title, messages)):
        return None, []
    comparisons, failures = [], defaultdict(list)
    for done, measure in enumerate(measures, 1):
        progress(done / (len(measures) + 1), "Fitting the models")
        try:
            comparisons.append(ladder.compare(measure))
        except InputError as error:
            failures[str(error)].append(_label(measure))
    for reason, names in failures.items():
        messages.append(f"{title} cannot take {', '.join(names)}. {reason}")
    return baseline, with_holm(comparisons)


def _distribution(scores: np.ndarray) -> list[Bin]:
    """Centred on the tenths, where the scores of phrases shown ten times lie."""
    counts = np.bincount(np.floor(scores * 10 + 0.5).astype(int), minlength=11)
    return [
        {"low": (2 * k - 1) / 20, "high": (2 * k + 1) / 20, "phrases": int(count)}
        for k, count in enumerate(counts)
        if len(scores)
    ]
