"""The short way from the web server to the two busiest endpoints."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse

Handler = Callable[[HttpRequest], Any]


def shortcut(get_response: Handler) -> Handler:
    """Middleware that sends answers straight to their view.

    They use no session, cookie or host name, so the rest would only add to the cost of each.
    """
    views = {path: resolve(path).func for path in map(reverse, ("api-answer", "api-trial"))}

    def route(request: HttpRequest) -> Any:
        return views.get(request.path, get_response)(request)

    return route
