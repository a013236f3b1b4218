"""Removing every platform id and typed text of a study, in pieces that delay no answer."""

import re
import shutil
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from accounts.teams import log_change
from common.phrasing import counted
from common.writers import short_transaction
from experiments.models import Item, State, Study
from experiments.protocol import Protocol
from experiments.storage.bulk import ids_of, in_pieces, insert_in_pieces, update_ids, with_ids
from experiments.storage.edits import settled
from experiments.storage.locks import FOR_EVER
from jobs.calls import Call
from jobs.models import LIVE, Job
from jobs.queue import enqueue
from jobs.run import Run
from judgments.assignment.sql import in_transaction
from judgments.fingerprints import fingerprinter
from judgments.imported import Import
from judgments.models import Annotator, Answer, Decision, Status, Submission
from judgments.pay.accounts import statement
from judgments.pay.ledger import give_up_visit
from judgments.prolific.attempts import open_attempts
from judgments.prolific.demographics import PREFIX
from judgments.prolific.models import listing_of
from judgments.retention.models import FormerFingerprint, Retention
from judgments.task_interface import answering, further_answers
from phraselab.errors import InputError

REMOVED = "[id removed]"
_OF_A_PERSON = ("pseudonym", "platform_id", "fingerprint", "details")
_SHORTEST_SOUGHT = 5  # in other texts; a shorter id cannot be told from a count or a word
_SCREENING, _LONGEST_CODE = ("native_language", "country"), 3


def why_held(study: Study) -> str:
    """Why the ids are still needed to pay people; empty if they are not."""
    money, listing = statement(study), listing_of(study)
    if money.to_approve:
        return f"{counted(len(money.to_approve), 'submission')} must still be approved."
    if owed := money.due + money.held:
        return f"{owed} {study.currency} must still be paid."
    if unsettled := open_attempts(study).count():
        return f"Prolific has yet to show {counted(unsettled, 'payment')}."
    if listing and listing.published and (listing.next_poll or listing.followed != study.state):
        return "The study is not finished on Prolific."
    return ""


def why_not_now(study: Study) -> str:
    """Why the ids may not be removed now; empty if they may."""
    return why_held(study) if study.state == State.CLOSED else "The study is not closed."


def require_removable(study: Study) -> None:
    """Refuse unless the ids may be removed now."""
    if reason := why_not_now(study):
        raise InputError(f"No ids were removed. {reason}")


def require_confirmed(study: Study, confirmation: str) -> None:
    """Refuse unless the study's short name was typed out."""
    if confirmation.strip() != study.slug:
        raise InputError(f"To remove the ids, type the study's short name: {study.slug}")


def purge_key(study: Study) -> str:
    """The job key that lets a study have only one purge at a time."""
    return f"purge:{study.pk}"


def request_purge(*, study: Study, confirmation: str, user: Any) -> Job:
    """Start removing the ids. `confirmation` is the study's short name, typed out."""
    require_confirmed(study, confirmation)
    require_removable(study)
    return enqueue_purge(study, Call(purge_on_request, study_id=study.pk, user_id=user.pk), user)


def enqueue_purge(study: Study, call: Call, user: Any = None) -> Job:
    """Queue a call that purges the study."""
    title = f"Removing the ids of {study.title}"
    return enqueue(call, title=title, team=study.team, user=user, key=purge_key(study))


def purge_on_request(run: Run, *, study_id: int, user_id: int) -> dict[str, int]:
    """The job behind a researcher's request."""
    return purge(run, study_named(study_id), User.objects.filter(pk=user_id).first())


def study_named(study_id: int) -> Study:
    """The study of a job, unless it has gone meanwhile."""
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise InputError("The study has been deleted.")


def purge(
    run: Run, study: Study, user: Any = None, still_wanted: Callable[[], bool] = lambda: True
) -> dict[str, int]:
    """Remove the ids and typed texts, and count them. If interrupted, it is simply run again."""
    with settled(study, FOR_EVER):  # no import runs beside it
        if not still_wanted():
            return {"ids": 0, "texts": 0}
        require_removable(study)
        if not run.committed:
            with short_transaction():
                run.commit()
        people = list(Annotator.objects.enrolled(study).only(*_OF_A_PERSON))
        run.progress(0.1, "Removing typed texts")
        texts = _remove_typed_details(study, people) + _remove_comments(study)
        run.progress(0.6, "Removing ids")
        named = [person for person in people if person.platform_id]
        _remove_mentions(study, {person.platform_id for person in named})
        _end_visits(study)
        _remove_ids(study, people)
        _remove_exports(study)
        with short_transaction():
            Retention.objects.update_or_create(
                study=study, defaults={"purged_at": timezone.now(), "stage": ""}
            )
            removed = f"{counted(len(named), 'platform id')} and {counted(texts, 'typed text')}"
            log_change(study.team, user, f"Removed {removed}")
            study.touch()
        _remove_exports(study)  # any that ended just now; later ones see `purged_at` and start anew
    return {"ids": len(named), "texts": texts}


