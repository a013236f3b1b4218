"""Asking Prolific how each live study stands, and acting on it. The scheduler calls this."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Role
from experiments.models import State
from judgments.prolific import attempts
from judgments.prolific.client import ProlificClient
from judgments.prolific.connection import connected, listing_for
from judgments.prolific.following import follow
from judgments.prolific.models import ListingStatus, ProlificStudy
from judgments.prolific.reconciling import reconcile
from judgments.prolific.remote import RemoteSubmission, read_listing, read_submissions
from phraselab.errors import InputError

OFTEN, SELDOM = timedelta(seconds=20), timedelta(minutes=5)
_AT_REST = (
    ListingStatus.UNPUBLISHED,
    ListingStatus.AWAITING_REVIEW,
    ListingStatus.COMPLETED,
)


def poll(api: ProlificClient, listing: ProlificStudy) -> list[RemoteSubmission]:
    """Read the study and its submissions, and bring the ledger into line with them."""
    read_listing(api, listing)
    there = read_submissions(api, listing) if listing.published else []
    reconcile(listing, there)
    attempts.settle(api, listing.study)
    listing.polled_at = timezone.now()
    listing.save()
    return there


def poll_soon(listing: ProlificStudy) -> None:
    """Save the listing, and have the scheduler look at it at once."""
    listing.next_poll = timezone.now()
    listing.save()


def poll_due() -> None:
    """Poll the listings whose time has come, or whose study has changed its state."""
    due = Q(next_poll__lte=timezone.now()) | ~Q(followed=F("study__state"))
    for listing in ProlificStudy.objects.filter(due, study__unseen=False):
        try:
            _keep_in_step(listing)
        except InputError as error:
            again = {"followed": listing.study.state, "next_poll": timezone.now() + OFTEN}
            ProlificStudy.objects.filter(pk=listing.pk).update(problem=str(error), **again)


def _keep_in_step(listing: ProlificStudy) -> None:
    if not listing.user or (listing.study.team.role_of(listing.user) or 0) < Role.EDITOR:
        raise InputError("The researcher whose token was used is no longer an editor here.")
    with connected(listing.study, listing.user) as api:
        listing = listing_for(listing.study)
        if listing.study.state != State.OPEN:  # stopping comes first, whatever else may fail
            read_listing(api, listing)
            follow(api, listing, [])
        there = poll(api, listing)
        follow(api, listing, there)
        pause = _pause(listing, there)
        listing.next_poll = timezone.now() + pause if pause else None
        listing.followed, listing.problem = listing.study.state, ""
        listing.save()


def _pause(listing: ProlificStudy, there: list[RemoteSubmission]) -> timedelta | None:
    """How long until the next poll. A closed study in which all is settled needs none."""
    study = listing.study
    paying = attempts.open_attempts(study).count() > attempts.overdue_attempts(study).count()
    recruiting = listing.status not in (*_AT_REST, ListingStatus.PAUSED)
    if paying or recruiting or study.state == State.OPEN or any(t.under_way for t in there):
        return OFTEN
    if study.state != State.CLOSED or any(each.undecided for each in there):
        return SELDOM
    return None
