from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from accounts.models import Shared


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
    def adjective_after_noun(self) -> bool:
        return bool(self.reading.get("adjective_after_noun"))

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
