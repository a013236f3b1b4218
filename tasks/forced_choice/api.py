"""The API for a forced-choice study's phrases, word lists and predictors."""

from typing import Any

from django.db.models import QuerySet
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from common.api import valid
from experiments.design.sensitive import sensitive_words
from experiments.endpoints.serializers import (
    CorpusName,
    OwnNameQuery,
    OwnNamesSerializer,
    WordListSerializer,
    ids,
    number,
    seed,
)
from experiments.endpoints.steps import DONE, QUEUED, STEP, DesignView, Searchable, reply
from tasks.forced_choice.models import Word
from tasks.forced_choice.phrases import requests, words
from tasks.forced_choice.phrases.predictors import own_predictors, remove_predictor
from tasks.forced_choice.phrases.scores import ScoreList
from tasks.forced_choice.surprisal.api import StudySurprisal


class WordSerializer(serializers.ModelSerializer):
    class Meta:
        model = Word
        exclude = ["study"]


class WordReviewSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["strike", "restore"])
    ids = ids()


class WordListSizesSerializer(serializers.Serializer):
    adjectives = number(requests.ADJECTIVES)
    nouns = number(requests.NOUNS)


class GeneratePhrasesSerializer(WordListSizesSerializer):
    count = number(requests.PHRASES)
    seed = seed()
    veto = serializers.ListField(child=CorpusName(), required=False, max_length=20)


class GeneratePhrases(DesignView):
    serializer_class = GeneratePhrasesSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Draw unattested phrases from the corpus in place of the present ones, and pair them."""
        return reply(requests.generate_phrases(study=self.study, user=request.user, **self.sent()))


class RebuildPairs(DesignView):
    @extend_schema(request=None, responses=STEP)
    def post(self, request: Any, slug: str) -> Response:
        """Make the balanced design afresh."""
        return reply(requests.rebuild(study=self.study, user=request.user))


class WordListView(Searchable):
    """The adjectives and nouns that phrases are generated from."""

    serializer_class = WordSerializer

    def get_queryset(self) -> QuerySet:
        return self.study.words.all()


class ListWords(DesignView):
    serializer_class = WordListSizesSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """List the corpus's most frequent adjectives and nouns."""
        return reply(requests.list_words(study=self.study, user=request.user, **self.sent()))


class ReviewWords(DesignView):
    serializer_class = WordReviewSerializer

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Strike words out or restore them, with their phrases."""
        return self.logged(words.review_words(study=self.study, **self.sent()))


class SensitiveWords(DesignView):
    """The words that generation leaves out. DELETE returns to the built-in list."""

    serializer_class = WordListSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"words": sensitive_words(self.study)})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(words.set_sensitive_words(study=self.study, **self.sent()))

    @extend_schema(responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        return self.logged(words.set_sensitive_words(study=self.study, words=None))


class Predictors(DesignView):
    """The predictors that you uploaded."""

    serializer_class = OwnNamesSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"names": own_predictors(self.study)})

    @extend_schema(parameters=[OwnNameQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        query = valid(OwnNameQuery(data=request.query_params))
        return self.logged(remove_predictor(study=self.study, **query))


_of_a_study = [
    path("phrases/generate/", GeneratePhrases.as_view()),
    path("pairs/rebuild/", RebuildPairs.as_view()),
    path("words/", WordListView.as_view()),
    path("words/generate/", ListWords.as_view()),
    path("words/review/", ReviewWords.as_view()),
    path("sensitive-words/", SensitiveWords.as_view()),
    path("predictors/", Predictors.as_view()),
    path("scores/", ScoreList.as_view()),
    path("surprisal/", StudySurprisal.as_view()),
]
urlpatterns = [path("studies/<slug:slug>/", include(_of_a_study))]
