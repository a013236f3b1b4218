"""A restored study keeps its result: without the corpus, a refit would pool the scores anew."""

from typing import Any

import pandas as pd

from experiments.models import Study
from judgments.models import Answer
from modeling import answers, freshness
from modeling.models import Result
from modeling.task_types import presenter


def adopt_result(study: Study, result: dict[str, Any]) -> None:
    used = Answer.objects.counted(study).order_by("pk").values_list("pk", flat=True)
    Result.objects.create(
        study=study,
        stamp=freshness.stamp(study),
        answer_ids=answers.pack_ids(pd.Series(list(used), dtype="int64")),
        effects=presenter(study).effects(result["analysis"]),
        **{name: result[name] for name in ("judgments", "digest", "versions", "analysis")},
    )
