"""A corpus, and the sets of scored phrases that its predictions can be trained on."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from accounts.models import Shared, Team
from phraselab.corpus.phrase_reader import PhraseReader, WordOrder, open_reader


class Corpus(Shared):
    """A corpus's record. Its tokens, space and sentence index are folders of arrays."""

    name = models.SlugField(max_length=50, unique=True)
    ready = models.BooleanField(default=False, help_text="Whether its tokens are stored.")
    tokens = models.BigIntegerField(default=0)
    sentences = models.BigIntegerField(default=0)
    reading = models.JSONField(default=dict, help_text="The settings its files are read with.")
    summary = models.JSONField(default=dict, help_text="Its files, formats and commonest words.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus-detail", args=[self.name])

    @property
    def job_key(self) -> str:
        return f"add-corpus-{self.pk}"

    @property
    def phrase_reader(self) -> PhraseReader:
        """Its word order and lemmas. An English corpus saves none, and needs none."""
        if self.reader_file.exists():
            return open_reader(self.reader_file, self.reader_file.stat().st_mtime_ns)
        return PhraseReader(WordOrder(bool(self.reading.get("adjective_after_noun"))))

    @property
    def adjective_after_noun(self) -> bool:
        return self.phrase_reader.order.after

    @property
    def reader_file(self) -> Path:
        return self.folder / "phrase-reader.json"

    @property
    def folder(self) -> Path:
        return settings.PHRASELAB_HOME / "corpora" / f"{self.pk}-{self.name}"

    @property
    def upload_folder(self) -> Path:
        return self.folder / "upload"

    @property
    def store_folder(self) -> Path:
        return self.folder / "store"

    @property
    def space_folder(self) -> Path:
        return self.folder / "space"

    @property
    def sentence_folder(self) -> Path:
        return self.folder / "sentences"


def reader_of(corpus: Corpus | None) -> PhraseReader:
    """How a study with this corpus, or with none, reads its phrases."""
    return corpus.phrase_reader if corpus else PhraseReader()


class ScoreSet(models.Model):
    """Scored phrases to train a prediction on. The phrases and the model are files."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="score_sets")
    team = models.ForeignKey(
        Team, models.CASCADE, related_name="+", help_text="Who may use it or see that it exists."
    )
    name = models.CharField(max_length=200, help_text="Of its folder, and in links.")
    title = models.TextField()
    phrases = models.IntegerField()
    simulated = models.BooleanField(default=False)
    stamp = models.CharField(max_length=64, help_text="A hash of its scores.")
    trained_stamp = models.CharField(max_length=64, blank=True, help_text="Of those trained on.")
    trained_space = models.CharField(
        max_length=64, blank=True, help_text="When the space that it was trained on was built."
    )

    class Meta:
        ordering = ["title", "name"]
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="one_score_set")]

    def __str__(self) -> str:
        return self.title
