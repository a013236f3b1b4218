"""What researchers write in the ledger: payments, their undoing, and a first rate."""

from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from accounts.teams import log_change
from common.phrasing import counted
from common.writers import short_transaction
from experiments.models import Study
from experiments.platforms import in_cents
from experiments.storage.bulk import insert_rows
from judgments.assignment import leases
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.models import Annotator, Earning, Payment, Status, Submission
from judgments.pay.accounts import ZERO, VisitAccount, statement
from judgments.pay.submissions import abandon_visit, latest_submission
from phraselab.errors import InputError


def standing_payments(study: Study) -> QuerySet:
    """The study's payments, without those that were undone."""
    return Payment.objects.filter(submission__study=study, undone_at=None)


def payment_history(study: Study) -> QuerySet:
    """The lists that were marked as paid, newest first. Payments of one list share their time."""
    shared = ("paid_at", "purpose", "currency", "automatic", "user__username")
    lists = standing_payments(study).values(*shared)
    return lists.annotate(total=Sum("amount"), count=Count("pk")).order_by("-paid_at")


def hold_ledger(study: Study) -> None:
    """Let nobody else record a list until this transaction ends."""
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def record_payments(
    *,
    study: Study,
    bonuses: Mapping[int, Decimal] | None = None,
    approved: Collection[int] = (),
    user: Any = None,
    automatic: bool = False,
    paid_at: datetime | None = None,
) -> int:
    """Record bonuses and approvals by submission id, and return how many were new.

    `bonuses` gives each visit's whole bonus as it was listed, earlier payments included. So
    recording a list twice changes nothing, and what was earned since it was made stays due.
    """
    bonuses = bonuses or {}
    visits = {visit.id: visit for visit in statement(study).visits}
    _check(visits, bonuses, approved)
    for submission, total in bonuses.items():
        visit = visits[submission]
        unfinished = visit.status == Status.WORKING and visit.covers and not visit.rewarded
        if unfinished and visit.annotator_id and total > visit.paid:
            in_transaction(partial(give_up_visit, visit.annotator_id, submission))
    with short_transaction():
        hold_ledger(study)
        earlier = standing_payments(study).values_list("submission", "purpose")
        paid = {(pk, why): total for pk, why, total in earlier.annotate(Sum("amount"))}
        bonus, reward = Payment.Purpose.BONUS, Payment.Purpose.REWARD
        new = {(pk, reward): visits[pk].reward for pk in approved if (pk, reward) not in paid}
        for pk, total in bonuses.items():
            if (amount := total - in_cents(paid.get((pk, bonus), ZERO))) > 0:
                new[pk, bonus] = amount
        shared = {
            "currency": study.currency,
            "paid_at": paid_at or timezone.now(),
            "automatic": automatic,
            "user_id": user and user.pk,
        }
        rows = [(pk, purpose.value, amount) for (pk, purpose), amount in new.items()]
        insert_rows(Payment, ("submission_id", "purpose", "amount"), rows, **shared)
        if new:
            text = f"{counted(len(new), 'payment')}, {sum(new.values())} {study.currency} in all"
            log_change(study.team, user, f"Recorded {text}")
    return len(new)


def _check(
    visits: Mapping[int, VisitAccount], bonuses: Mapping[int, Decimal], approved: Collection[int]
) -> None:
    for submission in *bonuses, *approved:
        if submission not in visits:
            raise InputError(f"This study has no submission {submission}.")
    for submission in approved:
        if not visits[submission].rewarded:
            raise InputError(f"Submission {submission} has earned no reward to approve.")
    for submission, total in bonuses.items():
        most = in_cents(sum((count * rate for count, rate in visits[submission].runs), ZERO))
        if total > most:
            raise InputError(f"The answers of submission {submission} are worth only {most}.")


def give_up_visit(annotator_id: int, submission: int, sql: Sql) -> None:
    """End a visit and free its work, so that it cannot go on to earn the reward."""
    state = AnnotatorState.by_id(sql, annotator_id)
    if state and latest_submission(state).pk == submission:
        abandon_visit(state)
        if state.working:
            leases.release(state)
            state.person.status = Status.LEFT
        state.save()


def bonuses_for_answers(study: Study, answers: Mapping[int, int]) -> dict[int, Decimal]:
    """The bonus of each visit, for the first so many answers of each annotator id."""
    left, bonuses = dict(answers), {}
    for visit in statement(study).visits:
        if (person := visit.annotator_id) and left.get(person, 0) > 0:
            bonuses[visit.id] = visit.bonus_for(left[person])
            left[person] -= visit.answers
    return bonuses


def undo_payments(*, study: Study, paid_at: datetime, user: Any = None) -> None:
    """Take back a list that was marked as paid by mistake, so that it is due again."""
    with short_transaction():
        payments = standing_payments(study).filter(paid_at=paid_at, automatic=False)
        if count := payments.update(undone_at=timezone.now()):
            log_change(study.team, user, f"Undid the record of {counted(count, 'payment')}")


def price_unpriced(*, study: Study, user: Any = None) -> None:
    """Give today's rate to the answers that were given while no pay was set."""
    if not (rate := study.pay_per_answer):
        raise InputError("Set the pay per answer first.")
    with short_transaction():
        # People first: that waits for anyone whose answers are just being booked.
        Annotator.objects.enrolled(study).filter(unbooked_rate=0).update(unbooked_rate=rate)
        Earning.objects.filter(submission__study=study, rate=0).update(rate=rate)
        free = study.submissions.filter(reward=0, covers__gt=0)
        for covers in set(free.values_list("covers", flat=True)):
            visits, reward = free.filter(covers=covers), in_cents(covers * rate)
            approvals = Payment.objects.filter(purpose=Payment.Purpose.REWARD)
            approvals.filter(submission__in=visits).update(amount=reward)
            visits.update(reward=reward)
        text = f"Priced answers that had no pay at {rate.normalize():f} {study.currency}"
        log_change(study.team, user, text)


def credit_simulated(study: Study, answers: Mapping[int, int]) -> None:
    """Book simulated answers, by annotator id, so that their study shows what it would cost."""
    known = set(study.submissions.values_list("annotator", flat=True))
    Submission.objects.bulk_create(
        Submission(study=study, annotator_id=person, status=Status.COMPLETED, rewarded=True)
        for person in answers
        if person not in known
    )
    visits = dict(study.submissions.values_list("annotator", "pk"))
    Earning.objects.bulk_create(
        Earning(submission_id=visits[person], answers=count, rate=study.pay_per_answer)
        for person, count in answers.items()
    )
