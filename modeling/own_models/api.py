"""A study's own models in the API."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from common.api import valid
from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from modeling.own_models.forms import known_table
from modeling.own_models.models import DEFINITION, OwnModel
from modeling.own_models.saving import checked_form, delete_model, save_model
from modeling.own_models.scheduling import request_fit, result_stamp
from modeling.own_models.summary import summarise_model


class OwnModelSerializer(serializers.ModelSerializer):
    """A new model needs a formula and, until answers have been analysed, a family."""

    current = serializers.BooleanField(read_only=True, help_text="Fitted to the latest result.")
    result = serializers.JSONField(read_only=True, allow_null=True, help_text="Or its `error`.")
    job = JobSerializer(read_only=True, required=False, help_text="After saving, if it is fitted.")

    class Meta:
        model = OwnModel
        fields = ["id", *DEFINITION, "current", "result", "job"]
        extra_kwargs = {name: {"required": False} for name in ("name", "family")}


class _Models(StudyAPIView):
    serializer_class = OwnModelSerializer
    pagination_class = None

    def save(self, request: Any, model: OwnModel | None) -> dict[str, Any]:
        given = valid(OwnModelSerializer(data=request.data, partial=model is not None))
        model = save_model(checked_form(self.study, given, model), request.user)
        job = request_fit(model, request.user)
        summary = summarise_model(model, result_stamp(self.study))
        return summary | ({"job": JobSerializer(job).data} if job else {})


class OwnModels(_Models):
    @extend_schema(responses=OwnModelSerializer(many=True))
    def get(self, request: Any, slug: str) -> Response:
        """The saved models, each with its latest fit."""
        stamp = result_stamp(self.study)
        return Response([summarise_model(model, stamp) for model in self.study.own_models.all()])

    def post(self, request: Any, slug: str) -> Response:
        """Save a model and start fitting it. It is refitted as answers arrive."""
        return Response(self.save(request, None), status=201)


class OneModel(_Models):
    def model(self) -> OwnModel:
        return get_object_or_404(self.study.own_models, pk=self.kwargs["model_id"])

    def get(self, request: Any, slug: str, model_id: int) -> Response:
        """One model, with its latest fit."""
        return Response(summarise_model(self.model(), result_stamp(self.study)))

    def patch(self, request: Any, slug: str, model_id: int) -> Response:
        """Change the model, and fit it again."""
        return Response(self.save(request, self.model()))

    def delete(self, request: Any, slug: str, model_id: int) -> Response:
        """Delete the model."""
        delete_model(self.model(), request.user)
        return Response(status=204)


class TableColumns(StudyAPIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Any, slug: str) -> Response:
        """The `columns` that a formula can use, and a first `formula` and `family`."""
        if table := known_table(self.study):
            return Response(table)
        raise NotFound("No answers have been analysed yet.")


views = [
    path("", OwnModels.as_view()),
    path("columns/", TableColumns.as_view()),
    path("<int:model_id>/", OneModel.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/models/", include(views))]
