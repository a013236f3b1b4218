"""The sentences of a rank-two study, its candidate sets, and uploaded methods."""

from django.db import models

from experiments.models import Study, staged_study_key

# The label of all gold: `text` paraphrases `source`, and its `distractors` hide it.
PARAPHRASE = "paraphrase"


def register_of(study: Study) -> list[str]:
    """The lemmas by which the study's sentence pool is chosen."""
    return study.options.get("register", [])


class Sentence(models.Model):
    """A sentence in a rank-two study's pool."""

    study = staged_study_key("sentences")
    text = models.TextField()
    digest = models.CharField(max_length=32)  # sentences can be too long to index
    # The researcher's own, for its sets as a source: each a text, or one for each candidate's text.
    columns = models.JSONField(null=True, blank=True)
    struck = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_sentence")]

    def __str__(self) -> str:
        return self.text


class Candidate(models.Model):
    """One row of the candidate sets. Items are made of these rows, less what is struck out."""

    study = staged_study_key("candidates")
    source = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    variant = models.PositiveIntegerField(default=0)  # tells apart the sets of one source
    methods = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.sentence)


class Method(models.Model):
    """A researcher's own similarity method, as the best candidates that it gives each source."""

    study = staged_study_key("own_methods")
    name = models.CharField(max_length=30)
    scores = models.JSONField()  # source -> [[candidate, score], ...], best first
    graded = models.BooleanField()  # whether scores compare across sources

    def __str__(self) -> str:
        return self.name
