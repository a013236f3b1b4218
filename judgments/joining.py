"""Letting a person in, or back in."""

import hashlib
from collections.abc import Mapping
from datetime import timedelta

from django.utils import timezone

from experiments.protocol import ConsentVersion, Protocol, consent_digest
from judgments.arrival import Arrival
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, in_transaction
from judgments.exits import Exit
from judgments.models import Annotator, Status, new_token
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
        if person.token != token and not arrival.proves_to_be(person):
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
        details=kept,
        platform=arrival.platform,
        platform_id=arrival.platform_id,
        platform_session=arrival.session,
    )

    def store(_: Sql) -> None:
        if arrival.preview:
            long_ago = timezone.now() - PREVIEWS_KEPT
            study.annotators.filter(preview=True, last_seen_at__lt=long_ago).delete()
        else:
            versions = ConsentVersion.objects
            person.consent = versions.get_or_create({"text": text}, study=study, digest=digest)[0]
        # Of two requests at once by one person, the second finds the first one's row.
        Annotator.objects.bulk_create([person], ignore_conflicts=True)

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


def _resume(arrival: Arrival, person: Annotator) -> str:
    """Someone who completed a batch and returns in a new session of the service starts another."""
    same_person = (person.platform, person.platform_id) == (arrival.platform, arrival.platform_id)
    if not (same_person and arrival.session) or arrival.proves_to_be(person):
        return person.token

    def next_session(sql: Sql) -> None:
        seat = Seat.by_id(sql, person.pk)
        if seat is None or seat.person.excluded or not seat.rules.session_length:
            return
        if seat.person.status in (Status.COMPLETED, Status.FULL):
            seat.person.status, seat.person.session_start = Status.WORKING, seat.person.answers
            seat.save()
            Annotator.objects.filter(pk=person.pk).update(platform_session=arrival.session)

    in_transaction(next_session)
    return person.token
