"""Excluding people and taking them back. No row is deleted, and their slots follow."""

from typing import Any

from accounts.teams import log_change
from experiments.models import Study
from judgments.assignment import leases, pool
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, in_transaction
from judgments.models import Annotator, Decision, Status
from judgments.quality.rules import fails_gold
from phraselab.errors import InputError

LONGEST_REASON = 500


def exclude(*, annotator: Annotator, reason: str, user: Any = None) -> None:
    """Leave a person's answers out of quotas and results, and end their session."""
    if not reason.strip():
        raise InputError("Give a reason for the exclusion: it goes into the log.")
    _decide_by_hand(annotator, True, reason, user)


def reinstate(*, annotator: Annotator, reason: str = "", user: Any = None) -> None:
    """Count a person's answers again. The gold rule will not stop them a second time."""
    _decide_by_hand(annotator, False, reason, user)


def _decide_by_hand(annotator: Annotator, excluded: bool, reason: str, user: Any) -> None:
    if len(reason) > LONGEST_REASON:
        raise InputError(f"Keep the reason to {LONGEST_REASON} characters.")

    def decide(sql: Sql) -> None:
        seat = Seat.by_id(sql, annotator.pk)
        if seat and seat.person.excluded != excluded:
            seat.person.decided_by_hand = True
            _set_excluded(seat, excluded, reason.strip(), user)
            seat.save()

    in_transaction(decide)
    annotator.refresh_from_db()


def apply_gold_rule(seat: Seat, *, may_reinstate: bool = False) -> None:
    person, rules = seat.person, seat.rules
    if person.decided_by_hand:
        return
    fails = fails_gold(
        right=person.gold_right,
        seen=person.gold_seen,
        min_accuracy=rules.min_accuracy,
        min_gold=rules.min_gold,
    )
    if fails != person.excluded and (fails or may_reinstate):
        reason = f"{person.gold_right} of {person.gold_seen} gold answers right"
        _set_excluded(seat, fails, reason if fails else f"{reason}, once gold was retired", None)


def _set_excluded(seat: Seat, excluded: bool, reason: str, user: Any) -> None:
    person = seat.person
    person.excluded = excluded
    if excluded and seat.working:
        person.status = Status.STOPPED
    elif not excluded and person.status == Status.STOPPED:
        person.status = Status.WORKING
    leases.release(seat)
    pool.shift_answers(seat.sql, person.id, sign=-1 if excluded else 1)
    Decision.objects.create(annotator_id=person.id, excluded=excluded, user=user, reason=reason)
    study = Study.objects.get(pk=person.study_id)
    text = f"{'Excluded' if excluded else 'Reinstated'} annotator {person.pseudonym}"
    log_change(study.team, user, f"{text}: {reason}" if reason else text)
    study.touch()
