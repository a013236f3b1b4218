from typing import Any

from modeling.freshness import is_interim, stamp
from modeling.models import Result


def summarise(result: Result) -> dict[str, Any]:
    """A result as the command and the API give it: the analysis, and the facts about it."""
    study = result.study
    analysis = {name: part for name, part in result.analysis.items() if name != "warm"}
    return analysis | {
        "id": result.pk,
        "created_at": result.created_at,
        "current": result.stamp == stamp(study),
        "interim": is_interim(study, result),
        "simulated": study.simulated,
        "digest": result.digest,
        "versions": result.versions,
    }
