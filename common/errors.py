"""Refusals: a page for people, JSON under /api/."""

import logging
import sys

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from common import disk

TITLES = {
    400: "That did not work",
    403: "Not allowed",
    404: "Not found",
    413: "Too large",
    500: "Something went wrong",
    503: "Not available just now",
}
DATABASE_AWAY = "The database is unavailable."
OWN_FAULT = "Phraselab met a fault of its own. What was stored before is safe; its log has more."

log = logging.getLogger(__name__)


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    """Say `detail` in the form that suits the address."""
    headers = {"Retry-After": "5"} if status == 503 else None
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    context = {"title": TITLES[status], "detail": detail}
    # Showing who is signed in needs the database, which may be what failed.
    page = render_to_string("common/refusal.html", context, request if status < 500 else None)
    return HttpResponse(page, status=status, headers=headers)


def outage(error: BaseException | None) -> str:
    """The sentence for an error that a full disk or an absent database caused; else nothing."""
    if disk.explains(error):
        disk.note_refusal()
        log.warning(disk.DISK_FULL)
        return disk.DISK_FULL
    if isinstance(error, OperationalError | InterfaceError):
        log.warning("%s %s", DATABASE_AWAY, error)
        return DATABASE_AWAY
    return ""


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer an error that nothing else handled."""
    if detail := outage(sys.exception()):
        return refusal(request, 503, detail)
    return refusal(request, 500, OWN_FAULT)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The reply to a request that is malformed or too large."""
    if isinstance(exception, RequestDataTooBig):
        return refusal(request, 413, "The request is larger than this server accepts.")
    return refusal(request, 400, "The server could not make sense of this request.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The reply to a request that the user may not make."""
    return refusal(request, 403, str(exception) or "You may not do this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The reply for an address that does not exist, or is hidden from the user."""
    return refusal(request, 404, "There is nothing at this address, or it is not shared with you.")
