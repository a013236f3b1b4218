"""A study, what it shows, and the materials that those items were made from."""

import random
import secrets
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar, Unpack

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from accounts.models import Shared, SharedQuerySet
from experiments.history import SettingsVersion  # noqa: F401 (registers it)
from experiments.protocol import ConsentVersion, Protocol  # noqa: F401 (registers them)
from experiments.provenance import Provenance
from experiments.registry import Task, task_choices, task_named

MAX_TEXT_LENGTH = 20_000
MAX_OVERLAP = 10_000
MAX_SEED = 2**31 - 1
MAX_ID = 2**63 - 1


def new_preview_key() -> str:
    """The secret in a study's preview link."""
    return secrets.token_urlsafe(16)


def new_shuffle() -> float:
    """A random number that gives an item its place among equally wanted ones."""
    return random.random()


class State(models.TextChoices):
    DRAFT = "draft"
    PREVIEW = "preview"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Kind(models.TextChoices):
    REAL = "real"
    GOLD = "gold"
    PRACTICE = "practice"
    QUIZ = "quiz"


class SeenStudies(models.Manager.from_queryset(SharedQuerySet)):  # type: ignore[misc]
    """The studies that exist for users: not those being built or removed."""

    def get_queryset(self) -> SharedQuerySet:
        return super().get_queryset().filter(unseen=False)


def staged_study_key(related_name: str, **options: Any) -> Any:
    """The `study` of rows that an edit can stage, under an id that no study has (see `edits`)."""
    return models.ForeignKey(
        "experiments.Study",
        models.CASCADE,
        related_name=related_name,
        db_constraint=False,
        **options,
    )


class Study(Shared):
    """One task with its materials and settings. Its rules for people are its `protocol`."""

    slug = models.SlugField(
        "short name", max_length=60, unique=True, help_text="Annotators see it in their link."
    )
    title = models.CharField(max_length=200)
    task = models.CharField(max_length=20, choices=task_choices)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    simulated = models.BooleanField(default=False)
    corpus = models.ForeignKey(
        "corpora.Corpus", models.PROTECT, null=True, blank=True, related_name="studies"
    )
    seed = models.PositiveIntegerField(
        default=1,
        validators=[MaxValueValidator(MAX_SEED)],
        help_text="The same seed and settings give the same stimuli and pairs.",
    )
    overlap = models.PositiveIntegerField(
        "answers per item",
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_OVERLAP)],
        help_text="How many different people answer each item.",
    )
    # If its design has lists, each is answered whole, by `overlap` people. Otherwise 0.
    lists = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
    # Whether dealing leaves even the `reversible` items in their stored order.
    fixed_sides = models.BooleanField(
        "keep ready pairs on their sides",
        default=False,
        help_text="For options such as Yes and No. Otherwise each ready pair is shown in both "
        "orders equally often, so that a liking for one side cancels out.",
    )
    planned_answers = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000_000)],
        help_text="Results are marked interim until this many answers. Empty means all of them.",
    )
    pay_per_answer = models.DecimalField(
        max_digits=8,
        decimal_places=4,
        default=Decimal(0),
        validators=[MinValueValidator(Decimal(0))],
        help_text="In whole units: 0.02 is two cents. Used for costs and payment lists.",
    )
    currency = models.CharField(
        max_length=3,
        default="USD",
        validators=[RegexValidator(r"^[A-Z]{3}\Z", "Use three capital letters, such as EUR.")],
    )
    provenance = models.JSONField(default=dict, blank=True)  # see experiments.provenance
    sensitive_words = models.JSONField(null=True, blank=True)  # null means the built-in list
    options = models.JSONField(default=dict, blank=True)  # the settings that only its task has
    preview_key = models.CharField(max_length=32, default=new_preview_key)
    revision = models.PositiveIntegerField(default=0)
    edits = models.PositiveIntegerField(default=0, db_default=0, editable=False)  # how many so far
    created_at = models.DateTimeField(auto_now_add=True)
    unseen = models.BooleanField(default=False, editable=False)  # being built or removed
    # Names the form that made it, so that sending that form twice makes one study.
    creation_key = models.CharField(max_length=64, null=True, unique=True, editable=False)

    objects: ClassVar[Any] = SeenStudies()
    with_unseen = models.Manager()

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("study-overview", args=[self.slug])

    @property
    def task_app(self) -> Task:
        return task_named(self.task)

    @property
    def folder(self) -> Path:
        return settings.PHRASELAB_HOME / "studies" / str(self.pk)

    def record(self, **facts: Unpack[Provenance]) -> None:
        """Add to the record of how the stimuli were made. An edit has its own `record`."""
        self.provenance = {**self.provenance, **facts}
        self.save(update_fields=["provenance"])

    def touch(self) -> None:
        """Note that something other than a new answer has changed the results."""
        Study.with_unseen.filter(pk=self.pk).update(revision=F("revision") + 1)
        self.refresh_from_db(fields=["revision"])


