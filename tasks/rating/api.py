"""The API for a rating study's sets, lists and blocks, and its results by item and participant."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from experiments.endpoints.steps import DONE, DesignView
from experiments.pages.replies import only_for
from judgments.assignment.lists import places
from judgments.assignment.sql import Sql
from phraselab.design.rating.sets import DESIGNS, PRACTICE
from tasks.rating.apps import KEY
from tasks.rating.breakdown import breakdown
from tasks.rating.choosing import arrange_set, set_block_instructions
from tasks.rating.forms import LONGEST_NAME
from tasks.rating.stored import arrangement_of, experiments_of, stored_sets


def _figure(help_text: str = "") -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


class MaterialSetSerializer(serializers.Serializer):
    name = serializers.CharField()
    design = serializers.ChoiceField(list(DESIGNS), required=False)
    factors = serializers.DictField(
        child=serializers.DictField(child=serializers.CharField(max_length=LONGEST_NAME)),
        required=False,
        help_text="For each factor, the level of each condition.",
    )
    conditions = serializers.ListField(child=serializers.CharField(), read_only=True)
    items = serializers.IntegerField(read_only=True)


class RatingListSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    finished = serializers.IntegerField(help_text="People who finished it, and are not excluded.")
    at_work = serializers.IntegerField()
    items = serializers.ListField(child=serializers.IntegerField(), help_text="Their ids.")


class BlocksSerializer(serializers.Serializer):
    instructions = serializers.DictField(
        child=serializers.CharField(allow_blank=True), help_text="Markdown, by block."
    )


class RatedTextSerializer(serializers.Serializer):
    set = serializers.CharField()
    item = serializers.CharField()
    condition = serializers.CharField()
    text = serializers.CharField()
    answers = serializers.IntegerField()
    mean, sd, z = _figure(), _figure(), _figure()
    pooled, low, high = _figure("Not in experiments."), _figure(), _figure()


class RaterSerializer(serializers.Serializer):
    participant = serializers.CharField()
    list = serializers.IntegerField(allow_null=True)
    answers = serializers.IntegerField()
    mean, sd = _figure(), _figure()
    agreement = _figure("The correlation with everybody else's means.")
    understood = _figure("The share of comprehension questions answered rightly.")


class RatingView(DesignView):
    """Not found, unless the study is a rating study."""

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        only_for(self.study, KEY)


class MaterialSets(RatingView, ListAPIView):
    """A rating study's experiments, fillers and practice items."""

    serializer_class = MaterialSetSerializer

    def get_queryset(self) -> Any:
        sets = stored_sets(self.study)
        factors = experiments_of(self.study, sets)
        return [
            {"name": each.name, "design": each.design, "factors": factors.get(each.name, {})}
            | {"conditions": each.conditions, "items": len(each.items)}
            for each in sets
        ]

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        """Choose a set's design, or name its factors."""
        return self.logged(arrange_set(study=self.study, **self.sent()))


class RatingLists(RatingView, ListAPIView):
    """A rating study's lists, and how far each is."""

    serializer_class = RatingListSerializer

    def get_queryset(self) -> Any:
        sets = [each for each in stored_sets(self.study) if each.design != PRACTICE]
        return [
            {"number": number, **people._asdict()}
            | {"items": [material.id for each in sets for material in each.on_list(number)]}
            for number, people in places(Sql(), self.study.pk, self.study.lists).items()
        ]


class BlockInstructions(RatingView):
    """The instructions that are shown before each block of a list."""

    serializer_class = BlocksSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"instructions": arrangement_of(self.study).blocks})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(set_block_instructions(study=self.study, **self.sent()))


class RatedTexts(RatingView, ListAPIView):
    """Each text's ratings in the latest analysis."""

    serializer_class = RatedTextSerializer

    def get_queryset(self) -> Any:
        return breakdown(self.study, "items")


class Raters(RatingView, ListAPIView):
    """Each participant's ratings in the latest analysis."""

    serializer_class = RaterSerializer

    def get_queryset(self) -> Any:
        return breakdown(self.study, "participants")


urlpatterns = [
    path("material-sets/", MaterialSets.as_view()),
    path("lists/", RatingLists.as_view()),
    path("blocks/", BlockInstructions.as_view()),
    path("ratings/by-item/", RatedTexts.as_view()),
    path("ratings/by-participant/", Raters.as_view()),
]
