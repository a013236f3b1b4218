"""Stored analyses."""

from django.db import models

from experiments.models import Study
from modeling.ethics.models import Registration  # noqa: F401 (registers it)
from modeling.own_models.models import OwnModel  # noqa: F401 (registers it)
from modeling.planning.models import Plan  # noqa: F401 (registers it)

# Raised whenever stored analyses would be misread or misleading, so that every study is refitted.
FORMAT = 2


class ResultQuerySet(models.QuerySet["Result"]):
    def readable(self) -> "ResultQuerySet":
        """The results in today's format, with which their stamps begin."""
        return self.filter(stamp__startswith=f"{FORMAT}/")


class Result(models.Model):
    """One analysis of a study, with what is needed to compute it again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="results")
    created_at = models.DateTimeField(auto_now_add=True)
    stamp = models.CharField(max_length=100)  # the study's state when it began; see freshness.py
    judgments = models.PositiveIntegerField()
    answer_ids = models.BinaryField()  # packed by modeling.answers
    digest = models.CharField(max_length=64)  # of everything that the analysis read
    versions = models.JSONField()
    analysis = models.JSONField()
    effects = models.JSONField()  # the few numbers that are charted as answers accumulate

    objects = ResultQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Result {self.pk}"
