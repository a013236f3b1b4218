"""A saved model as the API, the command and an export give it."""

from typing import Any

from modeling.own_models.models import OwnModel

_INTERNAL = ("r_code", "over_limit")


def summarise_model(model: OwnModel, stamp: str) -> dict[str, Any]:
    """Its definition, its `result` if it has one, and whether that is of the result `stamp`."""
    found = model.fitted and {k: v for k, v in model.fitted.items() if k not in _INTERNAL}
    current = bool(found) and model.fitted_stamp == stamp
    return {"id": model.pk, **model.definition, "current": current, "result": found}
