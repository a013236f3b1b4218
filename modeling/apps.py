from typing import Any

from django.apps import AppConfig


class ModelingConfig(AppConfig):
    name = "modeling"

    def ready(self) -> None:
        from judgments.exchange.signals import result_wanted, study_restored

        result_wanted.connect(offer_result)
        study_restored.connect(take_result)


def offer_result(study: Any, **_: Any) -> dict[str, Any] | None:
    """Exports are made in a lower layer, which cannot import the results that they include."""
    from modeling.freshness import is_current, latest_result

    if (result := latest_result(study)) is None:
        return None
    fields = ("judgments", "created_at", "versions", "analysis", "digest")
    return {name: getattr(result, name) for name in fields} | {"current": is_current(study)}


def take_result(study: Any, result: dict[str, Any], **_: Any) -> None:
    from modeling.restored import adopt_result

    adopt_result(study, result)
