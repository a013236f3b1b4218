"""Calls to Prolific's API: its errors, its paging, its units, and when a call may be repeated."""

import ssl
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import count
from typing import Any, Self

import httpx
from django.conf import settings
from tenacity import (
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_exponential,
)

from experiments.platforms import in_cents
from phraselab.errors import InputError

TIMEOUT_SECONDS = 15
FIRST_PAUSE_SECONDS = 0.5
TRIES = 4
PAGE = 100
# Prolific does not say that a call which met one of these had no effect.
_UNCLEAR = (408, 409, 429)


class ProlificRefusal(InputError):
    """Prolific did not do what was asked."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class ProlificDoubt(InputError):
    """Prolific gave no clear answer, so it may or may not have done what was asked."""


def from_cents(cents: Any) -> Decimal:
    """An amount of Prolific's, in whole units."""
    return in_cents(Decimal(str(cents)) / 100)


def to_cents(amount: Decimal) -> int:
    """An amount as most of Prolific's calls take it."""
    return int(amount * 100)


@cache
def _trusted() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # slow to load


class ProlificClient:
    """The API as one researcher sees it. Use it in a `with` block."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._http = httpx.Client(
            base_url=f"{settings.PROLIFIC_API}/api/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=TIMEOUT_SECONDS,
            verify=_trusted(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def once(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Make a call that must not be repeated."""
        try:
            reply = self._http.request(method, path, **options)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise ProlificRefusal("Prolific cannot be reached.") from None
        except httpx.RequestError:
            raise ProlificDoubt("Prolific did not answer.") from None
        if reply.is_success:
            return reply
        status, why = reply.status_code, _explanation(reply).replace(self._token, "…")[:500]
        if reply.is_client_error and status not in _UNCLEAR:
            raise ProlificRefusal(f"Prolific refused ({status}): {why}", status)
        raise ProlificDoubt(f"Prolific is busy or failing ({status}): {why}")

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Make a call that does no harm twice, and repeat it while Prolific is busy or silent."""
        patiently = Retrying(
            retry=retry_if_exception_type(ProlificDoubt),
            stop=stop_after_attempt(TRIES) | stop_after_delay(TIMEOUT_SECONDS + 5),
            wait=wait_exponential(FIRST_PAUSE_SECONDS),
            reraise=True,
        )
        return patiently(self.once, method, path, **options)

    def get(self, path: str, **query: Any) -> Any:
        """Read one thing."""
        return self.send("GET", path, params=query).json()

    def each(self, path: str, *, numbered: bool = False, **query: Any) -> Iterator[Any]:
        """Every row of a list. Some are paged by offset, and some have `numbered` pages.

        The link to the next page is not followed, so the token goes to no other address.
        """
        offset = 0
        for page in count(1):
            by_number, by_offset = (
                {"page": page, "page_size": PAGE},
                {"limit": PAGE, "offset": offset},
            )
            reply = self.get(path, **query, **by_number if numbered else by_offset)
            yield from reply["results"]
            offset += len(reply["results"])
            following = reply.get("_links", {}).get("next") or {}
            if not (reply["results"] and following.get("href")):
                return

    def cost(self, reward: Decimal, places: int) -> Decimal:
        """What so many rewards cost, with Prolific's fee and any tax."""
        asked = {"reward": to_cents(reward), "total_available_places": places}
        reply = self.send("POST", "study-cost-calculator/", json=asked)
        return from_cents(reply.json()["total_cost"])

    def balance(self, workspace: str) -> tuple[Decimal, str]:
        """What a workspace can spend, and in which currency."""
        wallet = self.get(f"workspaces/{workspace}/balance/")
        return from_cents(wallet["available_balance"]), wallet["currency_code"]


def _explanation(reply: httpx.Response) -> str:
    """Errors come nested, flat, or not as JSON at all."""
    try:
        error = reply.json()
        error = error.get("error", error)
        return _in_words(error.get("detail") or error.get("title") or error["message"])
    except (ValueError, AttributeError, KeyError):
        return reply.reason_phrase


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(text)}" for field, text in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
