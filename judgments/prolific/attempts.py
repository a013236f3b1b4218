"""Finding out what became of a bonus call, by reading. It is never sent again."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from common.writers import short_transaction
from experiments.models import Study
from judgments.pay.ledger import standing_payments
from judgments.prolific.client import ProlificClient
from judgments.prolific.models import BonusAttempt
from judgments.prolific.remote import bonuses_in

OVERDUE_AFTER = timedelta(hours=1)  # Prolific pays within minutes

Result = BonusAttempt.Result


def open_attempts(study: Study) -> QuerySet[BonusAttempt]:
    """The bonuses that count as paid, but have not been seen on Prolific yet."""
    unsettled = BonusAttempt.objects.filter(result__in=[Result.UNKNOWN, Result.ACCEPTED])
    # An erased person's submission cannot be looked up, nor can they be paid again.
    return unsettled.filter(submission__study=study).exclude(submission__session="")


def overdue_attempts(study: Study) -> QuerySet[BonusAttempt]:
    """The bonuses that were sent long ago, and that Prolific has still not shown."""
    return open_attempts(study).filter(made_at__lt=timezone.now() - OVERDUE_AFTER)


def settle(api: ProlificClient, study: Study) -> None:
    """Mark the attempts whose money Prolific now shows."""
    for attempt in open_attempts(study).select_related("submission"):
        if bonuses_in(api.get(f"submissions/{attempt.submission.session}/")) >= attempt.expected:
            attempt.result = Result.SEEN
            attempt.save(update_fields=["result"])


def mark_unpaid(study: Study, attempts: QuerySet[BonusAttempt]) -> int:
    """Make these amounts due again, and return how many they are."""
    with short_transaction():
        for attempt in attempts:
            own = {"submission": attempt.submission_id, "paid_at": attempt.made_at}
            standing_payments(study).filter(**own).update(undone_at=timezone.now())
        return attempts.update(result=Result.UNPAID)
