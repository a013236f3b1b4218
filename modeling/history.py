from typing import Any

from experiments.models import Study


def effect_history(study: Study, name: str) -> list[dict[str, Any]]:
    """One effect's estimate and interval at each size; of equal sizes, the latest."""
    points = {
        judgments: {"judgments": judgments, **effect}
        for judgments, effects in study.results.order_by("id").values_list("judgments", "effects")
        for effect in effects
        if effect["name"] == name
    }
    return [points[judgments] for judgments in sorted(points)]
