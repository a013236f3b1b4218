"""Refusals: a page for people, JSON under /api/."""

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

TITLES = {400: "That did not work", 403: "Not allowed", 404: "Not found", 413: "Too large"}


def refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": detail}, status=status)
    context = {"title": TITLES[status], "detail": detail}
    return render(request, "common/refusal.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return refusal(request, 413, "The request is larger than this server accepts.")
    return refusal(request, 400, "The server could not make sense of this request.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 403, str(exception) or "You may not do this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 404, "There is nothing at this address, or it is not shared with you.")
