"""The record of each file of answers that was imported into a study."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models import staged_study_key


class Import(models.Model):
    """One imported file. Its answers and people point here, and are seen only while it stands."""

    class State(models.TextChoices):
        WRITING = "writing"
        IMPORTED = "imported"
        UNDONE = "undone"

    study = staged_study_key("imports")
    number = models.PositiveIntegerField()  # within the study, from 1
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    # The file itself is not kept: it may hold addresses, and people who are erased later.
    file = models.CharField(max_length=255)
    # The language model whose answers it holds, as `ModelAnswer`s. Empty if they are people's.
    model = models.CharField(max_length=100, blank=True, default="", db_default="")
    digests = models.JSONField(default=dict)  # of the file and its parts, to know them again
    columns = models.JSONField(default=dict)  # field -> the file's column
    options = models.JSONField(default=dict)  # how codes, dates and people were to be read
    notes = models.JSONField(default=list)
    answers = models.PositiveIntegerField(default=0)  # added
    people = models.PositiveIntegerField(default=0)  # who gave those answers
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_import")]

    def __str__(self) -> str:
        return f"import {self.number} ({self.file})"


def import_field() -> Any:
    """The import that added a row. Without an index or a constraint, it slows no answer down."""
    return models.ForeignKey(
        Import, models.CASCADE, null=True, related_name="+", db_index=False, db_constraint=False
    )


class WithoutUnseenImports(models.Manager):
    """Leaves out the rows of an import that is still being written, or has been undone.

    A large import is written in many short transactions, and appears at once with its state.
    """

    def get_queryset(self) -> models.QuerySet:
        unseen = Import.objects.exclude(state=Import.State.IMPORTED).values("pk")
        return super().get_queryset().exclude(imported__in=unseen)
