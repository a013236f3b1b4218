"""A client of an OpenAI-compatible chat endpoint. Its key appears in no message."""

import re
import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_when_event_set,
    wait_exponential_jitter,
)

from phraselab.errors import InputError
from phraselab.judge.prompt import Prompt

THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
ATTEMPTS = 6  # of one request
READINGS = 3  # replies to one trial
LONGEST_WAIT = 120  # seconds
_BACKING_OFF = wait_exponential_jitter(max=30)
_PASSING = {408, 409, 425, 429}
_ABOUT_THE_TRIAL = {400, 413, 422}  # too long, say, or refused by a filter


class NoAnswer(Exception):
    """One trial has got no usable answer; others still may."""


class _Passing(NoAnswer):
    def __init__(self, why: str, seconds: float = 0) -> None:
        super().__init__(why)
        self.seconds = seconds


@dataclass(frozen=True)
class Endpoint:
    """`url` is the API's base, such as one that ends in /v1. Several threads may ask at once."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    temperature: float | None = None  # by default the endpoint's own, as some models insist
    timeout: float = 120
    stopping: threading.Event = field(default_factory=threading.Event)  # set it to end retries
    _heard: threading.Event = field(default_factory=threading.Event, init=False)

    def __post_init__(self) -> None:
        if self._address.scheme not in ("http", "https") or not self.host:
            raise InputError(
                "The endpoint must be an address that starts with https:// or http://."
            )
        if self._address.userinfo:
            raise InputError("Leave the name and password out of the endpoint's address.")
        if not re.fullmatch("[!-~]*", self.key):
            raise InputError("The key has a space, or a character that no key has.")
        if self.key and self._address.scheme == "http" and self.host not in THIS_MACHINE:
            raise InputError("Over http:// others could read the key. Use https://, or no key.")

    @cached_property
    def _address(self) -> httpx.URL:
        try:
            base = httpx.URL(self.url)
            path = base.path.rstrip("/").removesuffix("/chat/completions")
            return base.copy_with(path=f"{path}/chat/completions")
        except httpx.InvalidURL:
            raise InputError("The endpoint is not a valid address.") from None

    @property
    def host(self) -> str:
        """All of the address that is ever stored or shown, since the rest may hold a secret."""
        return self._address.host

    def connect(self) -> httpx.Client:
        """A client for `answer`. It follows no redirect, which could take the texts elsewhere."""
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        by_proxy = self.host not in THIS_MACHINE
        return httpx.Client(headers=headers, timeout=self.timeout, trust_env=by_proxy)

    def answer(self, client: httpx.Client, prompt: Prompt) -> tuple[int, ...]:
        """The model's picks. Raises NoAnswer, or InputError if no other trial would fare better."""
        retrying = Retrying(
            retry=retry_if_exception_type(_Passing),
            stop=stop_after_attempt(ATTEMPTS) | stop_when_event_set(self.stopping),
            wait=_pause,
            sleep=self._sleep,
            reraise=True,
        )
        messages = [{"role": "user", "content": prompt.text}]
        for _ in range(READINGS):
            reply = retrying(self._complete, client, messages)
            if (picks := prompt.read(reply)) is not None:
                return picks
            # The same message would often get the same reply.
            reminder = f"That could not be read. {prompt.form}"
            messages += [
                {"role": "assistant", "content": reply or "…"},
                {"role": "user", "content": reminder},
            ]
        raise NoAnswer(f"Its reply could not be read: “{self._quotable(reply)}”")

    def _sleep(self, seconds: float) -> None:
        self.stopping.wait(seconds)

    def _complete(self, client: httpx.Client, messages: list[dict[str, str]]) -> str:
        if self.stopping.is_set():
            raise NoAnswer("The run was stopped.")
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if self.temperature is not None:
            body["temperature"] = self.temperature
        try:
            response = client.post(self._address, json=body)
        except httpx.TimeoutException:
            raise _Passing(f"{self.host} sent nothing for {self.timeout:g} seconds.") from None
        except httpx.RequestError as error:
            why = self._quotable(str(error))
            # Before any reply, the address is more likely wrong than the server away for a moment.
            wrong = isinstance(error, httpx.ConnectError) and not self._heard.is_set()
            kind = InputError if wrong else _Passing
            raise kind(f"{self.host} could not be reached: {why}.") from None
        self._heard.set()
        self._check(response)
        try:
            return str(response.json()["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError):
            raise _Passing(f"{self.host} did not reply with a chat completion.") from None

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if response.is_success:
            return
        if status in (401, 403):  # such a reply tends to quote a part of the key
            what = "refused the key" if self.key else "wants a key"
            raise InputError(f"{self.host} {what} ({status}).")
        said = f"{self.host} replied {status}: {self._quotable(response.text)}"
        if status in _PASSING or response.is_server_error:
            wait = response.headers.get("Retry-After", "")
            raise _Passing(said, float(wait) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait) else 0)
        if status in _ABOUT_THE_TRIAL:
            raise NoAnswer(said)
        raise InputError(f"{said} Check the endpoint's address and the model's name.")

    def _quotable(self, text: str) -> str:
        for secret in filter(None, [self.key, *self._address.params.values()]):
            text = text.replace(secret, "[hidden]")
        return " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())


def _pause(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "seconds", 0)
    return min(max(asked, _BACKING_OFF(state)), LONGEST_WAIT)
