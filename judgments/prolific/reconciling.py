"""Bringing the ledger into line with what Prolific says of each submission."""

from collections import Counter
from functools import partial
from statistics import median

from common.writers import short_transaction
from experiments.protocol import Platform
from experiments.storage.bulk import update_ids
from judgments.assignment.sql import in_transaction
from judgments.models import Status, Submission
from judgments.pay.accounts import statement
from judgments.pay.ledger import give_up_visit, record_payments
from judgments.prolific.models import ProlificStudy
from judgments.prolific.remote import APPROVED, AWAITING_REVIEW, RemoteSubmission

FEWEST_FOR_A_MEDIAN = 3

Matches = dict[int, RemoteSubmission]  # by our id for the submission


def matches(listing: ProlificStudy, there: list[RemoteSubmission]) -> Matches:
    """Our visits that Prolific knows, by both ids: anyone can type one into the link."""
    known = {(each.id, each.participant): each for each in there}
    visits = listing.study.submissions.filter(platform=Platform.PROLIFIC)
    ours = visits.values_list("pk", "session", "annotator__platform_id")
    return {pk: known[session, who] for pk, session, who in ours if (session, who) in known}


def reconcile(listing: ProlificStudy, there: list[RemoteSubmission]) -> None:
    """Free the work of those who have gone, and record whatever Prolific has paid."""
    matched = matches(listing, there)
    _follow_visits(listing, matched)
    _record_money(listing, matched)
    listing.counts = Counter(each.status for each in there)
    completed = listing.study.submissions.filter(status=Status.COMPLETED)
    finished = (matched[pk] for pk in completed.values_list("pk", flat=True) if pk in matched)
    times = [t.seconds for t in finished if t.seconds and t.status in (APPROVED, AWAITING_REVIEW)]
    listing.median_seconds = median(times) if len(times) >= FEWEST_FOR_A_MEDIAN else None


def _follow_visits(listing: ProlificStudy, matched: Matches) -> None:
    repriced, rewarded = [], []
    for visit in statement(listing.study).visits:
        if not (remote := matched.get(visit.id)):
            continue
        if visit.annotator_id and visit.status == Status.WORKING and not remote.undecided:
            in_transaction(partial(give_up_visit, visit.annotator_id, visit.id))
        # The reward is the one that Prolific pays, whatever the settings have become.
        if not visit.approved and (visit.covers, visit.offered) != (listing.covers, listing.reward):
            repriced.append(visit.id)
        # Approved there without our code: the reward pays for the batch, so no bonus may.
        if remote.status == APPROVED and not visit.rewarded:
            rewarded.append(visit.id)
    if repriced or rewarded:
        with short_transaction():
            update_ids(Submission, repriced, {"covers": listing.covers, "reward": listing.reward})
            update_ids(Submission, rewarded, {"rewarded": True})


def _record_money(listing: ProlificStudy, matched: Matches) -> None:
    """Whoever paid it, here or on Prolific's own pages, it is no longer due."""
    approved, bonuses = [], {}
    for visit in statement(listing.study).visits:
        if not (remote := matched.get(visit.id)):
            continue
        # Someone who finished but never got back to Prolific has their reward as a bonus.
        covered = visit.approved or remote.bonuses - visit.paid >= visit.reward
        in_lieu = visit.rewarded and remote.lapsed and covered
        if visit.to_approve and (in_lieu or remote.status == APPROVED):
            approved.append(visit.id)
        paid = min(remote.bonuses - (visit.reward if in_lieu else 0), visit.bonus)
        if paid > visit.paid:
            bonuses[visit.id] = paid
    if approved or bonuses:
        record_payments(study=listing.study, bonuses=bonuses, approved=approved, automatic=True)
