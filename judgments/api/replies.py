"""What an annotator is told. Gold and real trials pass through the same lines."""

from typing import Any

from experiments.models import Kind
from judgments.assignment.seat import Seat, Trial
from judgments.assignment.turns import Turn
from judgments.exits import CLOSED, PAUSED, Exit, exit_for, plain_exit
from judgments.models import Annotator, Status
from judgments.refusal import unknown_token

Reply = dict[str, Any]

# Every other exit is `done`.
STATUS_OF_EXIT: dict[str, str] = {
    **dict.fromkeys((Status.STOPPED, Status.SCREENED_OUT, Status.FAILED_QUIZ), "stopped"),
    **dict.fromkeys((Status.FULL, PAUSED, CLOSED), "full"),
}


def exit_reply(way_out: Exit) -> Reply:
    return {"status": STATUS_OF_EXIT.get(way_out["reason"], "done"), "trial": None, "exit": way_out}


def turn_reply(turn: Turn) -> Reply:
    seat = turn.seat
    reply: Reply
    if not seat.working:
        reply = exit_reply(_exit(seat))
    elif not turn.trials:
        reply = {"status": "wait", "trial": None, "paused": turn.paused}
    else:
        first, *ahead = (_trial(seat, trial) for trial in turn.trials)
        reply = {"status": "working", "trial": first}
        if ahead:
            reply["ahead"] = ahead
    reply["answered"] = seat.session_answers
    return reply


def _trial(seat: Seat, trial: Trial) -> Reply:
    shown = {"id": seat.trial_id(trial), "source": trial.source, "options": trial.options}
    if trial.kind == Kind.PRACTICE:
        expected = trial.order.index(trial.correct or 0)
        shown |= {"phase": "practice", "expected": expected, "feedback": trial.feedback}
    elif trial.kind == Kind.QUIZ:
        shown["phase"] = "quiz_again" if "failed_quiz" in seat.training else "quiz"
    return shown


def _exit(seat: Seat) -> Exit:
    reason = str(seat.person.status)
    if seat.person.preview:  # a preview link must not give away the real codes
        return plain_exit(reason) | {"code": "PREVIEW" if reason == Status.COMPLETED else ""}
    people = Annotator.objects.select_related("study__protocol").defer("study__provenance")
    if not (person := people.filter(pk=seat.person.id).first()):
        raise unknown_token()
    protocol = person.study.protocol
    return exit_for(protocol, reason, platform=person.platform, platform_id=person.platform_id)
