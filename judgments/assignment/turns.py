"""One exchange with an annotator: do what they ask, then tell them what comes next."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from experiments.models import State
from judgments.assignment import leases, pool
from judgments.assignment.dealing import deal
from judgments.assignment.seat import Seat, Trial
from judgments.assignment.sql import Sql, in_transaction
from judgments.models import Status
from judgments.refusal import unknown_token

MOST_AHEAD = 10
RETRIES_WHILE_LOCKED = 50

Action = Callable[[Seat], None]


@dataclass(slots=True)
class Turn:
    seat: Seat
    trials: list[Trial] = field(default_factory=list)  # none: the person waits, or has an exit
    paused: bool = False
    contended: bool = False  # a slot is free, but another request has its item locked


def take_turn(*, token: str, ahead: int = 0, action: Action | None = None) -> Turn:
    """Carry out `action`, then lease the next trial and up to `ahead` more."""
    turn = in_transaction(partial(_turn, token, ahead, action))
    again = partial(_turn, token, ahead, None)
    study_id = turn.seat.person.study_id
    idle = turn.seat.working and not turn.trials and not turn.paused
    if (idle or leases.sweep_is_due(study_id)) and leases.expire_leases(study_id) and idle:
        turn = in_transaction(again)
    for _ in range(RETRIES_WHILE_LOCKED):
        if not turn.contended:
            break
        time.sleep(random.uniform(0.002, 0.02))
        turn = in_transaction(again)
    return turn


def _turn(token: str, ahead: int, action: Action | None, sql: Sql) -> Turn:
    seat = Seat.by_token(sql, token)
    if seat is None:
        raise unknown_token()
    was_working, turn = seat.working, Turn(seat)
    if action:
        action(seat)
    if seat.working:
        _advance(turn, size=1 + ahead)
    # People who are only waiting ask often; they need not cost a write each time.
    if action or turn.trials or was_working != seat.working:
        seat.save(active=True)
    return turn


def _advance(turn: Turn, size: int) -> None:
    seat = turn.seat
    if not seat.person.preview and seat.study_state != State.OPEN:
        if seat.study_state == State.CLOSED:
            _run_out(seat)
        else:
            turn.paused = True
        return
    deal(seat, size)
    turn.trials = seat.showing[:size]
    if turn.trials or not seat.working:
        return
    person = seat.person
    may_wait = not person.preview and seat.room > 0
    if may_wait and pool.has_unfinished_item(seat.sql, person.study_id, person.id):
        turn.contended = pool.has_free_item(seat)
    else:
        _run_out(seat)


def _run_out(seat: Seat) -> None:
    leases.release(seat)
    seat.person.status = Status.COMPLETED if seat.session_answers else Status.FULL


def finish(seat: Seat) -> None:
    """The person chooses to stop. They complete, unless they walk out of a paid batch."""
    if not seat.working:
        return
    could_go_on = bool(seat.showing) and (seat.study_state == State.OPEN or seat.person.preview)
    early = bool(seat.rules.session_length) and seat.room + len(seat.showing) > 0
    _run_out(seat)
    if could_go_on and (early or not seat.session_answers):
        seat.person.status = Status.LEFT
