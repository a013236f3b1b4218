"""A study's latest result, as exports and archives carry it."""

from typing import Any

from experiments.models import Study
from judgments.models import Answer
from modeling import freshness
from modeling.models import Result
from modeling.task_interface import presenter


def stored_result(study: Study) -> dict[str, Any] | None:
    """The latest result as JSON values, with `current` saying whether it is up to date."""
    if (result := freshness.latest_result(study)) is None:
        return None
    fields = ("judgments", "created_at", "versions", "analysis", "digest")
    stored = {name: getattr(result, name) for name in fields}
    return stored | {"current": freshness.is_current(study)}


def adopt_result(study: Study, result: dict[str, Any]) -> None:
    """Give a restored study its result: without the corpus, a refit would pool the scores anew."""
    import pandas as pd  # the web process imports this module, and stays free of NumPy

    from modeling.answers import pack_ids

    used = Answer.objects.counted(study).order_by("pk").values_list("pk", flat=True)
    Result.objects.create(
        study=study,
        stamp=freshness.stamp(study),
        answer_ids=pack_ids(pd.Series(list(used), dtype="int64")),
        effects=presenter(study).effects(result["analysis"]),
        **{name: result[name] for name in ("judgments", "digest", "versions", "analysis")},
    )
