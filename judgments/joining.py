"""Letting a person in, or back in."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from experiments.protocol import ConsentVersion, Protocol, consent_digest
from judgments.arrival import Arrival
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.exits import Exit, visit_exit
from judgments.models import Annotator, Status, new_token
from judgments.pay.submissions import begin_next_visit, may_work_again, new_submission
from judgments.refusal import Refusal, unknown_token

PREVIEWS_KEPT = timedelta(days=1)


def join(
    *,
    arrival: Arrival,
    token: str = "",
    key: str = "",
    consent_version: str = "",
    details: Mapping[str, str] | None = None,
) -> str | Exit:
    """The token of a person who consents, or their exit if the study cannot take them.

    Someone who comes back is recognised by their `token`, by the random `key` that they joined
    with (which makes a repeated request harmless), or by their platform id with its session id.
    """
    study = arrival.study
    if token:
        if not (person := study.annotators.filter(token=token).first()):
            raise unknown_token()
        return _resume(arrival, person)
    token = hashlib.sha256(f"{study.pk}:{key}".encode()).hexdigest()[:48] if key else new_token()
    if not (person := _returning(arrival, token, may_exist=bool(key))):
        if turned_away := arrival.turned_away():
            return turned_away
        arrival.require_id()
        _enrol(arrival, token, consent_version, details or {})
        person = _returning(arrival, token, may_exist=True) if arrival.platform_id else None
    return _resume(arrival, person) if person else token


def _returning(arrival: Arrival, token: str, *, may_exist: bool) -> Annotator | None:
    if person := arrival.known_person():
        if person.token != token and not arrival.visit_of(person):
            message = "This participant has already joined. Resume with their token or session id."
            raise Refusal(409, "already_joined", message)
        return person
    return arrival.study.annotators.filter(token=token).first() if may_exist else None


def _enrol(arrival: Arrival, token: str, consent_version: str, details: Mapping[str, str]) -> None:
    study, protocol = arrival.study, arrival.study.protocol
    text = protocol.wording()["consent"]
    if consent_version not in ("", digest := consent_digest(text)):
        raise Refusal(409, "consent_changed", "The consent text has changed. Please read it again.")
    kept, admitted = _screen(protocol, details)
    person = Annotator(
        study=study,
        token=token,
        preview=arrival.preview,
        status=Status.WORKING if admitted else Status.SCREENED_OUT,
        details={} if arrival.preview else kept,
        platform=arrival.platform,
        platform_id=arrival.platform_id,
        fingerprint=arrival.fingerprint,
        session_length=protocol.session_length or 0,
    )

    def store(_: Sql) -> None:
        if arrival.preview:
            long_ago = timezone.now() - PREVIEWS_KEPT
            study.annotators.filter(preview=True, last_seen_at__lt=long_ago).delete()
        else:
            versions = ConsentVersion.objects
            person.consent = versions.get_or_create({"text": text}, study=study, digest=digest)[0]
        # Of two requests at once by one person, the second finds the first one's row.
        with suppress(IntegrityError), transaction.atomic():
            person.save(force_insert=True)
            if not arrival.preview:
                visit = new_submission(study, arrival.platform, arrival.session, person.status)
                visit.annotator = person
                visit.save()

    in_transaction(store)


def _screen(protocol: Protocol, details: Mapping[str, str]) -> tuple[dict[str, str], bool]:
    """The answers worth keeping, and whether they admit the person."""
    kept, admitted = {}, True
    for question, accepted in protocol.screening().items():
        if not (answer := details.get(question)):
            raise Refusal(400, "screening", f"This study asks for details.{question}, as a code.")
        kept[question] = answer
        admitted &= answer.casefold() in map(str.casefold, accepted)
    if admitted:
        for question in protocol.optional_questions():
            if answer := details.get(question):
                kept[question] = answer
    return kept, admitted


def _resume(arrival: Arrival, person: Annotator) -> str | Exit:
    """A session that the study knows is the same visit again. Any other begins a new one."""
    same_person = (person.platform, person.platform_id) == (arrival.platform, arrival.platform_id)
    if not (same_person and arrival.session):
        return person.token

    def enter(sql: Sql) -> Exit | None:
        if not (state := AnnotatorState.by_id(sql, person.pk)):
            return None
        if visit := arrival.visit_of(person):
            # Going back to an earlier visit's page shows its code, and leaves the present alone.
            earlier = person.submissions.filter(pk__gt=visit.pk).exists()
            return visit_exit(visit) if earlier and visit.rewarded else None
        arrival.require_id()
        wants_in = not state.working and may_work_again(state, arrival.study)
        if wants_in and (turned_away := arrival.no_work()):
            return turned_away
        begin_next_visit(state, arrival.study, arrival.platform, arrival.session)
        state.save()
        return None

    return in_transaction(enter) or person.token
