"""The API for a rank-two study's register, candidate sets and uploaded methods."""

from typing import Any

from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from common.api import valid
from experiments.access import StudyAPIView
from experiments.endpoints.serializers import (
    OwnNameQuery,
    OwnNamesSerializer,
    WordListSerializer,
    number,
    seed,
)
from experiments.endpoints.steps import DONE, QUEUED, DesignView, reply
from tasks.rank_two.models import register_of
from tasks.rank_two.sentences import requests
from tasks.rank_two.sentences.candidates import agreement_table
from tasks.rank_two.sentences.own_methods import method_names, remove_method


class ProposeRegisterSerializer(serializers.Serializer):
    size = number(requests.REGISTER)


class GenerateSetsSerializer(serializers.Serializer):
    size = number(requests.POOL)
    keep = number(requests.KEPT)
    own_pool = serializers.BooleanField(
        default=False, help_text="Use the study's sentences as they are."
    )
    seed = seed()


class AgreementSerializer(serializers.Serializer):
    first = serializers.CharField()
    second = serializers.CharField()
    before = serializers.FloatField(allow_null=True)
    after = serializers.FloatField(allow_null=True)
    now = serializers.FloatField(allow_null=True)


class Register(DesignView):
    """The words by which a rank-two study's sentence pool is chosen."""

    serializer_class = WordListSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"words": register_of(self.study)})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(requests.set_register(study=self.study, **self.sent()))


class ProposeRegister(DesignView):
    serializer_class = ProposeRegisterSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Replace the register with one proposed from the corpus."""
        return reply(requests.propose_register(study=self.study, user=request.user, **self.sent()))


class GenerateSets(DesignView):
    serializer_class = GenerateSetsSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Make candidate sets in place of the present ones."""
        return reply(requests.generate_sets(study=self.study, user=request.user, **self.sent()))


class Agreement(StudyAPIView, ListAPIView):
    """The share of candidates that each two methods have in common."""

    serializer_class = AgreementSerializer

    def get_queryset(self) -> Any:
        return agreement_table(self.study)


class Methods(DesignView):
    """The similarity methods that you uploaded."""

    serializer_class = OwnNamesSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"names": method_names(self.study)})

    @extend_schema(parameters=[OwnNameQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        query = valid(OwnNameQuery(data=request.query_params))
        return self.logged(remove_method(study=self.study, **query))


_of_a_study = [
    path("register/", Register.as_view()),
    path("register/propose/", ProposeRegister.as_view()),
    path("sets/generate/", GenerateSets.as_view()),
    path("sets/agreement/", Agreement.as_view()),
    path("methods/", Methods.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/", include(_of_a_study))]
