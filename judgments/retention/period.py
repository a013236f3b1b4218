"""Setting a study's retention period, and telling how it stands."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max
from django.utils import timezone

from accounts.teams import log_change
from common.phrasing import counted
from common.writers import short_transaction
from experiments.lifecycle.states import LOGGED
from experiments.models import State, Study
from judgments.retention.models import MOST_DAYS, NOTICE_DAYS, Retention, is_period, retention_of
from judgments.retention.purging import why_held
from phraselab.errors import InputError

SUBJECT = "Platform ids and typed texts"


def set_period(*, study: Study, days: int | None, user: Any = None) -> None:
    """Keep ids for so many days after collection ends; with None, for good.

    Any change starts the warning afresh.
    """
    if not is_period(days):
        raise InputError(f"The period must be from {NOTICE_DAYS} to {MOST_DAYS:,} days.")
    with short_transaction():
        if days != retention_of(study).days:
            afresh = {"stage": "", "warned_for": None, "next_look": timezone.now()}
            Retention.objects.update_or_create(study=study, defaults={"days": days, **afresh})
            period = counted(days, "day") if days else "none"
            log_change(study.team, user, f"Set the retention period to {period}")


def collection_ended(study: Study) -> datetime | None:
    """When the study was last closed, or got answers after that. None unless it is closed."""
    if study.state != State.CLOSED:
        return None
    closings = study.team.changes.filter(text=LOGGED[State.CLOSED])
    own_answers = study.answers.filter(imported=None).order_by("-pk")
    moments = (
        study.created_at,
        closings.values_list("at", flat=True).first(),
        study.imports.filter(model="").aggregate(last=Max("created_at"))["last"],
        own_answers.values_list("answered_at", flat=True).first(),
    )
    return max(filter(None, moments))


def period_end(retention: Retention) -> datetime | None:
    """When the period runs out. None if it is not running, or nothing is left to remove."""
    ended = retention.days and collection_ended(retention.study)
    if not ended or (retention.purged_at and retention.purged_at >= ended):
        return None
    return ended + timedelta(days=retention.days or 0)


@dataclass(frozen=True)
class RetentionStatus:
    """How a study's retention stands, for pages, the API and the command."""

    days: int | None
    ends_at: datetime | None  # of the period
    purged_at: datetime | None
    warning: bool
    summary: str


def retention_status(study: Study) -> RetentionStatus:
    """How the study's retention stands now."""
    retention = retention_of(study)
    end = period_end(retention)
    warning = bool(retention.stage and end and retention.warned_for == end)
    summary = warning_text(retention) if warning else _calm_text(retention, end)
    return RetentionStatus(retention.days, end, retention.purged_at, warning, summary)


def warning_text(retention: Retention) -> str:
    """What the overview and the mail say once the end of the period is near."""
    if retention.stage == Retention.Stage.HELD:
        reason = why_held(retention.study) or "All is paid now, and the warning is about to begin."
        return (
            f"{SUBJECT} are to be removed from {day(retention.warned_for)}, but not before "
            f"everyone is paid. {reason}"
        )
    if retention.mail_failed:
        return (
            f"{SUBJECT} are to be removed, but the warning could not be mailed. It is tried again "
            f"daily, and they go {NOTICE_DAYS} days after it is sent."
        )
    left = timedelta(days=max(NOTICE_DAYS - retention.days_warned - 1, 0))
    earliest = max(filter(None, [retention.next_look, timezone.now()])) + left
    return (
        f"{SUBJECT} will be removed for good on {day(earliest)}. Export any comments that you "
        "need, or lengthen the period."
    )


def _calm_text(retention: Retention, end: datetime | None) -> str:
    if end:
        warned = max(end, timezone.now() + timedelta(days=NOTICE_DAYS))
        return f"{SUBJECT} will be removed from {day(warned)}, after a warning."
    purged, ended = retention.purged_at, collection_ended(retention.study)
    if purged and ended and purged >= ended:
        return f"{SUBJECT} were removed on {day(purged)}."
    if retention.days:
        return f"{SUBJECT} will be removed {counted(retention.days, 'day')} after the study closes."
    return f"{SUBJECT} are kept until you remove them."


def day(moment: Any) -> str:
    """A date as in 5 March 2027."""
    return f"{moment.day} {moment:%B %Y}"
