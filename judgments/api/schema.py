"""The shapes of the annotator API, for the OpenAPI description and for checking a join."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers

from judgments.api.base import TOKEN, AnnotatorToken
from judgments.assignment.recording import LONGEST_RESPONSE_MS
from judgments.assignment.serving import MOST_AHEAD
from judgments.exits import NEXT, PAY, REASONS

AHEAD_HELP = "How many further trials to lease, so that the next can be shown at once."
AHEAD = OpenApiParameter(
    "ahead", {"type": "integer", "minimum": 0, "maximum": MOST_AHEAD}, description=AHEAD_HELP
)


class AnnotatorTokenScheme(OpenApiAuthenticationExtension):
    """Describes annotators' tokens in the API's schema."""

    target_class = AnnotatorToken
    name = "annotatorToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The token from joining."}


def _ahead() -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, min_value=0, max_value=MOST_AHEAD, help_text=AHEAD_HELP
    )


def _short_texts(help_text: str) -> serializers.DictField:
    text = serializers.CharField(max_length=500, allow_blank=True)
    return serializers.DictField(child=text, required=False, help_text=help_text)


class JoinSerializer(serializers.Serializer):
    consent = serializers.BooleanField(help_text="Must be true.")
    consent_version = serializers.CharField(
        required=False, max_length=16, help_text="The version shown; refused if it has changed."
    )
    entry = _short_texts("The entry link's parameters. They may also be in this request's query.")
    details = _short_texts("`native_language`, `country` and answers to optional questions.")
    key = serializers.CharField(
        required=False,
        min_length=24,
        max_length=200,
        help_text="A random secret. Joining again with it gives the same annotator.",
    )
    token = serializers.RegexField(f"^{TOKEN}$", required=False, help_text="To resume.")
    ahead = _ahead()


class SentAnswerSerializer(serializers.Serializer):
    trial = serializers.IntegerField()
    choice = serializers.ListField(
        child=serializers.IntegerField(min_value=0),
        help_text="Indexes into the trial's options, best first. Empty for a tie, where allowed.",
    )
    response_ms = serializers.FloatField(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=LONGEST_RESPONSE_MS,
        help_text="By default, the time since the trial was handed out or the last one ended.",
    )
    left_tab = serializers.BooleanField(required=False)
    details = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="What the task takes besides the choice, such as `comment`.",
    )
    ahead = _ahead()


class TrialSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    options = serializers.ListField(child=serializers.CharField())
    ties = serializers.BooleanField(required=False, help_text="Whether `choice` may be empty.")
    markdown = serializers.BooleanField(required=False, help_text="Whether `html` is given.")
    html = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The options, rendered safely."
    )
    phase = serializers.ChoiceField(["practice", "quiz", "quiz_again"], required=False)
    block = serializers.CharField(required=False, help_text="Of the person's list.")
    expected = serializers.IntegerField(required=False, help_text="Practice only.")
    expected_choice = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Practice only, where every pick has to be right: the whole choice.",
    )
    accepted = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Practice on a scale only: every point that fits.",
    )
    feedback = serializers.CharField(required=False, allow_blank=True, help_text="Practice only.")


class ExitSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(REASONS)
    code = serializers.CharField(allow_blank=True)
    url = serializers.CharField(allow_blank=True)
    platform = serializers.CharField(allow_blank=True)
    pay = serializers.ChoiceField(PAY, help_text="Whether and how the visit is paid.")
    next = serializers.ChoiceField(NEXT, help_text="What the person should do now.")


class NextStepSerializer(serializers.Serializer):
    status = serializers.ChoiceField(["working", "wait", "done", "stopped", "full"])
    trial = TrialSerializer(allow_null=True)
    ahead = TrialSerializer(many=True, required=False)
    answered = serializers.IntegerField(required=False, help_text="In this session.")
    session_length = serializers.IntegerField(required=False, help_text="Of this person's batch.")
    paused = serializers.BooleanField(required=False, help_text="Why the status is `wait`.")
    exit = ExitSerializer(required=False)


class JoinedSerializer(NextStepSerializer):
    token = serializers.CharField(allow_blank=True, help_text="Empty if turned away.")
    participant = serializers.CharField(required=False, help_text="Their pseudonym.")


class AnnotatorRefusalSerializer(serializers.Serializer):
    detail = serializers.CharField()
    code = serializers.CharField()


def described(
    summary: str, reply: type = NextStepSerializer, request: Any = None, **more: Any
) -> Any:
    """A decorator that documents an annotator endpoint, with the refusals that all share."""
    refusals = {
        409: "It conflicts with what is stored; `code` says how.",
        429: "Too many people joined from this address. Try again shortly.",
        503: "The database is unavailable. Send the same request again.",
    }
    responses = {
        status: OpenApiResponse(AnnotatorRefusalSerializer, text)
        for status, text in refusals.items()
    }
    return extend_schema(
        summary=summary,
        tags=["annotating"],
        request={"application/json": request} if request else None,
        responses={200: reply, **responses},
        **more,
    )
