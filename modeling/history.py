"""How an estimate has moved as answers came in."""

from typing import Any

from experiments.models import Study


def effect_history(study: Study, name: str) -> list[dict[str, Any]]:
    """One effect's estimate and interval at each size; of equal sizes, the latest."""
    results = study.results.readable().order_by("id")
    points = {
        judgments: {"judgments": judgments, **effect}
        for judgments, effects in results.values_list("judgments", "effects")
        for effect in effects
        if effect["name"] == name
    }
    return [points[judgments] for judgments in sorted(points)]
