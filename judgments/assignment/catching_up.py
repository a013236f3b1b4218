"""Carrying an exclusion, a reinstatement or a withdrawal through to all of a person's answers.

The decision itself is one write. Their answers may be hundreds of thousands, so those follow in
steps, between which others can answer. What is left to do is read from the person's row: if the
process dies, their next request or a sweep of leases goes on with it.
"""

import shutil
import time
from functools import partial

from django.db import transaction

from experiments.models import Study
from judgments.assignment import pool
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.models import Answer, Status
from judgments.quality.tally import COUNTERS

ANSWERS_PER_STEP = 1000
PAUSE_SECONDS = 0.005  # lets waiting writers go first


def catch_up(annotator_id: int) -> None:
    """Take every step that is left, each in a transaction of its own."""
    while in_transaction(partial(_locked_step, annotator_id)):
        time.sleep(PAUSE_SECONDS)


def _locked_step(annotator_id: int, sql: Sql) -> bool:
    state = AnnotatorState.by_id(sql, annotator_id)
    if not (state and state.behind):
        return False
    step(state)
    state.save()
    return state.behind


def step(state: AnnotatorState) -> None:
    """Deal with the person's latest answers that are still behind."""
    if state.person.recount_up_to:
        _recount_some(state)
    elif state.person.status == Status.WITHDRAWN:
        _delete_some(state)


def _step_start(state: AnnotatorState, last: int) -> int:
    """The number after which one step's answers begin, if they end at `last`."""
    row = state.sql.row(
        f"""SELECT number FROM judgments_answer WHERE annotator_id = %s AND number <= %s
        ORDER BY number DESC LIMIT 1 OFFSET {ANSWERS_PER_STEP}""",
        state.person.id,
        last,
    )
    return row[0] if row else 0


def _recount_some(state: AnnotatorState) -> None:
    person = state.person
    after, last = _step_start(state, person.recount_up_to), person.recount_up_to
    pool.shift_answers(state.sql, person.id, after, last, sign=-1 if person.excluded else 1)
    person.recount_up_to = after


def _delete_some(state: AnnotatorState) -> None:
    person, last = state.person, pool.LAST_NUMBER
    after = _step_start(state, last)
    if not person.excluded:
        pool.shift_answers(state.sql, person.id, after, last, sign=-1)
    answers = Answer._base_manager.filter(annotator=person.id)  # with those of unseen imports
    answers.filter(number__gt=after).delete()
    if after:
        person.answers = max(1, person.answers - ANSWERS_PER_STEP)  # 0 would say "finished"
        return
    answers.delete()
    for counter in COUNTERS:
        setattr(person, counter, 0)
    if not person.preview:
        study = Study.objects.get(pk=person.study_id)
        study.touch()
        transaction.on_commit(lambda: shutil.rmtree(study.folder / "exports", ignore_errors=True))
