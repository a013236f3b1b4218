"""Adds the replies for refused requests to the API's OpenAPI description."""

from typing import Any

from drf_spectacular.openapi import AutoSchema

REFUSALS = {
    "400": "The input cannot be used; `detail` says why.",
    "401": "The token is missing or unknown.",
    "403": "Your role does not allow this.",
    "404": "No such thing, or not shared with you.",
    "413": "The request is too large.",
}
REFUSAL = {
    "type": "object",
    "required": ["detail"],
    "properties": {"detail": {"type": "string"}, "fields": {"type": "object"}},
}
TOO_LONG = {"description": "The address is over 8,190 bytes.", "content": {"text/html": {}}}


class SchemaWithErrors(AutoSchema):
    """Describes the refusals that any operation can give, so that views need not."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {"application/json": {"schema": REFUSAL}}
            for status, text in REFUSALS.items():
                operation["responses"].setdefault(status, {"description": text, "content": content})
            operation["responses"]["414"] = TOO_LONG
        return operation
