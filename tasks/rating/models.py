"""What a rating study keeps beside its items."""

from django.db import models

from experiments.models import Study


class Arrangement(models.Model):
    """What the researcher said on the Design page, where the spreadsheet is silent."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    designs = models.JSONField(default=dict)  # by set
    # By set, pairs of a factor's name and its level in each condition. JSON keeps no order of keys.
    factors = models.JSONField(default=dict)
    blocks = models.JSONField(default=dict)  # instructions in Markdown, by block

    def __str__(self) -> str:
        return f"Arrangement of study {self.study_id}"


class Breakdown(models.Model):
    """The latest analysis by item and by participant: too long to keep with every result."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    items = models.JSONField(default=dict)  # a list for each column
    participants = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Breakdown of study {self.study_id}"
