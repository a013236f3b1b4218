"""The annotator API's endpoints."""

from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest
from rest_framework.throttling import SimpleRateThrottle

from judgments import erasure, exits
from judgments.api.base import AnnotatorView, bearer_token, json_body
from judgments.api.replies import Reply, exit_reply, step_reply
from judgments.api.schema import (
    AHEAD,
    JoinedSerializer,
    JoinSerializer,
    SentAnswerSerializer,
    described,
)
from judgments.arrival import arrive
from judgments.assignment.recording import LONGEST_RESPONSE_MS, SentAnswer, record
from judgments.assignment.serving import MOST_AHEAD, finish, serve
from judgments.joining import join
from judgments.models import Annotator
from judgments.refusal import Refusal, unknown_token


class JoinThrottle(SimpleRateThrottle):
    """Counted in each process's memory: no address is stored, and it works without Redis."""

    cache = LocMemCache("joins", {"OPTIONS": {"MAX_ENTRIES": 5000}})
    rate = "600/minute"

    def get_cache_key(self, request: Any, view: Any) -> str:
        return f"{hash((view.kwargs['slug'], self.get_ident(request)))}"


def _malformed(message: str) -> Refusal:
    return Refusal(400, "malformed", message)


def _ahead(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= MOST_AHEAD:
        raise _malformed(f"ahead must be a whole number from 0 to {MOST_AHEAD}.")
    return value


def _sent_answer(body: dict[str, Any]) -> SentAnswer:
    """Checked by hand: a serializer would cost as much as storing the answer."""
    trial, choice = body.get("trial"), body.get("choice")
    response_ms, left_tab = body.get("response_ms"), body.get("left_tab", False)
    if type(trial) is not int:
        raise _malformed("trial must be the id of a trial.")
    if type(choice) is not list or any(type(index) is not int for index in choice):
        raise _malformed("choice must be a list of indexes into the trial's options.")
    if type(left_tab) is not bool:
        raise _malformed("left_tab must be true or false.")
    if (details := body.get("details")) is not None and not (
        type(details) is dict and all(type(text) is str for text in details.values())
    ):
        raise _malformed("details must be an object of texts.")
    if response_ms is None:
        return SentAnswer(trial, choice, None, left_tab, details)
    if type(response_ms) not in (int, float) or not 0 <= response_ms <= LONGEST_RESPONSE_MS:
        raise _malformed("response_ms must be a number of milliseconds.")
    return SentAnswer(trial, choice, round(response_ms), left_tab, details)


class JoinView(AnnotatorView):
    authentication_classes = []

    @described("Consent, and get a token and the first trial", JoinedSerializer, JoinSerializer)
    def post(self, request: Any, slug: str) -> Reply:
        if not JoinThrottle().allow_request(request, self):
            raise Refusal(429, "too_many", "Too many people joined from here. Try again shortly.")
        body = json_body(request)
        if body.get("consent") is not True:
            raise Refusal(400, "no_consent", "Joining needs consent: true.")
        form = JoinSerializer(data=body)
        if not form.is_valid():
            raise _malformed(f"These fields are not valid: {', '.join(form.errors)}.")
        fields = form.validated_data
        joined = join(
            arrival=arrive(slug, request.GET.dict() | fields.get("entry", {})),
            token=fields.get("token", ""),
            key=fields.get("key", ""),
            consent_version=fields.get("consent_version", ""),
            details=fields.get("details"),
        )
        if not isinstance(joined, str):
            return {"token": ""} | exit_reply(joined)
        step = serve(token=joined, ahead=fields.get("ahead", 0))
        return {"token": joined, "participant": step.state.person.pseudonym} | step_reply(step)


class AnswerView(AnnotatorView):
    @described("Answer a trial, and get the next", request=SentAnswerSerializer)
    def post(self, request: HttpRequest) -> Reply:
        token, body = bearer_token(request), json_body(request)
        sent, ahead = _sent_answer(body), _ahead(body.get("ahead", 0))
        step = serve(token=token, ahead=ahead, action=lambda state: record(state, sent))
        return step_reply(step)


class TrialView(AnnotatorView):
    @described("Get the current trial", parameters=[AHEAD])
    def get(self, request: HttpRequest) -> Reply:
        token, digits = bearer_token(request), request.GET.get("ahead", "0")
        ahead = _ahead(int(digits) if digits.isdecimal() and len(digits) < 4 else None)
        return step_reply(serve(token=token, ahead=ahead))


class FinishView(AnnotatorView):
    @described("Stop here, and get the exit")
    def post(self, request: HttpRequest) -> Reply:
        return step_reply(serve(token=bearer_token(request), action=finish))


class WithdrawView(AnnotatorView):
    @described("Delete your answers, keeping what is needed to pay you")
    def post(self, request: HttpRequest) -> Reply:
        return step_reply(serve(token=bearer_token(request), action=erasure.withdraw))


class EraseView(AnnotatorView):
    @described("Delete everything about you")
    def post(self, request: HttpRequest) -> Reply:
        if not (person := Annotator.objects.filter(token=bearer_token(request)).first()):
            raise unknown_token()
        erasure.erase(annotator=person)
        return exit_reply(exits.unpaid_exit(person.study.protocol, exits.ERASED, person.platform))