def _remove_exports(study: Study) -> None:
    shutil.rmtree(study.folder / "exports", ignore_errors=True)


def _while_closed(study: Study, rows: Iterable, write: Callable[[list], object]) -> None:
    def checked(piece: list) -> None:
        if not Study.objects.filter(pk=study.pk, state=State.CLOSED).exists():
            raise InputError("The study was reopened, so only part of the removal was done.")
        write(piece)

    in_pieces(rows, checked, first=20)


def _remove_typed_details(study: Study, people: list[Annotator]) -> int:
    """Keep only what was chosen from a list: in any version of the questions, or on Prolific."""
    asked = [version.values.get("demographics", "") for version in study.settings_versions.all()]
    offered = {
        (question, choice)
        for lines in {*asked, study.protocol.demographics}
        for question, choices in Protocol(demographics=lines).optional_questions().items()
        for choice in choices
    }

    def is_chosen(question: str, answer: Any) -> bool:
        is_code = question in _SCREENING and len(str(answer)) <= _LONGEST_CODE
        return is_code or question.startswith(PREFIX) or (question, str(answer)) in offered

    def write(ids: list[int]) -> None:
        # Read again, or someone who has just withdrawn would get their details back.
        for person in with_ids(Annotator, ids).select_for_update().only("details"):
            person.details = {q: a for q, a in person.details.items() if is_chosen(q, a)}
            person.save(update_fields=["details"])

    typed = {p.pk: sum(not is_chosen(*pair) for pair in p.details.items()) for p in people}
    _while_closed(study, [pk for pk, count in typed.items() if count], write)
    return sum(typed.values())


def _remove_comments(study: Study) -> int:
    """Remove the parts of answers that the task takes as free text."""
    task, removed = answering(study.task), 0

    @cache
    def free_text(item: int) -> set[str]:
        content = Item.objects.values_list("options", "details").get(pk=item)
        return {name for name, choices in further_answers(task, *content).items() if not choices}

    def write(ids: list[int]) -> None:
        nonlocal removed
        for pk, item, details in list(with_ids(Answer, ids).values_list("pk", "item", "details")):
            if typed := free_text(item) & details.keys():
                kept = {name: text for name, text in details.items() if name not in typed}
                update_ids(Answer, [pk], {"details": kept or None})
                removed += len(typed)

    _while_closed(study, ids_of(study.answers.filter(details__isnull=False)), write)
    return removed


def _remove_mentions(study: Study, ids: set[str]) -> None:
    """Take the ids out of the log, reasons and imports' notes, and delete the finished jobs."""
    places: list[tuple[Any, str, list[tuple[int, Any]]]] = [
        (rows.model, name, list(rows.values_list("pk", name)))
        for rows, name in (
            (study.team.changes.all(), "text"),
            (Decision.objects.filter(annotator__study=study), "reason"),
            (Import.objects.filter(study=study), "notes"),
        )
    ]
    everything = "\n".join({str(value) for *_, rows in places for _, value in rows})
    found = [name for name in ids if len(name) >= _SHORTEST_SOUGHT and name in everything]
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
    without_ids = partial(re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)").sub, REMOVED)

    def write(changes: list[tuple[Any, int, dict[str, Any]]]) -> None:
        for model, pk, values in changes:
            update_ids(model, [pk], values)

    changes = []
    for model, name, rows in places if found else ():
        longest = model._meta.get_field(name).max_length
        for pk, old in rows:
            new = [*map(without_ids, old)] if isinstance(old, list) else without_ids(old)[:longest]
            changes += [(model, pk, {name: new})] * (new != old)
    _while_closed(study, changes, write)
    ended = ids_of(study.team.jobs.exclude(state__in=LIVE))
    _while_closed(study, ended, lambda some: with_ids(Job, some).delete())


def _end_visits(study: Study) -> None:
    """Were the study reopened, someone still at work could go on, and could not be paid."""
    visits = study.submissions.filter(status=Status.WORKING, annotator__isnull=False)
    for person, visit in list(visits.values_list("annotator", "pk")):
        in_transaction(partial(give_up_visit, person, visit))


def _remove_ids(study: Study, people: list[Annotator]) -> None:
    """Fingerprints are parted from their people, or a list of ids would still find each one."""
    fingerprint = fingerprinter(study)
    prints = {
        person.pk: person.fingerprint or fingerprint(person.platform_id)
        for person in people
        if person.platform_id or person.fingerprint not in ("", fingerprint(person.pseudonym))
    }
    former = FormerFingerprint.objects.filter(study=study).values_list("fingerprint", flat=True)
    new = sorted(set(prints.values()) - set(former))  # their order must not tell whose they are
    insert_in_pieces(FormerFingerprint, ["fingerprint"], zip(new), study_id=study.pk)
    sessions = ids_of(study.submissions.exclude(session=""))
    _while_closed(study, sessions, lambda ids: update_ids(Submission, ids, {"session": ""}))
    nameless = {"platform_id": "", "fingerprint": ""}
    _while_closed(study, prints, lambda ids: update_ids(Annotator, ids, nameless))
