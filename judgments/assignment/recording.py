"""Storing one answer, exactly once."""

import time
from dataclasses import dataclass

from django.utils import timezone

from experiments.bulk import as_json
from experiments.models import Kind
from judgments.assignment import pool
from judgments.assignment.seat import TRIALS_PER_PERSON, Seat, Trial
from judgments.assignment.sql import marks
from judgments.models import Answer, Status
from judgments.quality.exclusion import apply_gold_rule
from judgments.quality.tally import flags_for, tally
from judgments.refusal import Refusal

LONGEST_RESPONSE_MS = 2**31 - 1

_INSERT = f"""
    INSERT INTO judgments_answer (study_id, item_id, annotator_id, number, "order", choice, gold,
        correct, late, response_ms, answered_at)
    VALUES ({marks(11)})"""


@dataclass(slots=True)
class Submission:
    trial: int
    choice: list[int]  # indexes into the options as shown, best first
    response_ms: int | None = None  # if absent, the time since the trial was dealt
    left_tab: bool = False


def record(seat: Seat, submission: Submission) -> None:
    owner, number = divmod(submission.trial, TRIALS_PER_PERSON)
    if owner != seat.person.id or not 1 <= number <= seat.person.dealt:
        raise Refusal(404, "unknown_trial", "That trial was not given to you.")
    if seat.person.status == Status.WITHDRAWN:
        raise Refusal(409, "withdrawn", "You have withdrawn, so no more answers are stored.")
    trial = next((trial for trial in seat.hand if trial.number == number), None)
    if trial is None:
        _check_repeat(seat, number, submission.choice)
        return
    _check_choice(seat, trial, submission.choice)
    seat.hand.remove(trial)
    choice = [trial.order[index] for index in submission.choice]
    correct = None if trial.correct is None else seat.task.passes(choice, trial.correct)
    if trial.kind == Kind.QUIZ:
        seat.training["quiz_right"] = seat.training.get("quiz_right", 0) + bool(correct)
    elif trial.kind != Kind.PRACTICE and seat.person.preview:
        seat.person.answers += 1
    elif trial.kind != Kind.PRACTICE:
        _store(seat, trial, submission, choice, correct)


def _check_choice(seat: Seat, trial: Trial, choice: list[int]) -> None:
    count = len(trial.options)
    picks = min(seat.task.PICKS, count)
    if len(choice) != picks or len(set(choice).intersection(range(count))) != picks:
        wanted = "one index" if picks == 1 else f"{picks} different indexes"
        raise Refusal(400, "bad_choice", f"choice must hold {wanted} from 0 to {count - 1}.")


def _check_repeat(seat: Seat, number: int, choice: list[int]) -> None:
    stored = Answer.objects.filter(annotator=seat.person.id, number=number)
    for order, first_choice in stored.values_list("order", "choice"):
        if choice != [order.index(option) for option in first_choice]:
            message = "That trial already has a different answer, which stands."
            raise Refusal(409, "already_answered", message)


def _store(
    seat: Seat, trial: Trial, submission: Submission, choice: list[int], correct: bool | None
) -> None:
    sql, person, gold = seat.sql, seat.person, trial.kind == Kind.GOLD
    scored = correct
    if gold or person.excluded:
        item = sql.row("SELECT retired FROM experiments_item WHERE id = %s", trial.item)
        exists = item is not None
        if item and item[0]:
            scored = None
    else:
        exists = pool.count_answer(sql, trial.item, leased=trial.leased)
    if not exists:  # the researcher replaced the design before anyone had answered
        return
    response_ms = submission.response_ms
    if response_ms is None:
        response_ms = min(max(0, round(1000 * (time.time() - trial.dealt_at))), LONGEST_RESPONSE_MS)
    sql.run(
        _INSERT,
        *(person.study_id, trial.item, person.id, trial.number),
        *(as_json(trial.order), as_json(choice), gold, correct, trial.lapsed, response_ms),
        sql.database.ops.adapt_datetimefield_value(timezone.now()),
    )
    tally(seat, trial.order, choice, gold=gold, correct=scored, response_ms=response_ms)
    person.tab_leaves += submission.left_tab
    person.flags = flags_for(person)
    if scored is not None:
        apply_gold_rule(seat)
