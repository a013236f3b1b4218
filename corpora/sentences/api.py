"""The API for indexing a corpus's sentences and comparing two texts."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Role
from corpora.access import CorpusAPIView
from corpora.sentences import actions
from jobs.api import JobSerializer


class SentencePairSerializer(serializers.Serializer):
    left = serializers.CharField(max_length=actions.LONGEST_TEXT)
    right = serializers.CharField(max_length=actions.LONGEST_TEXT)


class ExpectedWordSerializer(serializers.Serializer):
    word = serializers.CharField()
    probability = serializers.FloatField()


class WordPositionSerializer(serializers.Serializer):
    word = serializers.CharField()
    expected = ExpectedWordSerializer(many=True)


class ComparedTextSerializer(serializers.Serializer):
    text = serializers.CharField()
    unknown = serializers.ListField(child=serializers.CharField(), help_text="Not in the corpus.")
    positions = WordPositionSerializer(many=True)


class SentenceComparisonSerializer(serializers.Serializer):
    bigram = serializers.FloatField(allow_null=True)
    vectorbag = serializers.FloatField(allow_null=True)
    compexp = serializers.FloatField(allow_null=True)
    left = ComparedTextSerializer()
    right = ComparedTextSerializer()


class SentenceIndexSerializer(serializers.Serializer):
    built = serializers.BooleanField()


class SentenceComparison(CorpusAPIView):
    serializer_class = SentenceComparisonSerializer

    @extend_schema(parameters=[SentencePairSerializer])
    def get(self, request: Request, name: str) -> Response:
        """Three similarities of two texts, and the words most expected at each position."""
        corpus, pair = self.corpus(), SentencePairSerializer(data=request.query_params)
        pair.is_valid(raise_exception=True)
        return Response(actions.compare_pair(corpus=corpus, **pair.validated_data))


class SentenceIndexView(CorpusAPIView):
    serializer_class = SentenceIndexSerializer

    def get(self, request: Request, name: str) -> Response:
        """Whether the index that comparisons need has been built."""
        return Response({"built": actions.is_indexed(self.corpus())})

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Build the index."""
        job = actions.start_indexing(corpus=self.corpus(Role.EDITOR), user=request.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("corpora/<slug:name>/sentences/compare/", SentenceComparison.as_view()),
    path("corpora/<slug:name>/sentences/index/", SentenceIndexView.as_view()),
]
