"""What can be approved and paid through Prolific now, and what must wait or be done there."""

from dataclasses import dataclass, field
from decimal import Decimal

from judgments.pay.accounts import ZERO, VisitAccount, statement
from judgments.prolific.attempts import open_attempts
from judgments.prolific.models import ProlificStudy
from judgments.prolific.reconciling import matches
from judgments.prolific.remote import AWAITING_REVIEW, RemoteSubmission


@dataclass(frozen=True)
class Owed:
    """A visit that money is due for, with its submission on Prolific."""

    visit: VisitAccount
    remote: RemoteSubmission

    @property
    def reward_as_bonus(self) -> bool:
        """They earned the code, but their submission lapsed and so cannot be approved."""
        return self.visit.to_approve and self.remote.lapsed

    @property
    def bonus(self) -> Decimal:
        return self.visit.due + (self.visit.reward if self.reward_as_bonus else ZERO)


@dataclass
class Dues:
    """The ledger's debts, sorted by what can be done about each."""

    approvals: list[Owed] = field(default_factory=list)
    bonuses: list[Owed] = field(default_factory=list)
    held_back: list[tuple[VisitAccount, str]] = field(default_factory=list)  # and why
    strangers: int = 0  # await review on Prolific without having earned the code here


def dues(listing: ProlificStudy, there: list[RemoteSubmission]) -> Dues:
    """What is due, given the submissions that a poll has just read."""
    found, matched = Dues(), matches(listing, there)
    in_flight = set(open_attempts(listing.study).values_list("submission", flat=True))
    visits = statement(listing.study).visits
    for visit in visits:
        if not (remote := matched.get(visit.id)):
            if visit.to_approve or visit.due:
                found.held_back.append((visit, "Prolific's study has no such submission."))
            continue
        owed, status = Owed(visit, remote), f"It is {remote.status.lower()} on Prolific"
        if visit.to_approve and remote.status == AWAITING_REVIEW:
            found.approvals.append(owed)
        elif visit.to_approve and not remote.lapsed:
            found.held_back.append((visit, f"{status}, so it cannot be approved now."))
        if not owed.bonus:
            continue
        if visit.id in in_flight:
            found.held_back.append((visit, "An earlier bonus has not arrived yet."))
        elif remote.undecided and not visit.rewarded:
            found.held_back.append((visit, f"{status}, where the reward may yet be paid."))
        else:
            found.bonuses.append(owed)
    earned = {matched[visit.id] for visit in visits if visit.rewarded and visit.id in matched}
    waiting = {t for t in there if t.status == AWAITING_REVIEW and not t.return_requested}
    found.strangers = len(waiting - earned)
    return found