class Stimulus(models.Model):
    """A text that a study's items are made of, with its predictors and its scores."""

    class StruckBy(models.TextChoices):
        HAND = "hand"
        WORD = "word"  # it returns when its word does
        REPLACEMENT = "replacement"  # out of the design, but somebody may still answer its item

    study = staged_study_key("stimuli")
    text = models.TextField()  # unique in its study, but too long for an index to say so
    columns = models.JSONField(null=True, blank=True)  # see experiments.design.own_columns
    # Its two lemmas, if its task reads it as a word that another modifies. Else both are blank.
    modifier = models.TextField(blank=True, default="")
    head = models.TextField(blank=True, default="")
    struck = models.BooleanField(default=False)
    struck_by = models.CharField(max_length=12, choices=StruckBy, blank=True, default="")
    expected_count = models.FloatField(null=True, blank=True)
    predictors = models.JSONField(default=dict, blank=True)  # computed from the corpus
    uploaded = models.JSONField(default=dict, blank=True)  # the researcher's own predictors
    shown = models.PositiveIntegerField(default=0)
    chosen = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0, db_default=0)  # times picked as the worst
    pooled = models.FloatField(null=True, blank=True)
    low = models.FloatField(null=True, blank=True)
    high = models.FloatField(null=True, blank=True)
    converged = models.BooleanField(default=True)  # whether the pooling behind those three settled

    def __str__(self) -> str:
        return self.text


def _stimulus_key() -> Any:
    return models.ForeignKey(
        Stimulus,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )


class Item(models.Model):
    """One question: an optional prompt (`source`) and its options. Its task adds the real ones."""

    study = staged_study_key("items", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REAL)
    source = models.TextField(blank=True, default="")
    options = models.JSONField()  # texts
    methods = models.JSONField(default=list, blank=True)  # per option, the methods that chose it
    # A person gets at most one item of a group. Without one, the item is a group by itself.
    group = models.PositiveIntegerField(null=True, blank=True)
    condition = models.TextField(blank=True, default="", db_default="")
    columns = models.JSONField(null=True, blank=True)  # see experiments.design.own_columns
    # What only its task knows of it. Annotators are sent the part under the key "shown".
    details = models.JSONField(null=True, blank=True)
    correct = models.PositiveSmallIntegerField(null=True, blank=True)
    feedback = models.TextField(blank=True, default="")
    retired = models.BooleanField(default=False)
    replaced = models.BooleanField(default=False)  # retired for good, by a new design
    # Dealing shows its options reversed half the time, which `turned` keeps count of.
    reversible = models.BooleanField(default=False)
    # Which of the study's imports of judgments added it, so that undoing that can remove it.
    import_number = models.PositiveIntegerField(null=True, blank=True)
    # A real pair's stimuli. Checks or indexes would multiply the time to store a large design.
    left = _stimulus_key()
    right = _stimulus_key()
    target = models.PositiveIntegerField(default=1)  # answers wanted
    taken = models.IntegerField(default=0)  # counted answers and live leases
    turned = models.IntegerField(default=0, db_default=0)  # of those, with the options reversed
    answered = models.IntegerField(default=0)  # counted answers
    shuffle = models.FloatField(default=new_shuffle)  # breaks ties at random

    class Meta:
        indexes = [
            # The last fields of these two let a search, a sort or a sum read the index alone.
            models.Index(
                fields=["study", "kind", "retired", "id", "left", "right", "target", "answered"],
                name="items_by_kind",
            ),
            models.Index(
                fields=["study", "taken", "shuffle", "target", "answered"],
                condition=Q(kind="real", retired=False, answered__lt=F("target")),
                name="unfinished_items",
            ),
            models.Index(
                fields=["study", "kind", "shuffle"],
                condition=Q(retired=False) & Q(correct__isnull=False),
                name="known_items",
            ),
            models.Index(
                fields=["study", "group"], condition=Q(group__isnull=False), name="items_by_group"
            ),
        ]

    def __str__(self) -> str:
        return self.source or " | ".join(self.options)


class Gold(models.Model):
    """Material with a known answer, from which its task makes gold, practice and quiz items."""

    class Origin(models.TextChoices):
        UPLOADED = "uploaded"
        PROPOSED = "proposed"

    study = staged_study_key("gold")
    text = models.TextField()
    label = models.CharField(max_length=10)  # what is known of `text`, in its task's terms
    source = models.TextField(blank=True, default="")
    distractors = models.JSONField(default=list, blank=True)
    approved = models.BooleanField(default=True)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.UPLOADED)
    discarded = models.BooleanField(default=False)  # a proposal that is not to be made again

    def __str__(self) -> str:
        return self.text

    @property
    def subject(self) -> str:
        """What it asks about: its source, or else its own text."""
        return self.source or self.text

    @property
    def texts(self) -> list[str]:
        """Everything of it that an annotator may be shown."""
        return [self.subject, self.text, *self.distractors]


class UnfinishedEdit(models.Model):
    """Marks a study whose edit is under way, or was when its process died (see `edits`)."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    committed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Edit of study {self.study_id}"


class EditStep(models.Model):
    """A small write that an edit still owes. The transaction that makes it deletes this row."""

    edit = models.ForeignKey(UnfinishedEdit, models.CASCADE, related_name="steps")
    function = models.CharField(max_length=200)
    arguments = models.TextField()  # JSON

    def __str__(self) -> str:
        return self.function
