"""Reading requests and writing replies, without the framework's costs on every answer."""

import re
from typing import Any

import orjson
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.views import APIView

from common.errors import outage
from judgments.refusal import Refusal, unknown_token
from phraselab.errors import InputError
from phraselab.nesting import check_nesting

LARGEST_BODY = 16_384
TOKEN = "[0-9a-f]{48}"
BEARER = re.compile(f"(?i:bearer) +({TOKEN})")

# Any site may call this API: it takes no cookies, so a page can act only with a token it holds.
HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
PREFLIGHT = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "86400",
}


class AnnotatorToken(BaseAuthentication):
    """Names the scheme in the OpenAPI description; `bearer_token` does the work."""


def bearer_token(request: HttpRequest) -> str:
    """The annotator's token from the Authorization header; refuses a request without."""
    if not (match := BEARER.fullmatch(request.META.get("HTTP_AUTHORIZATION", ""))):
        raise unknown_token()
    return match[1]


def json_body(request: HttpRequest) -> dict[str, Any]:
    """The request's JSON object."""
    try:
        body = request.read(LARGEST_BODY + 1)
    except UnreadablePostError:
        body = b""
    if len(body) > LARGEST_BODY:
        raise Refusal(413, "too_large", f"A request may hold {LARGEST_BODY:,} bytes at most.")
    try:
        parsed = orjson.loads(check_nesting(body))
    except orjson.JSONDecodeError:
        parsed = None
    except InputError as error:
        raise Refusal(400, "malformed", str(error)) from None
    if not isinstance(parsed, dict):
        raise Refusal(400, "malformed", "The body must be a JSON object.")
    return parsed


def _respond(content: dict[str, Any], status: int = 200) -> HttpResponse:
    body = orjson.dumps(content)
    headers = HEADERS | {"Content-Length": str(len(body))}
    return HttpResponse(body, status=status, content_type="application/json", headers=headers)


class AnnotatorView(APIView):
    """An APIView only so that it is described. Handlers get Django's request and return a dict.

    DRF's own dispatch negotiates, wraps and renders, which costs as much as storing an answer.
    """

    authentication_classes: Any = [AnnotatorToken]
    permission_classes = [AllowAny]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method == "OPTIONS":
            allowed = {"Allow": ", ".join(self.allowed_methods)}
            return HttpResponse(status=204, headers=HEADERS | PREFLIGHT | allowed)
        try:
            method = str(request.method).lower()
            if method not in ("get", "post") or not hasattr(self, method):
                raise Refusal(405, "wrong_method", f"{request.method} is not allowed here.")
            return _respond(getattr(self, method)(request, **kwargs))
        except Refusal as error:
            refusal = error
        except Http404:
            refusal = Refusal(404, "unknown_study", "There is no such study, or it is a draft.")
        except (OperationalError, InterfaceError, OSError) as error:
            if not (detail := outage(error)):
                raise
            refusal = Refusal(503, "unavailable", f"{detail} Send this again.")
        response = _respond({"detail": str(refusal), "code": refusal.code}, refusal.status)
        if refusal.status == 401:
            response["WWW-Authenticate"] = "Bearer"
        elif refusal.status == 405:
            response["Allow"] = ", ".join(self.allowed_methods)
        elif refusal.status in (429, 503):
            response["Retry-After"] = "5"
        return response
