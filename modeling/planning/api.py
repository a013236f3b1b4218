"""A study's plan in the API."""

from typing import Any

from django import forms
from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from modeling.planning.forms import assumption_fields
from modeling.planning.models import Plan
from modeling.planning.plans import (
    checked_assumptions,
    latest_plan,
    plan_basis,
    request_plan,
    why_outdated,
)


class AssumptionsSerializer(serializers.Serializer):
    """What is left out comes from the study, or from the defaults for its task."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: _like(field) for name, field in assumption_fields().items()}


def _like(field: Any) -> serializers.Field:
    kind = (
        serializers.FloatField if isinstance(field, forms.FloatField) else serializers.IntegerField
    )
    return kind(
        required=False,
        allow_null=not field.required,
        min_value=field.min_value,
        max_value=field.max_value,
        help_text=f"{field.label}. {field.help_text}".strip(),
    )


class PlannedSizeSerializer(serializers.Serializer):
    per_item = serializers.IntegerField(help_text="The size, as its task counts it for each item.")
    planned = serializers.BooleanField(help_text="Whether this is the study's own size.")
    judgments = serializers.IntegerField()
    answers = serializers.IntegerField(help_text="With gold and excluded answers.")
    power = serializers.FloatField()
    by_items = serializers.ListField(
        child=serializers.DictField(),
        required=False,
        help_text="The `power` with other numbers of `items`, where the task gives it.",
    )
    reliability = serializers.FloatField()
    pooled_reliability = serializers.FloatField(required=False, help_text="If the task pools.")
    items_needed = serializers.IntegerField(
        required=False, help_text="For 80% power at this `per_item`, where the task can tell."
    )
    finding = serializers.CharField(required=False, help_text="The planned size, in sentences.")
    hours = serializers.FloatField(help_text="On the clock.")
    work_hours = serializers.FloatField(help_text="Summed over annotators.")
    cost = serializers.FloatField()


class PlanSerializer(serializers.Serializer):
    items = serializers.IntegerField(help_text="How many units were planned for, such as texts.")
    currency = serializers.CharField()
    assumptions = AssumptionsSerializer()
    sizes = PlannedSizeSerializer(many=True)
    created_at = serializers.DateTimeField()
    outdated = serializers.SerializerMethodField(help_text="Why it is out of date; else empty.")

    def get_outdated(self, plan: Plan) -> str:
        return why_outdated(plan, plan_basis(plan.study))


class StudyPlan(StudyAPIView):
    serializer_class = PlanSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The latest plan: simulated power, reliability, hours and cost at each size."""
        if not (plan := latest_plan(self.study)):
            raise Http404("This study has not been planned yet.")
        return Response(PlanSerializer(plan).data)

    @extend_schema(request=AssumptionsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Simulate the study."""
        given = AssumptionsSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        assumptions = checked_assumptions(self.study, given.validated_data)
        job = request_plan(study=self.study, assumptions=assumptions, user=request.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [path("studies/<slug:slug>/plan/", StudyPlan.as_view())]
