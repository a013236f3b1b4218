"""Approving and paying through Prolific. Its bonus call pays again if repeated, so it never is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils import timezone

from accounts.teams import log_change
from common.phrasing import counted
from common.writers import short_transaction
from experiments.models import Study
from experiments.storage.bulk import batches
from judgments.pay.accounts import ZERO
from judgments.pay.ledger import hold_ledger, record_payments
from judgments.prolific import attempts
from judgments.prolific.client import ProlificClient, ProlificDoubt, ProlificRefusal, from_cents
from judgments.prolific.connection import connected, listing_for
from judgments.prolific.dues import Dues, dues
from judgments.prolific.models import BonusAttempt, ProlificStudy
from judgments.prolific.polling import poll, poll_soon
from judgments.prolific.remote import RemoteSubmission
from phraselab.errors import InputError

MOST_APPROVALS, MOST_BONUSES = 1000, 200  # in one call, as Prolific advises


@dataclass(frozen=True)
class BonusQuote:
    """A list of bonuses that Prolific has priced, and not yet paid."""

    batch: str
    amounts: Mapping[int, Decimal]  # by our id for the submission
    total: Decimal  # with fees

    @property
    def amount(self) -> Decimal:
        return sum(self.amounts.values(), ZERO)


def review(*, study: Study, user: Any) -> tuple[Dues, BonusQuote | None]:
    """What is due, read afresh, with the price of the bonuses. No money moves."""
    with connected(study, user) as api:
        listing = listing_for(study)
        if study.currency != listing.currency:
            raise InputError(f"Prolific pays in {listing.currency}. Set the study's currency back.")
        due = dues(listing, poll(api, listing))
        return due, _quote(api, listing, due) if due.bonuses else None


def _quote(api: ProlificClient, listing: ProlificStudy, due: Dues) -> BonusQuote:
    owed = due.bonuses[:MOST_BONUSES]
    lines = "\n".join(f"{each.remote.id},{each.bonus}" for each in owed)
    asked = {"study_id": listing.remote_id, "csv_bonuses": lines}
    priced = api.send("POST", "submissions/bonus-payments/", json=asked).json()
    amounts = {each.visit.id: each.bonus for each in owed}
    quote = BonusQuote(priced["id"], amounts, from_cents(priced["total_amount"]))
    if (read := from_cents(priced["amount"])) != quote.amount:
        raise InputError(f"Prolific read bonuses of {quote.amount} as {read}. Nothing was paid.")
    return quote


def approve(*, study: Study, user: Any, submissions: Collection[int]) -> int:
    """Have Prolific approve those of these submissions that await it, and return how many.

    A repeat is ignored there. Each enters the ledger when a poll reads that it is approved.
    """
    with connected(study, user) as api:
        listing = listing_for(study)
        waiting = dues(listing, poll(api, listing)).approvals
        if ids := [owed.remote.id for owed in waiting if owed.visit.id in submissions]:
            text = f"Asked Prolific to approve {counted(len(ids), 'submission')}"
            log_change(study.team, user, text)
            poll_soon(listing)
            for some in batches(ids, MOST_APPROVALS):
                api.send("POST", "submissions/bulk-approve/", json={"submission_ids": some})
        return len(ids)


def pay_bonuses(*, study: Study, user: Any, quote: BonusQuote) -> None:
    """Pay a quoted list. It counts as paid from before the call, unless Prolific refuses it."""
    sent = BonusAttempt.objects.filter(batch=quote.batch, submission__study=study)
    with connected(study, user) as api:
        if sent.exists():
            raise InputError("That list has been sent before, and was not sent again.")
        listing = listing_for(study)
        _record(listing, poll(api, listing), quote, user)
        try:
            api.once("POST", f"bulk-bonus-payments/{quote.batch}/pay/")
        except ProlificRefusal as refusal:
            attempts.mark_unpaid(study, sent)
            log_change(study.team, user, "Prolific did not take the bonuses, so they are still due")
            raise InputError(f"{refusal} Nothing was paid.") from None
        except ProlificDoubt as doubt:
            raise InputError(
                f"{doubt} It may have paid, so the bonuses count as paid and are not sent again. "
                "This page will say whether they arrive."
            ) from None
        sent.update(result=BonusAttempt.Result.ACCEPTED)


def _record(
    listing: ProlificStudy, there: list[RemoteSubmission], quote: BonusQuote, user: Any
) -> None:
    study, now = listing.study, timezone.now()
    with short_transaction():
        hold_ledger(study)
        owed = [each for each in dues(listing, there).bonuses if each.visit.id in quote.amounts]
        if {each.visit.id: each.bonus for each in owed} != quote.amounts:
            raise InputError("What is due has changed, so nothing was paid. Review it again.")
        record_payments(
            study=study,
            bonuses={each.visit.id: each.visit.bonus for each in owed},
            approved=[each.visit.id for each in owed if each.reward_as_bonus],
            user=user,
            automatic=True,
            paid_at=now,
        )
        BonusAttempt.objects.bulk_create(
            BonusAttempt(
                submission_id=each.visit.id,
                batch=quote.batch,
                amount=each.bonus,
                expected=each.remote.bonuses + each.bonus,
                made_at=now,
            )
            for each in owed
        )
        poll_soon(listing)


def release_overdue(*, study: Study, user: Any) -> int:
    """Look once more for bonuses that never arrived, and make those due again."""
    with connected(study, user) as api:
        attempts.settle(api, study)
        if count := attempts.mark_unpaid(study, attempts.overdue_attempts(study)):
            text = f"Made {counted(count, 'payment')} due again, which Prolific never showed"
            log_change(study.team, user, text)
        return count
