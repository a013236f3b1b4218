"""The people in a study, their answers, their visits, and what they earned and were paid."""

import secrets
from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models import Item, Study
from experiments.protocol import ConsentVersion, Platform
from judgments.imported import WithoutUnseenImports, import_field
from judgments.model_answers import ModelAnswer  # noqa: F401 (registers it)
from judgments.retention.models import Retention  # noqa: F401 (registers it)


def new_pseudonym() -> str:
    """The random name under which an annotator appears in pages and exports."""
    # The leading letter keeps spreadsheets from reading it as a number.
    return f"p{secrets.token_hex(5)}"


def new_token() -> str:
    """The secret with which an annotator's browser identifies itself."""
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
    ONE_RATING = "one_rating", "One rating throughout"
    LEAVES_TAB = "leaves_tab", "Leaves the tab"
    IMPOSSIBLE_TIMES = "impossible_times", "Impossible times"
    ALL_GOLD_WRONG = "all_gold_wrong", "All gold wrong"


class AnnotatorQuerySet(models.QuerySet["Annotator"]):
    def enrolled(self, study: Study) -> "AnnotatorQuerySet":
        """The study's people, without the researchers' previews."""
        return self.filter(study=study, preview=False)


class Annotator(models.Model):
    """A person in one study, with their counters and the trials that they hold."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="annotators", db_index=False)
    pseudonym = models.CharField(max_length=100, default=new_pseudonym)
    preview = models.BooleanField(default=False)
    status = models.CharField(max_length=12, choices=Status, default=Status.WORKING)
    joined_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    consent = models.ForeignKey(ConsentVersion, models.RESTRICT, null=True, related_name="+")
    details = models.JSONField(default=dict)  # screening and demographic answers
    imported = import_field()  # the import that added them; None if they joined here
    # A keyed hash of their platform id, which stands for it where the id itself may not be kept.
    fingerprint = models.CharField(max_length=64, blank=True)

    # Private: the token never leaves the installation, the id only in payment lists.
    token = models.CharField(max_length=48, default=new_token)
    platform = models.CharField(max_length=20, choices=Platform, default=Platform.OPEN)
    platform_id = models.CharField(max_length=100, blank=True)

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
    repeats = models.PositiveIntegerField(default=0)  # on a scale: the same point as the last time
    last_point = models.PositiveSmallIntegerField(null=True)
    tab_leaves = models.PositiveIntegerField(default=0)  # trials during which they left the tab
    impossible_times = models.PositiveIntegerField(default=0)  # see Answer.impossible_time

    # Assignment's own state, read and written through judgments.assignment.state.
    dealt = models.PositiveIntegerField(default=0)
    hand = models.JSONField(default=list)
    training = models.JSONField(default=dict)
    list_number = models.PositiveSmallIntegerField(default=0)  # from 1; see assignment.lists
    list_left = models.PositiveIntegerField(default=0)  # its trials that they have yet to answer
    session_start = models.PositiveIntegerField(default=0)
    holding = models.BooleanField(default=False)  # a sweep has leases to end, or steps to take
    lease_until = models.FloatField(default=0)
    # The length of the batch that they are in, which a change of the setting leaves alone.
    session_length = models.PositiveIntegerField(default=0)
    # The earliest moment at which their last answer can have been given, by the times claimed.
    claimed_until = models.FloatField(default=0)
    # Their latest answers, all at one rate, which are not an Earning yet.
    unbooked = models.PositiveIntegerField(default=0)
    unbooked_rate = models.DecimalField(max_digits=8, decimal_places=4, default=Decimal(0))
    # Items still count their answers up to this number as they did before `excluded` changed.
    recount_up_to = models.PositiveIntegerField(default=0)

    objects = WithoutUnseenImports.from_queryset(AnnotatorQuerySet)()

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
            models.Index(fields=["study"], condition=models.Q(holding=True), name="lease_holders"),
            models.Index(fields=["study", "fingerprint"], name="people_by_fingerprint"),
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
        return self.filter(study=study, gold=False, rejected=False, annotator__excluded=False)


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
    details = models.JSONField(null=True)  # further texts by name, such as a comment
    gold = models.BooleanField(default=False)
    correct = models.BooleanField(null=True)  # gold only
    late = models.BooleanField(default=False)  # arrived after its lease had ended
    response_ms = models.PositiveIntegerField(null=True)  # as the browser claims
    server_ms = models.PositiveIntegerField(null=True)  # from dealing the trial to this answer
    # The time claimed, after those claimed before it, is more than the server saw pass.
    impossible_time = models.BooleanField(default=False, db_default=False)
    answered_at = models.DateTimeField(null=True, default=timezone.now)  # imports may not say
    imported = import_field()
    # Its file excluded this answer but not the whole person: MTurk rejects single assignments.
    rejected = models.BooleanField(default=False, db_default=False)

    objects = WithoutUnseenImports.from_queryset(AnswerQuerySet)()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "number"], name="one_answer_per_trial")
        ]
        indexes = [
            models.Index(fields=["study", "id", "imported"], name="answers_in_order"),
            models.Index(fields=["item", "annotator"], name="answers_by_item"),
            models.Index(
                fields=["study", "item", "annotator", "correct", "imported"],
                condition=models.Q(gold=True),
                name="gold_answers",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.number} of annotator {self.annotator_id}"


class Decision(models.Model):
    """One exclusion or reinstatement: who decided, and why."""

    class Maker(models.TextChoices):
        RULE = "rule", "the gold rule"
        RESEARCHER = "researcher", "a researcher"
        FILE = "file", "an imported file"

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="decisions")
    excluded = models.BooleanField()
    made_by = models.CharField(max_length=10, choices=Maker, default=Maker.RESEARCHER)
    user = models.ForeignKey(  # null also after a command, or once restored from an archive
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    reason = models.CharField(max_length=500)
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason


class Submission(models.Model):
    """One visit by one person. It outlives their erasure, without anything that names them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="submissions")
    annotator = models.ForeignKey(Annotator, models.SET_NULL, null=True, related_name="submissions")
    number = models.PositiveIntegerField(default=1)  # among this person's visits
    platform = models.CharField(max_length=20, choices=Platform, default=Platform.OPEN)
    # The service's id for the visit. It proves who is coming back, so it is as secret as a token.
    session = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.WORKING)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    # The service's reward pays for this many answers, and is worth this much.
    covers = models.PositiveIntegerField(default=0)
    reward = models.DecimalField(max_digits=14, decimal_places=2, default=Decimal(0))
    # They were told that the visit is complete. Nothing takes that back.
    rewarded = models.BooleanField(default=False)
    # They were erased while excluded, in a study that does not pay excluded people.
    forfeited = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Submission {self.pk}"


class Earning(models.Model):
    """A run of answers in one visit, at the rate that held when they were given."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="earnings")
    answers = models.PositiveIntegerField()
    rate = models.DecimalField(max_digits=8, decimal_places=4)  # 0: no pay was set
    booked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.answers} answers at {self.rate}"


class Payment(models.Model):
    """Money that went to a person for a visit: its reward, by approval, or a bonus."""

    class Purpose(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="payments")
    purpose = models.CharField(max_length=10, choices=Purpose)
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    currency = models.CharField(max_length=3)
    paid_at = models.DateTimeField(null=True, default=timezone.now)  # release 1 kept no time
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)  # it was recorded by mistake
    # Made through the service's API, or read from it, so not to be undone by hand.
    automatic = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.amount} {self.currency}"


class FingerprintKey(models.Model):
    """The key of a study's fingerprints. It is the study's own, so that it can move with it."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    key = models.CharField(max_length=48, default=new_token)

    def __str__(self) -> str:
        return f"Key of study {self.study_id}"


class ErasedFingerprint(models.Model):
    """What keeps an erased person from joining, or being imported, a second time."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "fingerprint"], name="erased_once")]

    def __str__(self) -> str:
        return self.fingerprint
