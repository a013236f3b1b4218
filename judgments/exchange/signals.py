"""How the analysis, which lives in a higher layer, takes part in exports and archives."""

from typing import Any

from django.dispatch import Signal

from experiments.models import Study

# (study) -> its latest result as JSON values, with `current`, `judgments` and `analysis`; or None
result_wanted = Signal()
# (study, result): the study has been restored, and `result` was current when it was archived
study_restored = Signal()


def stored_result(study: Study) -> dict[str, Any] | None:
    replies: list[tuple[Any, Any]] = result_wanted.send(Study, study=study)
    return replies[0][1] if replies else None
