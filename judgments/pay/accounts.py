"""What each visit has earned, and what is still due. Every page and list reads its money here."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property, lru_cache

from django.db.models import Case, Q, When
from django.utils import timezone

from experiments.models import State, Study
from experiments.platforms import in_cents
from experiments.protocol import Platform
from experiments.storage.streaming import stream
from judgments.models import Payment, Status
from phraselab.tables.cells import Memo

ZERO = Decimal("0.00")
_FINEST = Decimal("0.0001")  # of a rate
AWAY_AFTER = timedelta(hours=1)

Run = tuple[int, Decimal]  # answers, and their rate


def _total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


@lru_cache(maxsize=4096)  # thousands of visits have the same few lengths and rates
def _worth(runs: tuple[Run, ...], start: int, end: int) -> Decimal:
    """What the answers from one place in a visit to another earned."""
    worth, place = ZERO, 0
    for count, rate in runs:
        worth += rate * max(0, min(place + count, end) - max(place, start))
        place += count
    return in_cents(worth)


@dataclass(slots=True)
class VisitAccount:
    """One submission's money. The reward pays for its batch, and a bonus for all else."""

    id: int
    annotator_id: int | None  # None once erased
    pseudonym: str | None
    platform_id: str | None
    platform: str
    number: int
    status: str
    covers: int
    offered: Decimal  # the reward, should they earn it
    rewarded: bool
    withheld: bool  # they are excluded, and the study does not pay for that
    at_work: bool
    runs: tuple[Run, ...] = ()
    approved: bool = False
    paid: Decimal = ZERO  # as bonuses
    # What `add_up` makes of all that:
    bonus: Decimal = ZERO
    earned: Decimal = ZERO  # with a batch that is under way, which a reward or a bonus will pay for
    due: Decimal = ZERO  # the bonus that is to be paid now
    cost: Decimal = ZERO  # what was earned, or what was paid if that is more

    def add_up(self) -> None:
        """Work out the amounts, once the visit's answers and payments are known."""
        self.bonus = self.bonus_for(sys.maxsize)
        if self.rewarded:
            self.earned = self.offered + self.bonus
        elif not self.withheld:
            self.earned = _worth(self.runs, 0, sys.maxsize)
        self.due = self.bonus - self.paid if self.bonus > self.paid and self.payable else ZERO
        self.cost = max(self.earned, self.reward + self.paid)

    @property
    def answers(self) -> int:
        return sum(count for count, _ in self.runs)

    @property
    def reward(self) -> Decimal:
        return self.offered if self.rewarded else ZERO

    @property
    def payable(self) -> bool:
        """Whether we still know whom to pay: a service's worker by id, others by pseudonym."""
        return bool(self.annotator_id if self.platform == Platform.OPEN else self.platform_id)

    @property
    def to_approve(self) -> bool:
        """Whether a service is waiting to be told to pay the reward."""
        on_a_service = self.platform != Platform.OPEN and self.payable
        return on_a_service and self.rewarded and not self.approved

    def bonus_for(self, answers: int) -> Decimal:
        """The bonus that the visit's first so many answers have earned."""
        start = self.covers if self.rewarded or self.at_work else 0
        return ZERO if self.withheld else _worth(self.runs, start, answers)

    @property
    def settled(self) -> Decimal:
        return self.paid + (self.reward if self.approved else ZERO)


@dataclass(frozen=True)
class PersonAccount:
    """One person's visits, added up."""

    annotator_id: int
    pseudonym: str
    platform_id: str
    submissions: list[VisitAccount]

    @property
    def answers(self) -> int:
        """With gold, and with those that were withdrawn."""
        return sum(visit.answers for visit in self.submissions)

    @property
    def approve(self) -> bool:
        return any(visit.rewarded for visit in self.submissions)

    @property
    def to_approve(self) -> bool:
        return any(visit.to_approve for visit in self.submissions)

    @property
    def earned(self) -> Decimal:
        return _total(visit.earned for visit in self.submissions)

    @property
    def paid(self) -> Decimal:
        return _total(visit.settled for visit in self.submissions)

    @property
    def due(self) -> Decimal:
        return _total(visit.due for visit in self.submissions)


