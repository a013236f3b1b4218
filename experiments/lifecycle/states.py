"""A study's life: draft, preview, open, paused, closed; and what it needs before it opens."""

from contextlib import nullcontext
from typing import Any

from django.db.models import Count
from django.utils import timezone

from accounts.teams import log_change
from common.phrasing import counted
from experiments.changes import changing, is_frozen, live_step
from experiments.design.interface import Check, design_of
from experiments.design.recall import design_size, recalled
from experiments.design.sensitive import ids_with_words, sensitive_words, with_sensitive_words
from experiments.languages import LANGUAGES
from experiments.lifecycle.studies import validate
from experiments.models import Kind, State, Study
from experiments.protocol import Platform
from experiments.storage.edits import settled
from phraselab.errors import InputError

MOVES: dict[str, list[str]] = {
    State.DRAFT: [State.OPEN, State.PREVIEW],
    State.PREVIEW: [State.OPEN, State.DRAFT],
    State.OPEN: [State.PAUSED, State.CLOSED, State.DRAFT],
    State.PAUSED: [State.OPEN, State.CLOSED, State.DRAFT],
    State.CLOSED: [State.OPEN, State.DRAFT],
}
LOGGED: dict[str, str] = {
    State.DRAFT: "Returned the study to draft",
    State.PREVIEW: "Put the study in preview",
    State.OPEN: "Opened the study",
    State.PAUSED: "Paused the study",
    State.CLOSED: "Closed the study",
}
ENOUGH_GOLD = 30  # distinct questions; a person never meets one twice


def next_states(study: Study) -> list[str]:
    """The states that the study may go to now."""
    return [state for state in MOVES[study.state] if state != State.DRAFT or not is_frozen(study)]


def set_state(*, study: Study, state: str, user: Any = None) -> None:
    """Move the study to another state, if it may go there and is ready."""
    study.refresh_from_db()
    starting = state in (State.OPEN, State.PREVIEW)
    # A draft's design must not change between the checks and the opening.
    unopened = study.state in (State.DRAFT, State.PREVIEW)
    with settled(study) if starting and unopened else nullcontext():
        if state == study.state:
            return
        _require_move(study, state)
        for check in _essentials(study) if starting else ():
            if check.level == "bad":
                raise InputError(f"The study is not ready. {check.text}")
        with changing(study):
            if state != study.state:
                _require_move(study, state)
                study.state = state
                study.save(update_fields=["state"])
                log_change(study.team, user, LOGGED[state])


def pause_overdue() -> None:
    """Pause the open studies whose last day to join has ended. The scheduler calls this."""
    overdue = Study.objects.filter(state=State.OPEN, protocol__last_day__lt=timezone.localdate())
    for study in overdue:
        set_state(study=study, state=State.PAUSED)


def _require_move(study: Study, state: str) -> None:
    if state not in MOVES[study.state]:
        raise InputError(f"The study cannot go from {study.state} to {state}.")
    if state not in next_states(study):
        raise InputError("Real answers exist, so the study cannot return to draft. Clone it.")


def known_counts(study: Study) -> dict[str, int]:
    """How many gold, practice and quiz items are in use."""
    kinds = [Kind.GOLD, Kind.PRACTICE, Kind.QUIZ]
    items = study.items.filter(kind__in=kinds, retired=False)
    return dict.fromkeys(map(str, kinds), 0) | dict(items.values_list("kind").annotate(Count("pk")))


def checklist(study: Study) -> list[Check]:
    """What is ready, what deserves a look, and what keeps the study from opening."""
    return [*_essentials(study), _consent(study), *_translation(study), *_sensitive(study)]


def _essentials(study: Study) -> list[Check]:
    return [*_design(study), *_gold(study), *_recruitment(study)]


def _design(study: Study) -> list[Check]:
    task = design_of(study.task)
    if study.state in (State.DRAFT, State.PREVIEW) and live_step(study):
        return [Check("bad", "The design is still being made.", "study-design")]
    if not (count := design_size(study).items):
        return [Check("bad", f"There are no {task.item_name}s yet.", "study-design")]
    text = f"{counted(count, task.item_name)}, with {counted(study.overlap, 'answer')} wanted"
    if study.lists:
        trials = counted(study.protocol.session_length or 0, "trial")
        people = counted(study.overlap, "participant")
        text = f"{counted(study.lists, 'list')} of {trials}, with {people} wanted"
    checks = task.checks(study)
    if any(check.level == "bad" for check in checks):
        return checks
    return [Check("good", f"{text} for each.", "study-design"), *checks]


def _sensitive(study: Study) -> list[Check]:
    task = design_of(study.task)
    words, checks = sensitive_words(study), []

    def marked() -> int:
        return with_sensitive_words(study, task.materials(study)).count()

    if count := recalled(study, "sensitive", marked, words, study.corpus_id):
        text = f"A word on the sensitive list is in {counted(count, task.material_name)}."
        checks.append(Check("warn", text, task.materials_page, "?show=sensitive"))
    if ids := ids_with_words(study, study.gold.filter(approved=True), words):
        text = f"A word on the sensitive list is in {counted(len(ids), 'row')} of gold."
        checks.append(Check("warn", text, "study-gold"))
    return checks


def _gold(study: Study) -> list[Check]:
    protocol, counts = study.protocol, known_counts(study)
    hidden = counts[Kind.GOLD]
    checks = []
    if (training := protocol.practice_trials + protocol.quiz_trials) > sum(counts.values()):
        text = f"Practice and the quiz need {counted(training, 'gold question')}."
        checks.append(Check("bad", f"{text} Add gold, or turn them off.", "study-gold"))
    if not hidden or not (protocol.gold_rate or study.lists):
        text = "There is no hidden gold, so nobody who guesses will be stopped."
        return [*checks, Check("warn", text, "study-gold")]
    text = f"{counted(hidden, 'hidden gold question')}."
    if study.lists and hidden < protocol.min_gold:
        rule = f"Nobody is stopped before {counted(protocol.min_gold, 'answer')} to gold."
        return [*checks, Check("warn", f"Only {text} {rule}", "study-gold")]
    if hidden < ENOUGH_GOLD and not study.lists:
        return [*checks, Check("warn", f"Only {text} Long sessions will run out.", "study-gold")]
    return [*checks, Check("good", text, "study-gold")]


def _consent(study: Study) -> Check:
    if study.protocol.texts.get("consent"):
        return Check("good", "The consent text is your own.", "study-settings-consent")
    text = "The consent text is the general one. Add your contact details and ethics approval."
    return Check("warn", text, "study-settings-consent")


def _translation(study: Study) -> list[Check]:
    if not (language := study.protocol.translation):
        return []
    text = f"The built-in texts in {LANGUAGES[language]} are model-translated."
    return [Check("warn", f"{text} Have a native speaker read them.", "study-settings-wording")]


def _recruitment(study: Study) -> list[Check]:
    protocol, page = study.protocol, "study-settings-recruitment"
    try:
        validate(protocol)
    except InputError as error:
        return [Check("bad", str(error), page)]
    if protocol.last_day and protocol.last_day < timezone.localdate():
        return [Check("bad", "The last day to join has passed. Change it, or clear it.", page)]
    checks = [Check("good", f"Recruitment: {protocol.get_platform_display()}.", page)]
    if protocol.platform != Platform.OPEN and not protocol.session_length:
        text = "There is no session length, so people could take very different shares of the work."
        checks.append(Check("warn", text, "study-settings-collection"))
    if protocol.platform in (Platform.PROLIFIC, Platform.CONNECT) and not study.pay_per_answer:
        checks.append(
            Check("warn", "No pay is set, so costs will read as zero.", "study-settings-pay")
        )
    return checks
