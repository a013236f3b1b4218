"""The researcher's API for progress, people, answers, gold and payments."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from accounts.models import Role
from common.api import Paging, valid
from common.listing import LargePaginator, narrow
from experiments.access import StudyAPIView
from judgments.erasure import erase
from judgments.monitor import serializers, tables
from judgments.monitor.attention import concerns
from judgments.monitor.progress import progress
from judgments.monitor.views import find_annotator
from judgments.pay.accounts import statement
from judgments.pay.ledger import bonuses_for_answers, record_payments
from judgments.quality.exclusion import exclude, reinstate
from judgments.quality.gold_health import gold_health, retire_gold


class StudyProgress(StudyAPIView):
    """Progress, pace, cost and what needs attention."""

    serializer_class = serializers.ProgressSerializer

    def get(self, request: Any, slug: str) -> Response:
        now = progress(self.study)
        summary = asdict(now) | {"concerns": concerns(self.study, now)}
        return Response(self.get_serializer(summary).data)


class LargePaging(Paging):
    django_paginator_class = LargePaginator


class RowList(StudyAPIView, ListAPIView):
    columns: tables.SearchAndSorts
    pagination_class = LargePaging

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return narrow(queryset, self.request.GET, self.columns.search, self.columns.sorts)


@extend_schema(parameters=[serializers.AnnotatorQuery])
class Annotators(RowList):
    """Annotators. Sort by annotator, status, answers, gold, time or seen."""

    serializer_class = serializers.AnnotatorSerializer

    @property
    def columns(self) -> tables.SearchAndSorts:  # type: ignore[override]
        return tables.annotator_columns(self.study, self.request.user)

    def get_queryset(self) -> QuerySet:
        return tables.annotators(self.study, self.request.GET.get("show", ""))


@extend_schema(parameters=[serializers.SearchQuery])
class Questions(RowList):
    """The real items. Sort by item, answers or wanted."""

    serializer_class, columns = serializers.QuestionSerializer, tables.ITEMS

    def get_queryset(self) -> QuerySet:
        return tables.items(self.study, self.request.GET.get("q", ""))


@extend_schema(parameters=[serializers.AnswerQuery])
class AnswerList(RowList):
    """Single answers, newest first. Sort by when, time or gold."""

    serializer_class, columns = serializers.StoredAnswerSerializer, tables.ANSWERS

    def get_queryset(self) -> QuerySet:
        which = valid(serializers.AnswerQuery(data=self.request.GET))
        which.pop("sort", None)
        return tables.answers(self.study, **which)


class OneAnnotator(StudyAPIView):
    serializer_class = serializers.AnnotatorDetailSerializer

    def get(self, request: Any, slug: str, annotator_id: int) -> Response:
        """One annotator, with every exclusion and reinstatement."""
        return Response(self.get_serializer(find_annotator(self.study, annotator_id)).data)

    @extend_schema(request=serializers.DecisionSerializer)
    def put(self, request: Any, slug: str, annotator_id: int) -> Response:
        """Exclude or reinstate. Their answers are kept either way."""
        annotator = find_annotator(self.study, annotator_id)
        decision = valid(serializers.DecisionSerializer(data=request.data))
        action = exclude if decision["excluded"] else reinstate
        action(annotator=annotator, reason=decision["reason"], user=request.user)
        return Response(self.get_serializer(annotator).data)

    def delete(self, request: Any, slug: str, annotator_id: int) -> Response:
        """Erase the person and their answers, for good."""
        erase(annotator=find_annotator(self.study, annotator_id), user=request.user)
        return Response(status=204)


class GoldHealthList(StudyAPIView, ListAPIView):
    """How good annotators do on each piece of gold."""

    serializer_class = serializers.GoldHealthSerializer

    def get_queryset(self) -> Any:
        return gold_health(self.study)

    @extend_schema(
        request=serializers.RetirementSerializer, responses=serializers.RetirementSerializer
    )
    def post(self, request: Any, slug: str) -> Response:
        """Retire or restore gold items, and recompute everyone's accuracy."""
        wanted = valid(serializers.RetirementSerializer(data=request.data))
        return Response({"changed": retire_gold(study=self.study, user=request.user, **wanted)})


class Payments(StudyAPIView, ListAPIView):
    """Who is to be approved and paid."""

    role = Role.EDITOR
    serializer_class = serializers.PaymentSerializer

    def get_queryset(self) -> Any:
        return statement(self.study).people

    @extend_schema(request=serializers.PaidListSerializer, responses={204: None})
    def post(self, request: Any, slug: str) -> Response:
        """Record bonuses and approvals. Sending the same again records nothing more."""
        sent = valid(serializers.PaidListSerializer(data=request.data))
        counts = {row["annotator_id"]: row["answers"] for row in sent.get("paid", ())}
        bonuses = bonuses_for_answers(self.study, counts)
        bonuses |= {row["id"]: row["bonus"] for row in sent.get("bonuses", ())}
        approved = sent.get("approved", ())
        record_payments(study=self.study, bonuses=bonuses, approved=approved, user=request.user)
        return Response(status=204)


views = [
    path("progress/", StudyProgress.as_view()),
    path("annotators/", Annotators.as_view()),
    path("annotators/<int:annotator_id>/", OneAnnotator.as_view()),
    path("questions/", Questions.as_view()),
    path("answers/", AnswerList.as_view()),
    path("gold-health/", GoldHealthList.as_view()),
    path("payments/", Payments.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/", include(views))]
