"""Keeping Prolific in step with the study: pausing, resuming, stopping and adding places."""

from decimal import Decimal

from accounts.teams import log_change
from common.phrasing import counted
from experiments.models import State
from judgments.pay.accounts import statement
from judgments.prolific.client import ProlificClient
from judgments.prolific.models import ListingStatus, ProlificStudy
from judgments.prolific.remote import RemoteSubmission, read_listing
from judgments.prolific.terms import people_needed

_RUNNING = (ListingStatus.ACTIVE, ListingStatus.PAUSED)
_ENDED = (ListingStatus.AWAITING_REVIEW, ListingStatus.COMPLETED)


def transition(api: ProlificClient, listing: ProlificStudy, action: str) -> None:
    """Ask for another status. After a failure, the next poll sees whether it is still needed."""
    path = f"studies/{listing.remote_id}/transition/"
    listing.status = api.once("POST", path, json={"action": action}).json()["status"]


def follow(api: ProlificClient, listing: ProlificStudy, there: list[RemoteSubmission]) -> None:
    """Have Prolific recruit exactly while the study is open and has work."""
    study = listing.study
    needed = people_needed(study, listing.covers) if study.state == State.OPEN else 0
    listing.places_short = 0
    if study.state == State.CLOSED:
        if listing.status in _RUNNING:
            transition(api, listing, "STOP")
    elif not needed:
        if listing.status == ListingStatus.ACTIVE:
            listing.paused_by_us = True
            listing.save(update_fields=["paused_by_us"])
            transition(api, listing, "PAUSE")
    elif listing.status in (*_RUNNING, *_ENDED) and not listing.paused_there:
        _recruit(api, listing, there, needed)
        listing.paused_by_us = False


def _recruit(
    api: ProlificClient, listing: ProlificStudy, there: list[RemoteSubmission], needed: int
) -> None:
    taken = sum(each.holds_a_place for each in there)
    freed = listing.status == ListingStatus.AWAITING_REVIEW and taken < listing.places
    if freed or listing.status == ListingStatus.PAUSED:
        transition(api, listing, "START")
    # Whoever is at work counts as a whole batch to come, so too many places are never bought.
    coming = listing.places - taken + sum(each.under_way for each in there)
    if listing.status == ListingStatus.COMPLETED:  # only a new place restarts it
        _add_places(api, listing, max(needed - coming, 1))
    elif needed > coming:
        _add_places(api, listing, needed - coming)


def bonus_cost(listing: ProlificStudy) -> Decimal:
    """The bonuses earned so far, with fees at the rate that the places have."""
    bonuses = sum(max(visit.bonus, visit.paid) for visit in statement(listing.study).visits)
    return bonuses * listing.places_cost / (listing.places * listing.reward)


def _add_places(api: ProlificClient, listing: ProlificStudy, wanted: int) -> None:
    room = listing.budget - listing.screen_out_cost - bonus_cost(listing)
    affordable = int(room * listing.places / listing.places_cost)
    total = min(listing.places + wanted, affordable)
    while total > listing.places and api.cost(listing.reward, total) > room:
        total -= 1
    added = max(total - listing.places, 0)
    listing.places_short = wanted - added
    if added:  # the call gives the total, so a repeat adds nothing
        api.send("PATCH", f"studies/{listing.remote_id}/", json={"total_available_places": total})
        log_change(listing.study.team, None, f"Added {counted(added, 'place')} on Prolific")
        read_listing(api, listing)
