"""A study's document, preregistration and retention in the API."""

from django.http import HttpResponse
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Role
from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from judgments.retention.period import retention_status, set_period
from judgments.retention.purging import request_purge
from modeling.ethics.document import freeze, set_aims
from modeling.ethics.summary import summarise_ethics
from modeling.ethics.views import document_file

_HTML = {(200, "text/html"): OpenApiTypes.STR}


class DepartureSerializer(serializers.Serializer):
    subject = serializers.CharField()
    registered = serializers.CharField()
    actual = serializers.CharField()


class RegistrationSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="1 is the preregistration; the rest amend it.")
    title = serializers.CharField()
    frozen_at = serializers.DateTimeField()
    sha256 = serializers.CharField(help_text="Of the document's bytes.")
    reason = serializers.CharField(allow_blank=True)
    answers = serializers.IntegerField(help_text="Stored when it was frozen.")
    removed_answers = serializers.IntegerField(help_text="Withdrawn, erased or undone before.")
    departures = DepartureSerializer(many=True)


class EthicsSerializer(serializers.Serializer):
    aims = serializers.CharField(allow_blank=True, help_text="Aims and hypotheses, in Markdown.")
    registrations = RegistrationSerializer(many=True, read_only=True)


class FreezeSerializer(serializers.Serializer):
    reason = serializers.CharField(default="", allow_blank=True, help_text="For an amendment.")


class RetentionSerializer(serializers.Serializer):
    days = serializers.IntegerField(allow_null=True, help_text="After closing; null for no period.")
    ends_at = serializers.DateTimeField(read_only=True, allow_null=True)
    purged_at = serializers.DateTimeField(read_only=True, allow_null=True)
    warning = serializers.BooleanField(read_only=True, help_text="Whether the warning has begun.")
    summary = serializers.CharField(read_only=True)


class PurgeSerializer(serializers.Serializer):
    confirmation = serializers.CharField(help_text="The study's short name.")


def _given(kind: type[serializers.Serializer], request: Request) -> dict:
    serializer = kind(data=request.data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class StudyEthics(StudyAPIView):
    serializer_class = EthicsSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The aims, the frozen documents, and every departure from each."""
        return Response(summarise_ethics(self.study))

    def put(self, request: Request, slug: str) -> Response:
        """Set the aims."""
        aims = _given(EthicsSerializer, request)["aims"]
        set_aims(study=self.study, text=aims, user=request.user)
        return self.get(request, slug)


class DraftDocument(StudyAPIView):
    @extend_schema(operation_id="studies_ethics_draft_retrieve", responses=_HTML)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The document for an ethics board, for the study as it stands."""
        return document_file(self.study, None)


class FrozenDocument(StudyAPIView):
    @extend_schema(responses=_HTML)
    def get(self, request: Request, slug: str, number: int) -> HttpResponse:
        """A frozen document, byte for byte."""
        return document_file(self.study, number)


class Freezing(StudyAPIView):
    @extend_schema(request=FreezeSerializer, responses=RegistrationSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Freeze the document: as the preregistration, or with a reason as an amendment."""
        frozen = freeze(study=self.study, user=request.user, **_given(FreezeSerializer, request))
        return Response(summarise_ethics(self.study)["registrations"][frozen.number - 1])


class StudyRetention(StudyAPIView):
    serializer_class = RetentionSerializer
    to_change = Role.OWNER

    def get(self, request: Request, slug: str) -> Response:
        """For how long platform ids and typed texts are kept."""
        return Response(RetentionSerializer(retention_status(self.study)).data)

    def put(self, request: Request, slug: str) -> Response:
        """Set or clear the period."""
        set_period(study=self.study, user=request.user, **_given(RetentionSerializer, request))
        return self.get(request, slug)


class IdRemoval(StudyAPIView):
    to_change = Role.OWNER

    @extend_schema(request=PurgeSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Remove every platform id and typed text of a closed study, for good."""
        job = request_purge(study=self.study, user=request.user, **_given(PurgeSerializer, request))
        return Response(JobSerializer(job).data, status=202)


views = [
    path("", StudyEthics.as_view()),
    path("document/", DraftDocument.as_view()),
    path("document/<int:number>/", FrozenDocument.as_view()),
    path("freeze/", Freezing.as_view()),
    path("retention/", StudyRetention.as_view()),
    path("remove-ids/", IdRemoval.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/ethics/", include(views))]
