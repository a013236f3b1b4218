"""Withdrawal and erasure: the two ways in which answers are ever deleted."""

import shutil
from typing import Any

from django.db import transaction

from accounts.teams import log_change
from experiments.models import Study
from judgments.assignment import leases, pool
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, in_transaction
from judgments.models import Annotator, Answer, Status
from judgments.quality.tally import COUNTERS


def withdraw(seat: Seat) -> None:
    """Delete a person's answers and details. What is needed to pay them stays."""
    if seat.person.status != Status.WITHDRAWN:
        _delete_answers(seat, f"Annotator {seat.person.pseudonym} withdrew their answers", None)


def erase(*, annotator: Annotator, user: Any = None) -> None:
    """Delete a person and everything they gave, for good."""

    def delete(sql: Sql) -> None:
        if seat := Seat.by_id(sql, annotator.pk):
            _delete_answers(seat, f"Erased annotator {seat.person.pseudonym}", user)
            Annotator.objects.filter(pk=annotator.pk).delete()

    in_transaction(delete)


def _delete_answers(seat: Seat, note: str, user: Any) -> None:
    person = seat.person
    leases.release(seat)
    if not person.excluded:
        pool.shift_answers(seat.sql, person.id, sign=-1)
    Answer.objects.filter(annotator=person.id).delete()
    Annotator.objects.filter(pk=person.id).update(details={})
    person.withdrawn_answers += person.answers
    for counter in COUNTERS:
        setattr(person, counter, 0)
    person.status, person.flags, seat.hand, seat.training = Status.WITHDRAWN, [], [], {}
    if person.preview:
        return
    study = Study.objects.get(pk=person.study_id)
    log_change(study.team, user, note)
    study.touch()
    transaction.on_commit(lambda: shutil.rmtree(study.folder / "exports", ignore_errors=True))
