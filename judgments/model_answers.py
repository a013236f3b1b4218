"""A language model's answers. They have a table of their own, which no quota, pay or test reads."""

from django.db import models

from experiments.models import Item, Kind, Study
from judgments.imported import Import, WithoutUnseenImports


class ModelAnswerQuerySet(models.QuerySet["ModelAnswer"]):
    def of(self, study: Study) -> "ModelAnswerQuerySet":
        """Those to items that the study still has."""
        return self.filter(study=study, item__kind=Kind.REAL)


class ModelAnswer(models.Model):
    """One answer to a real item, by the model that its import names."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="model_answers")
    imported = models.ForeignKey(Import, models.CASCADE, related_name="+")
    # Unlike a person's answer, it does not keep its item from being replaced or deleted.
    item = models.ForeignKey(
        Item, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    order = models.JSONField()  # as in `Answer`
    choice = models.JSONField()

    objects = WithoutUnseenImports.from_queryset(ModelAnswerQuerySet)()

    def __str__(self) -> str:
        return f"A model's answer to item {self.item_id}"
