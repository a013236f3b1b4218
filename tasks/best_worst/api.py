"""The API for a best-worst study's tuples and scores."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from experiments.endpoints.steps import RebuildView
from experiments.models import Stimulus
from judgments.monitor.api import RowList
from judgments.monitor.serializers import SearchQuery
from tasks.best_worst import pages
from tasks.best_worst.apps import KEY


class TextScoreSerializer(serializers.ModelSerializer):
    """A text with its counts and scores."""

    best = serializers.IntegerField()
    worst = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True, help_text="(best - worst) / shown")

    class Meta:
        model = Stimulus
        fields = [
            *("id", "text", "shown", "best", "worst", "score", "pooled", "low", "high"),
            *("converged", "columns"),
        ]


@extend_schema(parameters=[SearchQuery])
class TextScores(RowList):
    """Best-worst scores, as of the latest refit. Sort by text, shown, best, worst, score or
    pooled."""

    serializer_class, columns = TextScoreSerializer, pages.COLUMNS

    def get_queryset(self) -> QuerySet:
        """Other tasks score their texts in other ways."""
        texts = pages.scored(self.study)
        return texts if self.study.task == KEY else texts.none()


class RebuildTuples(RebuildView):
    """Build a best-worst study's tuples afresh from the texts that are not struck out."""

    rebuild = pages.request_rebuild


urlpatterns = [
    path("texts/", TextScores.as_view()),
    path("tuples/rebuild/", RebuildTuples.as_view()),
]
