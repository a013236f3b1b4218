"""Serving one request of an annotator: do what they ask, then find what comes next for them."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from experiments.models import State
from judgments.assignment import leases, lists, pool
from judgments.assignment.catching_up import catch_up
from judgments.assignment.dealing import deal
from judgments.assignment.group_commit import in_shared_transaction
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState, Trial
from judgments.models import Status, Submission
from judgments.pay.submissions import end_visit
from judgments.refusal import unknown_token

MOST_AHEAD = 10
RETRIES_WHILE_LOCKED = 50

Action = Callable[[AnnotatorState], None]


@dataclass(slots=True)
class NextStep:
    """What a person does next: answer `trials`, take their exit, or wait."""

    state: AnnotatorState
    trials: list[Trial] = field(default_factory=list)
    ended: Submission | None = None  # the visit that is over; a preview has none
    paused: bool = False
    contended: bool = False  # a slot is free, but another request has its item locked


def serve(*, token: str, ahead: int = 0, action: Action | None = None) -> NextStep:
    """Carry out `action`, then lease the next trial and up to `ahead` more."""
    step = in_shared_transaction(partial(_serve, token, ahead, action))
    again = partial(_serve, token, ahead, None)
    person = step.state.person
    if step.state.behind:
        catch_up(person.id)
    idle = step.state.working and not step.trials and not step.paused
    sweep = idle or leases.sweep_is_due(person.study_id)
    if sweep and leases.expire_leases(person.study_id) and idle:
        step = in_transaction(again)
    for _ in range(RETRIES_WHILE_LOCKED):
        if not step.contended:
            break
        time.sleep(random.uniform(0.002, 0.02))
        step = in_transaction(again)
    return step


def _serve(token: str, ahead: int, action: Action | None, sql: Sql) -> NextStep:
    state = AnnotatorState.by_token(sql, token)
    if state is None:
        raise unknown_token()
    step, showing = NextStep(state), len(state.showing)
    if lists.has_lapsed(state):
        leases.take_back(state, state.paid_trials)
    if action:
        action(state)
    else:  # they are coming back to the page, so nothing is on their screen yet
        leases.take_back(state, pool.retired_trials(state))
    if state.working:
        _advance(step, size=1 + ahead)
    if not (state.working or state.person.preview):
        step.ended = end_visit(state)
    # People who are only waiting ask often; they need not cost a write each time.
    if action or step.trials or showing or not state.working:
        state.save(active=True)
    return step


def _advance(step: NextStep, size: int) -> None:
    state, person = step.state, step.state.person
    # A pause only shuts the door: those at work have a service's timer running.
    if not person.preview and state.rules.state not in (State.OPEN, State.PAUSED):
        if state.rules.state == State.CLOSED:
            _run_out(state)
        else:
            step.paused = True
        return
    deal(state, size)
    step.trials = state.showing[:size]
    if step.trials or not state.working:
        return
    may_wait = not person.preview and state.room > 0
    held, rules = [trial.item for trial in state.hand], state.rules
    if rules.lists:
        wanted = (person.study_id, rules.lists, rules.overlap)
        if person.list_number or not lists.has_unfinished_list(state.sql, *wanted):
            _run_out(state)
    elif may_wait and pool.has_unfinished_item(state.sql, person.study_id, person.id, held):
        step.contended = pool.has_free_item(state)
    else:
        _run_out(state)


def _run_out(state: AnnotatorState) -> None:
    leases.release(state)
    state.person.status = Status.COMPLETED if state.person.answers else Status.FULL


def finish(state: AnnotatorState) -> None:
    """The person chooses to stop. They complete, unless they walk out of a paid batch."""
    if not state.working:
        return
    person = state.person
    collecting = person.preview or state.rules.state in (State.OPEN, State.PAUSED)
    # Trials whose lease has ended are still work, unless others have taken it all.
    has_work = bool(state.showing or person.list_left)
    if not (has_work or state.rules.lists):
        has_work = bool(pool.has_free_item(state) or pool.renewable_trials(state))
    early = person.session_length and state.answers_left > 0
    _run_out(state)
    if collecting and has_work and (early or not state.session_answers):
        person.status = Status.LEFT
