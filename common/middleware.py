"""What every page and API call passes through."""

from collections.abc import Callable
from typing import Any

from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse

from common.errors import outage, refusal
from phraselab.errors import InputError

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    """Middleware that tells browsers which scripts and styles a page may load."""

    def add_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return add_policy


class BadInputMiddleware:
    """Answers bad input in a request with a message instead of a server error."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot even compare with a NUL.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refusal(request, 400, "The address contains a NUL character.")
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, args: Any, parts: dict) -> None:
        if any(isinstance(part, int) and part >= 2**63 for part in parts.values()):
            raise Http404  # no database has such an id, and SQLite cannot look for one

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return refusal(request, 400, str(error))
        if isinstance(error, OSError | DatabaseError) and (detail := outage(error)):
            return refusal(request, 503, detail)  # and the log is spared a traceback for each
        return None
