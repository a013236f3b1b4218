"""The API for a forced-choice study's phrases, word lists and predictors."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from experiments.design.sensitive import sensitive_words
from experiments.endpoints.serializers import (
    CorpusName,
    ids,
    number,
    seed,
)
from experiments.endpoints.steps import (
    DONE,
    ChangeView,
    OwnNamesView,
    QueueView,
    RebuildView,
    Searchable,
    WordsView,
)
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


class GeneratePhrases(QueueView):
    """Draw unattested phrases from the corpus in place of the present ones, and pair them."""

    serializer_class, start = GeneratePhrasesSerializer, requests.generate_phrases


class RebuildPairs(RebuildView):
    """Make the balanced design afresh."""

    rebuild = requests.rebuild


class WordListView(Searchable):
    """The adjectives and nouns that phrases are generated from."""

    serializer_class = WordSerializer

    def get_queryset(self) -> QuerySet:
        return self.study.words.all()


class ListWords(QueueView):
    """List the corpus's most frequent adjectives and nouns."""

    serializer_class, start = WordListSizesSerializer, requests.list_words


class ReviewWords(ChangeView):
    """Strike words out or restore them, with their phrases."""

    serializer_class, change = WordReviewSerializer, words.review_words


class SensitiveWords(WordsView):
    """The words that generation leaves out. DELETE returns to the built-in list."""

    read, save = sensitive_words, words.set_sensitive_words

    @extend_schema(responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        return self.logged(words.set_sensitive_words(study=self.study, words=None))


class Predictors(OwnNamesView):
    """The predictors that you uploaded."""

    read, remove = own_predictors, remove_predictor


urlpatterns = [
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
