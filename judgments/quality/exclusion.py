"""Excluding people and taking them back. No row is deleted, and their slots follow."""

from typing import Any

from accounts.teams import log_change
from experiments.models import Study
from judgments.assignment import catching_up, leases, pool
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.models import Annotator, Decision, Status
from judgments.pay.submissions import resume_after_stop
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
        state = AnnotatorState.by_id(sql, annotator.pk)
        if state and state.person.excluded != excluded:
            state.person.decided_by_hand = True
            _set_excluded(state, excluded, reason.strip(), Decision.Maker.RESEARCHER, user)
            state.save()

    catching_up.catch_up(annotator.pk)  # with an earlier decision, if that was interrupted
    in_transaction(decide)
    catching_up.catch_up(annotator.pk)
    annotator.refresh_from_db()


def apply_gold_rule(state: AnnotatorState, *, may_reinstate: bool = False) -> None:
    """Exclude the person if their gold says so. The caller then lets their answers catch up."""
    person, rules = state.person, state.rules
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
        reason += "" if fails else ", once gold was retired"
        _set_excluded(state, fails, reason, Decision.Maker.RULE, None)


def _set_excluded(
    state: AnnotatorState, excluded: bool, reason: str, made_by: str, user: Any
) -> None:
    person = state.person
    while person.recount_up_to:  # two decisions have met
        catching_up.step(state)
    person.excluded = excluded
    if excluded and state.working:
        person.status = Status.STOPPED
    elif not excluded and person.status == Status.STOPPED:
        resume_after_stop(state)
    leases.release(state)
    person.recount_up_to = pool.LAST_NUMBER
    catching_up.step(state)
    Decision.objects.create(
        annotator_id=person.id, excluded=excluded, made_by=made_by, user=user, reason=reason
    )
    study = Study.objects.get(pk=person.study_id)
    text = f"{'Excluded' if excluded else 'Reinstated'} annotator {person.pseudonym}"
    log_change(study.team, user, f"{text}: {reason}" if reason else text)
    study.touch()
