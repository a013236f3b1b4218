"""Warning of a period's end, and then purging. The scheduler calls this.

The warning is counted in days on which the server ran, so an outage cannot use it up.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import F, Q
from django.utils import timezone

from accounts.mail import can_mail
from accounts.models import Role
from accounts.teams import log_change
from common.writers import short_transaction
from experiments.models import State
from jobs.calls import Call
from jobs.run import Run
from judgments.retention.models import NOTICE_DAYS, WARNING_STATE, Retention, retention_of
from judgments.retention.period import period_end, warning_text
from judgments.retention.purging import enqueue_purge, purge, study_named, why_held

DAY, NOTICE = timedelta(days=1), timedelta(days=NOTICE_DAYS)

log = logging.getLogger(__name__)


def watch_periods() -> None:
    """Look at the closed studies whose day has come or that have changed, and at no others."""
    wanted = Q(next_look__lte=timezone.now()) | ~Q(seen_revision=F("study__revision"))
    closed = Retention.objects.filter(days__gt=0, study__state=State.CLOSED, study__unseen=False)
    for retention in list(closed.filter(wanted).select_related("study")):
        # A researcher may change the period meanwhile, and then this look does not count.
        row = Retention.objects.filter(
            pk=retention.pk, days=retention.days, next_look=retention.next_look
        )
        _advance(retention)
        retention.seen_revision = retention.study.revision
        with short_transaction():
            stored = row.update(**{name: getattr(retention, name) for name in WARNING_STATE})
            if stored and _is_warned_out(retention):
                enqueue_purge(retention.study, Call(purge_when_due, study_id=retention.study_id))


def _advance(retention: Retention) -> None:
    now, end = timezone.now(), period_end(retention)
    if end is None or now < end - NOTICE:
        retention.stage, retention.next_look = "", end and end - NOTICE
        return
    stage = Retention.Stage.HELD if why_held(retention.study) else Retention.Stage.WARNING
    if (stage, end) != (retention.stage, retention.warned_for):
        _begin(retention, stage, end)
        with short_transaction():
            log_change(retention.study.team, None, warning_text(retention).removesuffix("."))
    elif retention.next_look and retention.next_look > now:
        return
    elif retention.mail_failed:
        _begin(retention, stage, end)
    else:
        retention.days_warned += 1
        retention.next_look = now + DAY


def _begin(retention: Retention, stage: str, end: datetime) -> None:
    retention.stage, retention.warned_for, retention.days_warned = stage, end, 0
    retention.next_look, retention.mail_failed = timezone.now() + DAY, False
    retention.mail_failed = can_mail() and not _mail_warning(retention)


def _mail_warning(retention: Retention) -> bool:
    """Mail the study's owners and editors, or else the administrators. False if none got it."""
    study, people = retention.study, User.objects.filter(is_active=True).exclude(email="")
    team = people.filter(membership__team=study.team, membership__role__gte=Role.EDITOR)
    addresses = {user.email for user in team or people.filter(is_superuser=True)}
    link = f"{settings.PHRASELAB_URL}{study.get_absolute_url()}"
    text = f"{study.title}\n\n{warning_text(retention)}\n\n{link}\n"
    subject = f"Ids will be removed from {study.slug}"
    try:
        EmailMessage(subject, text, to=sorted(addresses), connection=EmailBackend()).send()
    except (OSError, ValueError) as error:  # smtplib's errors are OSErrors
        log.error("The retention warning for %s was not sent: %s", study.slug, error)
        return False
    return True


def _is_warned_out(retention: Retention) -> bool:
    warned = retention.stage == Retention.Stage.WARNING and retention.days_warned >= NOTICE_DAYS
    return warned and retention.warned_for == period_end(retention)


def purge_when_due(run: Run, *, study_id: int) -> dict[str, int]:
    """The job that ends a period, unless the period or the study has changed while it waited."""
    study = study_named(study_id)
    return purge(run, study, still_wanted=lambda: _is_warned_out(retention_of(study)))
