"""The API for the systems that a study compares, and their outputs."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from common.api import valid
from experiments.design.generation import require_task
from experiments.endpoints.steps import DONE, DesignView, Searchable
from tasks.compare.apps import KEY
from tasks.compare.census import count_outputs, count_systems
from tasks.compare.models import Output
from tasks.compare.outputs import drop_system


class OutputSerializer(serializers.ModelSerializer):
    class Meta:
        model = Output
        fields = ["id", "prompt", "system", "text", "columns", "struck"]


class SystemQuery(serializers.Serializer):
    system = serializers.CharField()


class SystemCountsSerializer(SystemQuery):
    outputs = serializers.IntegerField()
    empty = serializers.IntegerField()
    pairs = serializers.IntegerField()


class SystemsSerializer(serializers.Serializer):
    systems = SystemCountsSerializer(many=True)
    prompts = serializers.IntegerField()
    outputs = serializers.IntegerField()
    empty = serializers.IntegerField()
    possible_pairs = serializers.IntegerField(help_text="Of outputs that differ.")
    identical_pairs = serializers.IntegerField(help_text="They are never shown.")


class Outputs(Searchable):
    """What each system wrote for each prompt. Their ids are those of the study's stimuli."""

    serializer_class = OutputSerializer

    def get_queryset(self) -> QuerySet:
        return self.study.outputs.all()


class Systems(DesignView):
    serializer_class = SystemsSerializer

    def get(self, request: Any, slug: str) -> Response:
        """The systems in the design, with counts of their outputs and pairs."""
        require_task(self.study, KEY)
        return Response(count_outputs(self.study) | {"systems": count_systems(self.study)})

    @extend_schema(parameters=[SystemQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        """Strike out a system's outputs; or, once real answers exist, withdraw them."""
        name = valid(SystemQuery(data=request.query_params))["system"]
        return self.logged(drop_system(study=self.study, name=name))


urlpatterns = [path("outputs/", Outputs.as_view()), path("systems/", Systems.as_view())]
