import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models import Item, Study
from experiments.protocol import ConsentVersion, Platform


def new_pseudonym() -> str:
    # The leading letter keeps spreadsheets from reading it as a number.
    return f"p{secrets.token_hex(5)}"


def new_token() -> str:
    return secrets.token_hex(24)


class Status(models.TextChoices):
    """Everything but `working` is an exit, with its own text on the annotator's page."""

    WORKING = "working"
    COMPLETED = "completed"
    LEFT = "left", "Left early"
    STOPPED = "stopped"
    SCREENED_OUT = "screened_out", "Screened out"
    FAILED_QUIZ = "failed_quiz", "Failed the quiz"
    FULL = "full", "Found no work"
    WITHDRAWN = "withdrawn"


class Flag(models.TextChoices):
    SPEEDING = "speeding"
    ONE_SIDE = "one_side", "Always one side"
    LEAVES_TAB = "leaves_tab", "Leaves the tab"


class AnnotatorQuerySet(models.QuerySet["Annotator"]):
    def enrolled(self, study: Study) -> "AnnotatorQuerySet":
        """The study's people, without the researchers' previews."""
        return self.filter(study=study, preview=False)


class Annotator(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="annotators", db_index=False)
    pseudonym = models.CharField(max_length=100, default=new_pseudonym)
    preview = models.BooleanField(default=False)
    status = models.CharField(max_length=12, choices=Status, default=Status.WORKING)
    joined_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    consent = models.ForeignKey(ConsentVersion, models.RESTRICT, null=True, related_name="+")
    details = models.JSONField(default=dict)  # screening and demographic answers

    # Private: the token and session never leave the installation, the id only in payment lists.
    token = models.CharField(max_length=48, default=new_token)
    platform = models.CharField(max_length=20, choices=Platform, default=Platform.OPEN)
    platform_id = models.CharField(max_length=100, blank=True)
    platform_session = models.CharField(max_length=100, blank=True)

    excluded = models.BooleanField(default=False)
    # A researcher's decision to exclude or reinstate stands; the gold rule leaves it alone.
    decided_by_hand = models.BooleanField(default=False)
    flags = models.JSONField(default=list)  # values of Flag

    answers = models.PositiveIntegerField(default=0)  # real and gold
    real_answers = models.PositiveIntegerField(default=0)
    gold_seen = models.PositiveIntegerField(default=0)  # without retired gold
    gold_right = models.PositiveIntegerField(default=0)
    timed_answers = models.PositiveIntegerField(default=0)
    total_ms = models.PositiveBigIntegerField(default=0)
    fast_answers = models.PositiveIntegerField(default=0)
    first_picks = models.PositiveIntegerField(default=0)  # chose the option shown first
    last_picks = models.PositiveIntegerField(default=0)
    tab_leaves = models.PositiveIntegerField(default=0)  # trials during which they left the tab
    withdrawn_answers = models.PositiveIntegerField(default=0)  # deleted, but still paid for
    paid_answers = models.PositiveIntegerField(default=0)

    # Assignment's own state, read and written through judgments.assignment.seat.
    dealt = models.PositiveIntegerField(default=0)
    hand = models.JSONField(default=list)
    training = models.JSONField(default=dict)
    session_start = models.PositiveIntegerField(default=0)
    holding = models.BooleanField(default=False)
    lease_until = models.FloatField(default=0)

    objects = AnnotatorQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["token"], name="one_token"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "platform", "platform_id"],
                condition=~models.Q(platform_id=""),
                name="one_participant",
            ),
        ]
        indexes = [
            models.Index(fields=["study"], condition=models.Q(holding=True), name="lease_holders")
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def gold_accuracy(self) -> float | None:
        return self.gold_right / self.gold_seen if self.gold_seen else None

    @property
    def mean_ms(self) -> float | None:
        return self.total_ms / self.timed_answers if self.timed_answers else None

    @property
    def flag_labels(self) -> list[str]:
        return [Flag(flag).label for flag in self.flags]


class AnswerQuerySet(models.QuerySet["Answer"]):
    def counted(self, study: Study) -> "AnswerQuerySet":
        """The answers that fill quotas and enter the analysis."""
        return self.filter(study=study, gold=False, annotator__excluded=False)


class Answer(models.Model):
    """An answer to a real or gold item. Previews, practice and the quiz store none."""

    # No database constraint: checking it would make every answer lock the study's row.
    study = models.ForeignKey(
        Study, models.CASCADE, related_name="answers", db_index=False, db_constraint=False
    )
    item = models.ForeignKey(Item, models.RESTRICT, related_name="answers", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, db_index=False)
    number = models.PositiveIntegerField()  # its place among this person's trials, from 1
    order = models.JSONField()  # indexes into item.options, as shown
    choice = models.JSONField()  # indexes into item.options, best first
    gold = models.BooleanField(default=False)
    correct = models.BooleanField(null=True)  # gold only
    late = models.BooleanField(default=False)  # arrived after its lease had ended
    response_ms = models.PositiveIntegerField(null=True)
    answered_at = models.DateTimeField(null=True, default=timezone.now)  # imports may not say

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "number"], name="one_answer_per_trial")
        ]
        indexes = [
            models.Index(fields=["study", "id"], name="answers_in_order"),
            models.Index(fields=["item", "annotator"], name="answers_by_item"),
            models.Index(
                fields=["study", "item", "annotator", "correct"],
                condition=models.Q(gold=True),
                name="gold_answers",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.number} of annotator {self.annotator_id}"


class Decision(models.Model):
    """One exclusion or reinstatement: who decided, and why."""

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="decisions")
    excluded = models.BooleanField()
    user = models.ForeignKey(  # null: the gold rule, an import or a command
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reason = models.CharField(max_length=500)
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason
