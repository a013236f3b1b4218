"""What every API view shares: parsing, paging, and one shape for errors."""

from io import BytesIO
from typing import IO, Any

from django.core.exceptions import ValidationError as ModelValidationError
from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, as_serializer_error

from phraselab.errors import InputError
from phraselab.nesting import check_nesting


class ShallowJSONParser(JSONParser):
    """Refuses JSON that is nested too deeply to be validated or stored."""

    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> Any:
        return super().parse(BytesIO(check_nesting(stream.read())), *args, **kwargs)


class Paging(PageNumberPagination):
    """How the API divides every long list into pages."""

    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def valid(serializer: BaseSerializer) -> Any:
    """The serializer's checked data; invalid data ends the request with status 400."""
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def handle_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Turn an error into the API's reply: a `detail` sentence, and `fields` if it is about some."""
    from rest_framework.views import exception_handler  # that module's settings import this one

    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, ValidationError | ModelValidationError):
        fields = as_serializer_error(error)
        return Response({"detail": _sentence(fields), "fields": fields}, status=400)
    return exception_handler(error, context)


def _sentence(errors: Any) -> str:
    if isinstance(errors, dict):
        text = " ".join(f"{name}: {_sentence(error)}" for name, error in errors.items())
        return text.replace("non_field_errors: ", "")
    return " ".join(map(_sentence, errors)) if isinstance(errors, list) else str(errors)
