"""A result as the command and the API give it."""

from typing import Any

from modeling.freshness import is_interim, stamp
from modeling.models import FORMAT, Result

OUTDATED = (
    "An earlier version computed this result, with p-values that may be too small. Do not cite "
    "it: use the current result, or reproduce this one from its answers."
)


def summarise(result: Result) -> dict[str, Any]:
    """A result as the command and the API give it: the analysis, and the facts about it."""
    study = result.study
    analysis = {name: part for name, part in result.analysis.items() if name != "warm"}
    if outdated := analysis.get("format") != FORMAT:
        analysis["messages"] = [OUTDATED, *analysis["messages"]]
    return analysis | {
        "outdated": outdated,
        "id": result.pk,
        "created_at": result.created_at,
        "current": result.stamp == stamp(study),
        "interim": is_interim(study, result),
        "simulated": study.simulated,
        "digest": result.digest,
        "versions": result.versions,
    }
