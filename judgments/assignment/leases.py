"""Ending leases. There is no timer: requests for work clear away the expired ones."""

import time
from functools import partial

from judgments.assignment import catching_up, pool
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState, Trial

SWEEP_SECONDS = 2
SWEEP_PEOPLE = 20  # bounds the delay for whoever sets off a sweep

_next_sweep: dict[int, float] = {}


def take_back(state: AnnotatorState, trials: list[Trial]) -> None:
    """Stop showing these trials and free their slots. Answers to them are still kept, as late."""
    pool.return_slots(state.sql, [trial for trial in trials if trial.leased])
    for trial in trials:
        trial.leased, trial.lapsed = False, True


def release(state: AnnotatorState) -> None:
    """Give back all the person's slots."""
    take_back(state, [trial for trial in state.hand if trial.leased])


def _expire(annotator_id: int, sql: Sql) -> None:
    state = AnnotatorState.by_id(sql, annotator_id)
    if state and state.person.lease_until < time.time():  # unless they came back just now
        release(state)
        if state.behind:
            catching_up.step(state)
        state.save()


def expire_leases(study_id: int) -> bool:
    """Return abandoned work to the pool, and say whether there was any."""
    _next_sweep[study_id] = time.monotonic() + SWEEP_SECONDS
    expired = Sql().rows(
        "SELECT id FROM judgments_annotator WHERE study_id = %s AND holding AND lease_until < %s"
        f" LIMIT {SWEEP_PEOPLE}",
        study_id,
        time.time(),
    )
    for (annotator_id,) in expired:
        in_transaction(partial(_expire, annotator_id))
    return bool(expired)


def sweep_is_due(study_id: int) -> bool:
    """Whether this process has gone a while without looking for expired leases."""
    return time.monotonic() >= _next_sweep.get(study_id, 0)
