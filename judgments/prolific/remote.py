"""Reading a study and its submissions from Prolific. Only what we use is kept: no address."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings

from judgments.prolific.client import ProlificClient, from_cents
from judgments.prolific.models import ProlificStudy

APPROVED, AWAITING_REVIEW = "APPROVED", "AWAITING REVIEW"


@dataclass(frozen=True)
class RemoteSubmission:
    """A submission as Prolific has it. Its id is the session id of the entry link."""

    id: str
    participant: str
    status: str
    seconds: float | None
    bonuses: Decimal
    return_requested: bool

    @property
    def under_way(self) -> bool:
        return self.status in ("RESERVED", "ACTIVE")

    @property
    def undecided(self) -> bool:
        """Whether its reward may yet be paid, as under any status that we do not know."""
        return self.holds_a_place and not self.status.endswith(APPROVED)

    @property
    def lapsed(self) -> bool:
        return self.status in ("RETURNED", "TIMED-OUT")

    @property
    def holds_a_place(self) -> bool:
        return not self.lapsed and self.status not in ("REJECTED", "SCREENED OUT")


def bonuses_in(submission: dict[str, Any]) -> Decimal:
    """All that Prolific has paid for a submission besides its reward."""
    return from_cents(sum(submission.get("bonus_payments") or ()))


def read_submissions(api: ProlificClient, listing: ProlificStudy) -> list[RemoteSubmission]:
    """Every submission to the study."""
    # Oldest first, so that a newcomer moves nobody to a page that has been read.
    rows = api.each("submissions/", numbered=True, study=listing.remote_id, ordering="started_at")
    return [
        RemoteSubmission(
            id=row["id"],
            participant=row["participant_id"],
            status=row["status"],
            seconds=row.get("time_taken"),
            bonuses=bonuses_in(row),
            return_requested=bool(row.get("return_requested")),
        )
        for row in rows
    ]


def read_listing(api: ProlificClient, listing: ProlificStudy) -> None:
    """Bring the listing up to date, since it can be changed on Prolific too."""
    there = api.get(f"studies/{listing.remote_id}/")
    terms = from_cents(there["reward"]), there["total_available_places"]
    if terms != (listing.reward, listing.places):
        listing.places_cost = api.cost(*terms)
        listing.reward, listing.places = terms
    listing.status, listing.minutes = there["status"], there["estimated_completion_time"]
    if listing.signed:  # fetched here, so that no annotator waits for Prolific
        listing.signing_keys = api.get(f"{settings.PROLIFIC_API}/.well-known/study/jwks.json")
