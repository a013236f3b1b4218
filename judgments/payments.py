"""Who is to be approved and paid. These lists are the only place where platform ids appear."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest, Least

from accounts.teams import log_change
from experiments.models import Study
from judgments.models import Annotator, Status

CENT = Decimal("0.01")


@dataclass(frozen=True)
class Payment:
    annotator_id: int
    pseudonym: str
    platform: str
    platform_id: str
    status: str
    excluded: bool
    answers: int  # with gold, and with those withdrawn
    approve: bool
    earned: Decimal
    due: Decimal  # earned, less what has been marked as paid


def payment_list(study: Study) -> list[Payment]:
    def worth(answers: int) -> Decimal:
        return (answers * Decimal(study.pay_per_answer)).quantize(CENT, ROUND_HALF_UP)

    people = Annotator.objects.enrolled(study).order_by("pk").values_list(
        "pk", "pseudonym", "platform", "platform_id", "status", "excluded",
        F("answers") + F("withdrawn_answers"), "paid_answers",
    )  # fmt: skip
    payments = []
    for pk, pseudonym, platform, platform_id, status, excluded, answers, paid in people:
        payable = answers > 0 and (study.protocol.pay_excluded or not excluded)
        finished = status in (Status.COMPLETED, Status.STOPPED, Status.WITHDRAWN)
        approve = payable and finished and bool(platform)  # imported people have none
        earned = worth(answers if payable else 0)
        due = max(earned - worth(paid), worth(0))
        person = (pk, pseudonym, platform, platform_id, status, excluded)
        payments.append(Payment(*person, answers, approve, earned, due))
    return payments


def approval_lines(payments: list[Payment]) -> str:
    """One platform id a line, as Prolific's bulk approval takes them."""
    return "".join(f"{p.platform_id}\n" for p in payments if p.approve and p.platform_id)


def bonus_lines(payments: list[Payment]) -> str:
    """`id,amount` in whole currency units, as Prolific's bulk bonus takes them."""
    return "".join(f"{p.platform_id},{p.due}\n" for p in payments if p.due and p.platform_id)


@transaction.atomic
def mark_paid(*, study: Study, answers: Mapping[int, int], user: Any = None) -> None:
    """Record payment up to a number of answers for each annotator id.

    Pass the counts of the list that was paid, so that answers given since then stay due.
    Services pay a pasted list again each time, so this is what keeps anyone from being paid twice.
    """
    people, marked = Annotator.objects.enrolled(study), 0
    for annotator_id, count in sorted(answers.items()):
        paid = Least(count, F("answers") + F("withdrawn_answers"))
        marked += people.filter(pk=annotator_id).update(paid_answers=Greatest("paid_answers", paid))
    log_change(study.team, user, f"Marked {marked:,} annotator{'s' * (marked != 1)} as paid")
