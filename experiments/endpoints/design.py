"""Stimuli and gold: uploading, generating and reviewing them."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from common.api import valid
from experiments.access import StudyAPIView
from experiments.design import generation, materials
from experiments.design.gold import gold_of, review_gold
from experiments.design.sensitive import sensitive_words
from experiments.design.uploads import store_upload
from experiments.endpoints import serializers
from experiments.endpoints.steps import DONE, QUEUED, STEP, DesignView, Searchable, reply
from experiments.task_types.registry import TASK_TYPES
from phraselab.errors import InputError
from tasks.forced_choice.phrases import requests, words
from tasks.forced_choice.phrases.predictors import own_predictors, remove_predictor
from tasks.rank_two.sentences import requests
from tasks.rank_two.sentences.candidates import agreement_table
from tasks.rank_two.sentences.own_methods import method_names, remove_method


class Uploads(StudyAPIView):
    serializer_class, parser_classes = serializers.StudyUploadSerializer, [MultiPartParser]

    @extend_schema(responses=STEP)
    def post(self, request: Any, slug: str) -> Response:
        """Add a table, all of it or none. A large one is stored by a job."""
        sent = serializers.StudyUploadSerializer(data=request.data)
        data = valid(sent)
        upload = sent.staged()
        try:
            result = store_upload(
                study=self.study,
                user=request.user,
                kind=data["kind"],
                upload=upload,
                header=sent.has_header,
                encoding=sent.named_encoding,
                mapping=sent.mapping,
                name=data["name"],
            )
        except InputError:
            upload.discard()
            raise
        return reply(result)


class Stimuli(Searchable):
    """The study's phrases or sentences."""

    serializer_class = serializers.MaterialSerializer

    def get_queryset(self) -> QuerySet:
        return TASK_TYPES[self.study.task].materials(self.study)


class ClearStimuli(DesignView):
    @extend_schema(request=None, responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Remove all phrases or sentences, and the items made of them."""
        return self.logged(materials.clear_design(study=self.study))


class ReviewStimuli(DesignView):
    serializer_class = serializers.ReviewSerializer

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Strike out or restore; or, once real answers exist, withdraw."""
        return self.logged(materials.review(study=self.study, **self.sent()))


class GeneratePhrases(DesignView):
    serializer_class = serializers.GeneratePhrasesSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Draw unattested phrases from the corpus in place of the present ones, and pair them."""
        return reply(requests.generate_phrases(study=self.study, user=request.user, **self.sent()))


class RebuildPairs(DesignView):
    @extend_schema(request=None, responses=STEP)
    def post(self, request: Any, slug: str) -> Response:
        """Make the balanced design afresh."""
        return reply(requests.rebuild(study=self.study, user=request.user))


class Words(Searchable):
    """The adjectives and nouns that phrases are generated from."""

    serializer_class = serializers.WordSerializer

    def get_queryset(self) -> QuerySet:
        return self.study.words.all()


class ListWords(DesignView):
    serializer_class = serializers.WordListSizesSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """List the corpus's most frequent adjectives and nouns."""
        return reply(requests.list_words(study=self.study, user=request.user, **self.sent()))


class ReviewWords(DesignView):
    serializer_class = serializers.WordReviewSerializer

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Strike words out or restore them, with their phrases."""
        return self.logged(words.review_words(study=self.study, **self.sent()))


class SensitiveWords(DesignView):
    """The words that generation leaves out. DELETE returns to the built-in list."""

    serializer_class = serializers.WordListSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"words": sensitive_words(self.study)})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(words.set_sensitive_words(study=self.study, **self.sent()))

    @extend_schema(responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        return self.logged(words.set_sensitive_words(study=self.study, words=None))


class Register(DesignView):
    """The words by which a rank-two study's sentence pool is chosen."""

    serializer_class = serializers.WordListSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"words": self.study.register})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(requests.set_register(study=self.study, **self.sent()))


class ProposeRegister(DesignView):
    serializer_class = serializers.ProposeRegisterSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Replace the register with one proposed from the corpus."""
        return reply(requests.propose_register(study=self.study, user=request.user, **self.sent()))


class GenerateSets(DesignView):
    serializer_class = serializers.GenerateSetsSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Make candidate sets in place of the present ones."""
        return reply(requests.generate_sets(study=self.study, user=request.user, **self.sent()))


class Agreement(StudyAPIView, ListAPIView):
    """The share of candidates that each two methods have in common."""

    serializer_class = serializers.AgreementSerializer

    def get_queryset(self) -> Any:
        return agreement_table(self.study)


class Predictors(DesignView):
    """The predictors that you uploaded."""

    serializer_class = serializers.OwnNamesSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"names": own_predictors(self.study)})

    @extend_schema(parameters=[serializers.OwnNameQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        query = valid(serializers.OwnNameQuery(data=request.query_params))
        return self.logged(remove_predictor(study=self.study, **query))


class Methods(DesignView):
    """The similarity methods that you uploaded."""

    serializer_class = serializers.OwnNamesSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"names": method_names(self.study)})

    @extend_schema(parameters=[serializers.OwnNameQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        query = valid(serializers.OwnNameQuery(data=request.query_params))
        return self.logged(remove_method(study=self.study, **query))


class GoldRows(Searchable):
    """Approved gold, and proposals."""

    serializer_class = serializers.GoldSerializer

    def get_queryset(self) -> QuerySet:
        return gold_of(self.study)


class ProposeGold(DesignView):
    serializer_class = serializers.ProposeGoldSerializer

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        """Propose gold, which is not used until it is approved."""
        return reply(
            generation.propose_gold_for(study=self.study, user=request.user, **self.sent())
        )


class ReviewGold(DesignView):
    serializer_class = serializers.GoldReviewSerializer

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Approve proposals, or remove gold."""
        return self.logged(review_gold(study=self.study, **self.sent()))
