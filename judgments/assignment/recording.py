"""Storing one answer, exactly once."""

import time
from dataclasses import dataclass

from django.utils import timezone

from experiments.models import Kind
from experiments.storage.bulk import as_json, json_or_null
from judgments.assignment import pool
from judgments.assignment.sql import marks
from judgments.assignment.state import PAID_KINDS, TRIALS_PER_PERSON, AnnotatorState, Trial
from judgments.models import Answer, Status
from judgments.pay.submissions import earn
from judgments.quality.exclusion import apply_gold_rule
from judgments.quality.tally import flags_for, tally
from judgments.refusal import Refusal
from judgments.task_interface import LONGEST_DETAIL, further_answers, is_sound

LONGEST_RESPONSE_MS = 2**31 - 1
CLOCK_SLACK_SECONDS = 0.2

_INSERT = f"""
    INSERT INTO judgments_answer (study_id, item_id, annotator_id, number, "order", choice, gold,
        correct, late, response_ms, server_ms, impossible_time, answered_at, details)
    VALUES ({marks(14)})"""


@dataclass(slots=True)
class SentAnswer:
    """An answer as the browser sends it."""

    trial: int
    choice: list[int]  # indexes into the options as shown, best first
    response_ms: int | None = None  # if absent, the time since it was dealt or the last one ended
    left_tab: bool = False
    details: dict[str, str] | None = None  # further texts by name, such as a comment


def record(state: AnnotatorState, sent: SentAnswer) -> None:
    """Store an answer to a trial in the person's hand. A repeat of it changes nothing."""
    owner, number = divmod(sent.trial, TRIALS_PER_PERSON)
    if owner != state.person.id or not 1 <= number <= state.person.dealt:
        raise Refusal(404, "unknown_trial", "That trial was not given to you.")
    if state.person.status == Status.WITHDRAWN:
        raise Refusal(409, "withdrawn", "You have withdrawn, so no more answers are stored.")
    trial = next((trial for trial in state.hand if trial.number == number), None)
    if trial is None:
        _check_repeat(state, number, sent.choice)
        return
    _check_choice(state, trial, sent.choice)
    details = _checked_details(state, trial, sent.details) if sent.details else None
    state.hand.remove(trial)
    if state.person.list_left and trial.kind in PAID_KINDS:
        state.person.list_left -= 1
    choice = [trial.order[index] for index in sent.choice]
    key = trial.correct
    correct = None if key is None else state.task.passes(choice, key, trial.details)
    if trial.kind == Kind.QUIZ:
        state.training["quiz_right"] = state.training.get("quiz_right", 0) + bool(correct)
    elif trial.kind != Kind.PRACTICE and state.person.preview:
        state.person.answers += 1
    elif trial.kind != Kind.PRACTICE:
        _store(state, trial, sent, choice, correct, details)


def _check_choice(state: AnnotatorState, trial: Trial, choice: list[int]) -> None:
    count = len(trial.options)
    if not is_sound(state.task, choice, count):
        picks = " or ".join(map(str, state.task.PICKS))
        wanted = "one index" if picks == "1" else f"{picks} different indexes"
        raise Refusal(400, "bad_choice", f"choice must hold {wanted} from 0 to {count - 1}.")
    if not choice and (trial.details or {}).get("shown", {}).get("ties") is False:
        raise Refusal(400, "bad_choice", "This trial takes no tie: choice must hold an index.")


def _checked_details(
    state: AnnotatorState, trial: Trial, sent: dict[str, str]
) -> dict[str, str] | None:
    """Those that are not empty. Too long a text is cut, since refusing it would lose the answer."""
    allowed, kept = further_answers(state.task, trial.options, trial.details), {}
    for name, text in sent.items():
        if name not in allowed or (text and text not in (allowed[name] or [text])):
            raise Refusal(400, "bad_choice", f"details.{name[:40]} does not fit this trial.")
        if text := text.replace("\0", "")[:LONGEST_DETAIL]:
            kept[name] = text
    return kept or None


def _check_repeat(state: AnnotatorState, number: int, choice: list[int]) -> None:
    stored = Answer.objects.filter(annotator=state.person.id, number=number)
    for order, first_choice in stored.values_list("order", "choice"):
        if choice != [order.index(option) for option in first_choice]:
            message = "That trial already has a different answer, which stands."
            raise Refusal(409, "already_answered", message)


def _store(
    state: AnnotatorState,
    trial: Trial,
    sent: SentAnswer,
    choice: list[int],
    correct: bool | None,
    details: dict[str, str] | None,
) -> None:
    sql, person, gold = state.sql, state.person, trial.kind == Kind.GOLD
    scored = correct
    # Answers that a recount has yet to reach are counted as they were before the decision.
    left_out = bool(person.excluded) != (trial.number <= person.recount_up_to)
    if gold or left_out:
        item = sql.row(
            "SELECT retired AND NOT replaced FROM experiments_item WHERE id = %s", trial.item
        )
        exists = item is not None
        if item and item[0]:
            scored = None
    else:
        exists = pool.count_answer(sql, trial)
    if not exists:  # the researcher replaced the design before anyone had answered
        return
    now = time.time()
    server_ms, response_ms = _in_ms(now - trial.dealt_at), sent.response_ms
    if response_ms is None:  # trials that were leased ahead do not each get the whole wait
        response_ms = _in_ms(now - max(person.claimed_until, trial.dealt_at))
    impossible = not _fits(state, trial, response_ms, now)
    sql.run(
        _INSERT,
        *(person.study_id, trial.item, person.id, trial.number),
        *(as_json(trial.order), as_json(choice), gold, correct, trial.lapsed),
        *(response_ms, server_ms, impossible),
        sql.database.ops.adapt_datetimefield_value(timezone.now()),
        json_or_null(details),
    )
    earn(state)
    sides = () if trial.fixed else trial.order
    tally(state, sides, choice, gold=gold, correct=scored, response_ms=response_ms)
    person.tab_leaves += sent.left_tab
    person.impossible_times += impossible
    person.flags = flags_for(person)
    if scored is not None:
        apply_gold_rule(state)


def _in_ms(seconds: float) -> int:
    return min(max(0, round(1000 * seconds)), LONGEST_RESPONSE_MS)


def _fits(state: AnnotatorState, trial: Trial, claimed_ms: int, now: float) -> bool:
    """Whether the time claimed can have passed by now.

    A person reads one trial at a time, and none before it is dealt. When the answer is sent does
    not matter, so an offline queue that arrives all at once fits.
    """
    person = state.person
    earliest_end = max(person.claimed_until, trial.dealt_at) + claimed_ms / 1000
    person.claimed_until = min(earliest_end, now)
    return earliest_end <= now + CLOCK_SLACK_SECONDS
