"""The API for a study's current and past results, and its report."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from modeling.freshness import latest_result, request_refit
from modeling.models import Result
from modeling.summary import summarise
from modeling.views import report_file


class ResultSerializer(serializers.ModelSerializer):
    class Meta:
        model = Result
        fields = ["id", "created_at", "judgments", "digest", "versions", "effects"]


class CurrentResults(StudyAPIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Any, slug: str) -> Response:
        """The latest analysis, as `phraselab study results --json` gives it."""
        if result := latest_result(self.study):
            return Response(summarise(result))
        raise NotFound("Nothing has been analysed yet.")

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Any, slug: str) -> Response:
        """Refit now, if the analysis is out of date."""
        return Response(JobSerializer(request_refit(self.study, request.user)).data, status=202)


class ResultHistory(StudyAPIView, ListAPIView):
    """The stored results with their effects, newest first."""

    serializer_class = ResultSerializer

    def get_queryset(self) -> QuerySet[Result]:
        return self.study.results.readable().defer("analysis", "answer_ids")


class PastResult(StudyAPIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Any, slug: str, result_id: int) -> Response:
        """One stored analysis."""
        return Response(summarise(get_object_or_404(self.study.results, pk=result_id)))


class Report(StudyAPIView):
    @extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Any, slug: str) -> HttpResponse:
        """The report, as one self-contained HTML file."""
        return report_file(self.study)


views = [
    path("results/", CurrentResults.as_view()),
    path("results/history/", ResultHistory.as_view()),
    path("results/history/<int:result_id>/", PastResult.as_view()),
    path("report/", Report.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/", include(views))]