@dataclass(frozen=True)
class Statement:
    """A study's money. Its cost is `paid`, `rewards_due`, `due`, `held` and `unclaimed`."""

    visits: list[VisitAccount]

    @cached_property
    def people(self) -> list[PersonAccount]:
        """Everyone who can still be paid, in the order of their arrival."""
        theirs = defaultdict(list)
        for visit in self.visits:
            if visit.annotator_id:
                who = (visit.annotator_id, visit.pseudonym or "", visit.platform_id or "")
                theirs[who].append(visit)
        return [PersonAccount(*who, visits) for who, visits in theirs.items()]

    @cached_property
    def cost(self) -> Decimal:
        return _total(visit.cost for visit in self.visits)

    @cached_property
    def paid(self) -> Decimal:
        return _total(visit.settled for visit in self.visits)

    @cached_property
    def to_approve(self) -> list[VisitAccount]:
        return [visit for visit in self.visits if visit.to_approve]

    @cached_property
    def rewards_due(self) -> Decimal:
        return _total(visit.reward for visit in self.to_approve)

    @cached_property
    def due(self) -> Decimal:
        return _total(visit.due for visit in self.visits)

    @cached_property
    def held(self) -> Decimal:
        """Earned in batches that are under way."""
        present = (visit for visit in self.visits if visit.payable and not visit.rewarded)
        return _total(visit.cost - visit.settled - visit.due for visit in present)

    @cached_property
    def unclaimed(self) -> Decimal:
        """Earned by people whose id is gone: they were erased, or the study was restored."""
        return self.cost - self.paid - self.rewards_due - self.due - self.held

    @cached_property
    def overpaid(self) -> Decimal:
        """Paid as a bonus for answers that a reward then covered."""
        return _total(visit.cost - visit.earned for visit in self.visits if not visit.withheld)

    @cached_property
    def rates(self) -> dict[Decimal, int]:
        """How many answers were given at each rate. 0 means that no pay was set."""
        answers: Counter[Decimal] = Counter()
        for visit in self.visits:
            for count, rate in visit.runs:
                answers[rate] += count
        return dict(answers)

    @cached_property
    def erased(self) -> int:
        return sum(visit.number == 1 for visit in self.visits if not visit.annotator_id)

    @cached_property
    def earners(self) -> int:
        gone = sum(v.number == 1 and v.earned > 0 for v in self.visits if not v.annotator_id)
        return gone + sum(person.earned > 0 for person in self.people)

    def approval_lines(self) -> str:
        """One platform id a line, as Prolific's bulk approval takes them."""
        return "".join(f"{person.platform_id}\n" for person in self.people if person.to_approve)

    def bonus_lines(self) -> str:
        """`id,amount` in whole currency units, as Prolific's bulk bonus takes them."""
        return "".join(f"{p.platform_id},{p.due}\n" for p in self.people if p.platform_id and p.due)


def statement(study: Study) -> Statement:
    """The study's ledger as it stands. Imported answers and previews are not in it."""
    visits = _earned(study)
    payments = Payment.objects.filter(submission__study=study, undone_at=None)
    for submission, purpose, amount in payments.values_list("submission", "purpose", "amount"):
        if visit := visits.get(submission):
            visit.approved |= purpose == Payment.Purpose.REWARD
            visit.paid += amount if purpose == Payment.Purpose.BONUS else ZERO
    for visit in visits.values():
        visit.add_up()
    return Statement(list(visits.values()))


def _earned(study: Study) -> dict[int, VisitAccount]:
    withheld = Q(forfeited=True)
    if not study.protocol.pay_excluded:
        withheld |= Q(annotator__excluded=True)
    at_work = Q(status=Status.WORKING, annotator__last_seen_at__gt=timezone.now() - AWAY_AFTER)
    if study.state == State.CLOSED:  # whoever is still there is sent to their exit at once
        at_work &= Q(annotator__lease_until__gt=time.time())
    # One query, so that answers which are booked meanwhile are counted exactly once.
    query = study.submissions.order_by("pk", "earnings__pk").values_list(
        *("pk", "annotator", "annotator__pseudonym", "annotator__platform_id", "platform"),
        *("number", "status", "covers", "reward", "rewarded"),
        *(Case(When(holds, then=True), default=False) for holds in (withheld, at_work)),
        *("earnings__answers", "earnings__rate", "annotator__unbooked", "annotator__unbooked_rate"),
    )
    visits: dict[int, VisitAccount] = {}
    unbooked = {}
    # The ORM would convert every amount anew, which takes longer than all the rest.
    amount = Memo(lambda value: Decimal(str(value)).quantize(_FINEST))
    for *facts, answers, rate, latest_answers, latest_rate in stream(query):
        if not (visit := visits.get(facts[0])):
            visit = visits[facts[0]] = VisitAccount(*facts)
            visit.offered = in_cents(amount[visit.offered])
        if answers:
            visit.runs += ((answers, amount[rate]),)
        if latest_answers:  # they belong to the person's last visit
            unbooked[visit.annotator_id] = (visit, (latest_answers, amount[latest_rate]))
    for visit, run in unbooked.values():
        visit.runs += (run,)
    return visits
