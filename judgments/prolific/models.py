"""A researcher's Prolific token, a study's counterpart on Prolific, and each try to pay there."""

from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models import Study
from judgments.models import Submission


def _money() -> models.DecimalField:
    return models.DecimalField(max_digits=14, decimal_places=2, default=Decimal(0))


class ProlificToken(models.Model):
    """One researcher's API token, encrypted."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    sealed = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Prolific token of user {self.user_id}"


class ListingStatus(models.TextChoices):
    """The statuses of a study on Prolific that we act on. It has others, which pass."""

    UNPUBLISHED = "UNPUBLISHED"
    PUBLISHING = "PUBLISHING"
    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"
    AWAITING_REVIEW = "AWAITING REVIEW"
    COMPLETED = "COMPLETED"


class ProlificStudy(models.Model):
    """A study's listing on Prolific. It stays out of archives and clones: one study drives it."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # Whose token polls it and adds places. Payments use the token of whoever confirms them.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    remote_id = models.CharField(max_length=100)
    workspace = models.CharField(max_length=100)

    # What Prolific was told.
    link = models.TextField()
    currency = models.CharField(max_length=3)
    covers = models.PositiveIntegerField()  # the answers that one reward pays for
    codes = models.JSONField(default=dict)  # by the protocol's field
    audience = models.JSONField(default=list)  # the filters, in words
    screen_out_cost = _money()  # of all its slots, with fees
    signed = models.BooleanField(default=False)  # it signs each entry link

    # What Prolific last said.
    status = models.CharField(max_length=40, default=ListingStatus.UNPUBLISHED)
    reward = _money()
    minutes = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    places_cost = _money()  # with fees
    counts = models.JSONField(default=dict)  # of submissions, by status
    median_seconds = models.FloatField(null=True)
    signing_keys = models.JSONField(default=dict)

    budget = _money()  # places are added only within it
    places_short = models.PositiveIntegerField(default=0)  # needed, but beyond the budget
    paused_by_us = models.BooleanField(default=False)
    followed = models.CharField(max_length=10, blank=True)  # the study's state at the last poll
    polled_at = models.DateTimeField(null=True)
    next_poll = models.DateTimeField(null=True, default=timezone.now)  # None: all is settled
    problem = models.TextField(blank=True)  # why the last poll failed

    def __str__(self) -> str:
        return f"Prolific's study {self.remote_id}"

    @property
    def published(self) -> bool:
        return self.status != ListingStatus.UNPUBLISHED

    @property
    def paused_there(self) -> bool:
        """Whether a person or a rule on Prolific paused it, which we leave alone."""
        return self.status == ListingStatus.PAUSED and not self.paused_by_us

    @property
    def cost(self) -> Decimal:
        """Of every place and screen-out, with fees."""
        return self.places_cost + self.screen_out_cost


class BonusAttempt(models.Model):
    """One submission's line in a bonus call. It is stored before the call, with its payments."""

    class Result(models.TextChoices):
        UNKNOWN = "unknown"
        ACCEPTED = "accepted"  # Prolific pays some minutes later
        SEEN = "seen"
        UNPAID = "unpaid"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    batch = models.CharField(max_length=100)  # Prolific's id for the list
    amount = _money()
    expected = _money()  # the submission's bonuses on Prolific, once this has arrived
    made_at = models.DateTimeField()  # its payments have the same time
    result = models.CharField(max_length=10, choices=Result, default=Result.UNKNOWN)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "submission"], name="sent_once")]

    def __str__(self) -> str:
        return f"{self.amount} for submission {self.submission_id}"


def published_listings() -> models.QuerySet[ProlificStudy]:
    """The listings that are drafts no longer."""
    return ProlificStudy.objects.exclude(status=ListingStatus.UNPUBLISHED)


def listing_of(study: Study) -> ProlificStudy | None:
    """The study's listing on Prolific, if it was made from here."""
    return ProlificStudy.objects.filter(study=study).first()
