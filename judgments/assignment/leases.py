"""Ending leases. There is no timer: requests for work clear away the expired ones."""

import time
from functools import partial

from judgments.assignment import pool
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, in_transaction

SWEEP_SECONDS = 2
SWEEP_PEOPLE = 20  # bounds the delay for whoever sets off a sweep

_next_sweep: dict[int, float] = {}


def release(seat: Seat) -> None:
    """Give back the person's slots. Their answers to those trials are still accepted, as late."""
    leased = [trial for trial in seat.hand if trial.leased]
    pool.return_slots(seat.sql, [trial.item for trial in leased])
    for trial in leased:
        trial.leased, trial.lapsed = False, True


def _expire(annotator_id: int, sql: Sql) -> None:
    seat = Seat.by_id(sql, annotator_id)
    if seat and seat.person.lease_until < time.time():  # unless they came back just now
        release(seat)
        seat.save()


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
    return time.monotonic() >= _next_sweep.get(study_id, 0)
