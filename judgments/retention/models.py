"""How long a study keeps ids and free text, and what is left of the ids afterwards."""

from django.db import models

from experiments.models import Study

NOTICE_DAYS = 7
MOST_DAYS = 36_500
WARNING_STATE = ("stage", "warned_for", "days_warned", "mail_failed", "next_look", "seen_revision")


class Retention(models.Model):
    """A study's period, and how far its warning has got. A study without one keeps everything."""

    class Stage(models.TextChoices):
        HELD = "held"  # the time has come, but people are still to be paid
        WARNING = "warning"

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    days = models.PositiveIntegerField(null=True)  # from the end of collection
    purged_at = models.DateTimeField(null=True)

    # The scheduler's own. They stay out of archives, so a restored study is warned afresh.
    stage = models.CharField(max_length=10, choices=Stage, blank=True, default="")
    warned_for = models.DateTimeField(null=True)  # the end of the period that `stage` is about
    days_warned = models.PositiveIntegerField(default=0)  # only those on which the server ran
    mail_failed = models.BooleanField(default=False)
    next_look = models.DateTimeField(null=True)
    seen_revision = models.IntegerField(default=-1)  # closing, reopening and importing raise it

    def __str__(self) -> str:
        return f"Retention of study {self.study_id}"


class FormerFingerprint(models.Model):
    """The fingerprint of a removed id. It says that someone took part, but not as whom."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "fingerprint"], name="former_once")]

    def __str__(self) -> str:
        return self.fingerprint


def is_period(days: int | None) -> bool:
    """Whether a study may have this period. It must leave time for the warning."""
    return days is None or NOTICE_DAYS <= days <= MOST_DAYS


def retention_of(study: Study) -> Retention:
    """The study's retention; an unsaved one if it has never had any."""
    found = Retention.objects.filter(study=study).first() or Retention()
    found.study = study
    return found


def copy_period(original: Study, clone: Study) -> None:
    """Give a clone the same period, which the consent text that it inherits may promise."""
    if days := retention_of(original).days:
        Retention.objects.create(study=clone, days=days)
