"""The word lists of a forced-choice study, and where its predictors came from."""

from django.db import models

from experiments.models import Study, staged_study_key

ACCEPTABLE, DEVIANT = "acceptable", "deviant"  # the labels of gold phrases
WORDS = ("modifier", "head")  # the fields of `Stimulus` that hold a phrase's adjective and noun
PROMPT_NAMES = ("question", "context")  # what else a file may call its column prompt


class Word(models.Model):
    """An entry in the lists that stimuli are generated from."""

    class Role(models.TextChoices):
        ADJECTIVE = "adjective"
        NOUN = "noun"

    study = staged_study_key("words")
    role = models.CharField(max_length=10, choices=Role)
    text = models.TextField()
    frequency = models.BigIntegerField(default=0)
    sensitive = models.BooleanField(default=False)
    struck = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class PredictorSource(models.Model):
    """The build of the corpus's space that a study's stored predictors came from."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="predictor_source")
    stamp = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.stamp
