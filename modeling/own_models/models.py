"""A researcher's saved model, with its latest fit."""

from django.db import models
from django.urls import reverse

from experiments.models import Study
from phraselab.formula.syntax import LONGEST

DEFINITION = ("name", "formula", "family", "reml", "means", "against")


class OwnModel(models.Model):
    """A formula that is refitted to the answers of the study's latest result."""

    class Family(models.TextChoices):
        BINOMIAL = "binomial", "Binomial: yes or no"
        ORDINAL = "ordinal", "Ordinal: points on a scale"
        GAUSSIAN = "gaussian", "Gaussian: a measurement"

    study = models.ForeignKey(Study, models.CASCADE, related_name="own_models")
    name = models.CharField(max_length=60)
    formula = models.TextField(max_length=LONGEST, help_text="In lme4's notation.")
    family = models.CharField(max_length=10, choices=Family)
    reml = models.BooleanField("use REML (Gaussian only)", default=False)
    means = models.CharField(
        "marginal means of",
        max_length=200,
        blank=True,
        help_text="Predictors, with commas between. If empty, the model's first categories.",
    )
    against = models.CharField(
        "compare with", max_length=60, blank=True, help_text="Another saved model, by its name."
    )
    version = models.PositiveIntegerField(default=1)  # a fit of an earlier version is dropped
    fitted = models.JSONField(null=True, blank=True)  # see fitting.py
    fitted_stamp = models.CharField(max_length=100, default="")  # that of the result it followed

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_model_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("own-model", args=[self.study.slug, self.pk])

    @property
    def definition(self) -> dict:
        """What the researcher chose."""
        return {name: getattr(self, name) for name in DEFINITION}

    @property
    def job_key(self) -> str:
        """Names the jobs that fit this version."""
        return f"own-model:{self.pk}:{self.version}"


def copy_models(original: Study, clone: Study) -> None:
    """Give a clone the same models, not yet fitted."""
    models = original.own_models.defer("fitted")
    OwnModel.objects.bulk_create(OwnModel(study=clone, **model.definition) for model in models)
