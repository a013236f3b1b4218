"""The API for a rank-two study's register, candidate sets and uploaded methods."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from experiments.access import StudyAPIView
from experiments.endpoints.serializers import (
    number,
    seed,
)
from experiments.endpoints.steps import OwnNamesView, QueueView, WordsView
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


class Register(WordsView):
    """The words by which a rank-two study's sentence pool is chosen."""

    read, save = register_of, requests.set_register


class ProposeRegister(QueueView):
    """Replace the register with one proposed from the corpus."""

    serializer_class, start = ProposeRegisterSerializer, requests.propose_register


class GenerateSets(QueueView):
    """Make candidate sets in place of the present ones."""

    serializer_class, start = GenerateSetsSerializer, requests.generate_sets


class Agreement(StudyAPIView, ListAPIView):
    """The share of candidates that each two methods have in common."""

    serializer_class = AgreementSerializer

    def get_queryset(self) -> Any:
        return agreement_table(self.study)


class Methods(OwnNamesView):
    """The similarity methods that you uploaded."""

    read, remove = method_names, remove_method


urlpatterns = [
    path("register/", Register.as_view()),
    path("register/propose/", ProposeRegister.as_view()),
    path("sets/generate/", GenerateSets.as_view()),
    path("sets/agreement/", Agreement.as_view()),
    path("methods/", Methods.as_view()),
]
