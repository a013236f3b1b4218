"""Stimuli and gold: uploading, generating and reviewing them."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from common.api import valid
from experiments.access import StudyAPIView
from experiments.design import generation, materials
from experiments.design.gold import gold_of, review_gold
from experiments.design.interface import design_of
from experiments.design.uploads import store_upload
from experiments.endpoints import serializers
from experiments.endpoints.steps import (
    DONE,
    STEP,
    ChangeView,
    DesignView,
    QueueView,
    Searchable,
    reply,
)
from phraselab.errors import InputError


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
    """The study's materials: the texts that its items are made of."""

    serializer_class = serializers.MaterialSerializer

    def get_queryset(self) -> QuerySet:
        return design_of(self.study.task).materials(self.study)


class ClearStimuli(DesignView):
    @extend_schema(request=None, responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Remove all materials, and the items made of them."""
        return self.logged(materials.clear_design(study=self.study))


class ReviewStimuli(ChangeView):
    """Strike out or restore; or, once real answers exist, withdraw."""

    serializer_class, change = serializers.ReviewSerializer, materials.review


class GoldRows(Searchable):
    """Approved gold, and proposals."""

    serializer_class = serializers.GoldSerializer

    def get_queryset(self) -> QuerySet:
        return gold_of(self.study)


class ProposeGold(QueueView):
    """Propose gold, which is not used until it is approved."""

    serializer_class, start = serializers.ProposeGoldSerializer, generation.propose_gold_for


class ReviewGold(ChangeView):
    """Approve proposals, or remove gold."""

    serializer_class, change = serializers.GoldReviewSerializer, review_gold
