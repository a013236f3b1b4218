"""What an annotator is told. Gold and real trials pass through the same lines."""

from typing import Any

from common.markdown import stimulus_html
from experiments.models import Kind
from judgments.assignment.serving import NextStep
from judgments.assignment.state import AnnotatorState, Trial
from judgments.exits import CLOSED, PAUSED, Exit, preview_exit, visit_exit
from judgments.models import Status
from judgments.task_interface import graded_choices, on_a_scale

Reply = dict[str, Any]

# Every other exit is `done`.
STATUS_OF_EXIT: dict[str, str] = {
    **dict.fromkeys((Status.STOPPED, Status.SCREENED_OUT, Status.FAILED_QUIZ), "stopped"),
    **dict.fromkeys((Status.FULL, PAUSED, CLOSED), "full"),
}


def exit_reply(way_out: Exit) -> Reply:
    """The reply that sends a person out."""
    return {"status": STATUS_OF_EXIT.get(way_out["reason"], "done"), "trial": None, "exit": way_out}


def step_reply(step: NextStep) -> Reply:
    """The reply with a person's trials, their exit, or the word to wait."""
    state = step.state
    reply: Reply
    if not state.working:
        reply = exit_reply(
            visit_exit(step.ended) if step.ended else preview_exit(state.person.status)
        )
    elif not step.trials:
        reply = {"status": "wait", "trial": None, "paused": step.paused}
    else:
        first, *ahead = (_trial(state, trial) for trial in step.trials)
        reply = {"status": "working", "trial": first}
        if ahead:
            reply["ahead"] = ahead
    reply["answered"] = state.session_answers
    if length := state.person.session_length:
        reply |= {"answered": min(state.session_answers, length), "session_length": length}
    return reply


def shown_content(source: str, options: list[str], details: Any) -> Reply:
    """What a task's widget is given to draw an item."""
    shown: Reply = {"source": source, "options": options, **(details or {}).get("shown", {})}
    if shown.get("markdown"):
        shown["html"] = list(map(stimulus_html, options))
    return shown


def _trial(state: AnnotatorState, trial: Trial) -> Reply:
    content = shown_content(trial.source, trial.options, trial.details)
    shown = {"id": state.trial_id(trial), **content}
    if trial.block:
        shown["block"] = trial.block
    if trial.kind == Kind.PRACTICE:
        shown |= {"phase": "practice", "feedback": trial.feedback, **_expected(state, trial)}
    elif trial.kind == Kind.QUIZ:
        shown["phase"] = "quiz_again" if "failed_quiz" in state.training else "quiz"
    return shown


def _expected(state: AnnotatorState, trial: Trial) -> Reply:
    if (key := trial.correct) is None:
        return {}
    expected: Reply = {"expected": trial.order.index(key)}
    graded = graded_choices(state.task, len(trial.options), key, trial.details)
    passing = [list(map(trial.order.index, choice)) for choice in graded if graded[choice]]
    if on_a_scale(state.task):
        expected["accepted"] = [point for (point,) in passing]
    elif len(passing) == 1 and len(passing[0]) > 1:
        expected["expected_choice"] = passing[0]
    return expected
