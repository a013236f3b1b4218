"""Who is at the door, read from the entry link, and whether the study can take them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hmac import compare_digest

from django.http import Http404

from experiments.models import State, Study
from experiments.platforms import ENTRIES
from experiments.protocol import Platform
from judgments import exits
from judgments.assignment import pool
from judgments.assignment.sql import Sql
from judgments.models import Annotator, Status
from judgments.refusal import Refusal

PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def _same(secret: str, offered: str) -> bool:
    return bool(secret) and compare_digest(secret.encode(), offered.encode())


@dataclass(frozen=True)
class Arrival:
    study: Study
    preview: bool = False
    platform: str = Platform.OPEN
    platform_id: str = ""
    session: str = ""

    def known_person(self) -> Annotator | None:
        people = self.study.annotators.filter(platform=self.platform).exclude(platform_id="")
        return people.filter(platform_id=self.platform_id).first() if self.platform_id else None

    def proves_to_be(self, person: Annotator) -> bool:
        """A platform id is no secret: other researchers see it too. The session id is one."""
        return _same(person.platform_session, self.session)

    def exit(self, reason: str) -> exits.Exit:
        if self.preview:
            return exits.plain_exit(reason)
        return exits.exit_for(self.study.protocol, reason, platform=self.platform)

    def turned_away(self) -> exits.Exit | None:
        """The exit for a newcomer, if the study cannot take one."""
        study = self.study
        if self.preview:
            return None
        if study.simulated or study.state == State.CLOSED:
            return self.exit(exits.CLOSED)
        if study.state != State.OPEN:
            return self.exit(exits.PAUSED)
        return None if pool.has_unfinished_item(Sql(), study.pk) else self.exit(Status.FULL)

    def require_id(self) -> None:
        """Without the service's id for them, a person would work and could not be paid."""
        platform = self.study.protocol.platform
        if not self.preview and not self.platform_id and platform != Platform.OPEN:
            name = ENTRIES[platform].participant
            raise Refusal(400, "bad_link", f"The entry link has no usable {name}.")


def arrive(slug: str, parameters: Mapping[str, str]) -> Arrival:
    """Read an entry link. A service's parameters are kept even if the study did not expect them."""
    study = Study.objects.select_related("protocol").defer("provenance").filter(slug=slug).first()
    if study is None:
        raise Http404
    if study.state == State.PREVIEW or _same(study.preview_key, parameters.get("preview", "")):
        return Arrival(study, preview=True)
    if study.state == State.DRAFT:
        raise Http404
    given = {
        name.lower(): value.strip()
        for name, value in parameters.items()
        if PLATFORM_ID.fullmatch(value.strip())  # which an unfilled placeholder does not
    }
    expected = study.protocol.platform
    for platform, entry in ENTRIES.items():
        if expected in (platform, Platform.OPEN) and (id_ := given.get(entry.participant.lower())):
            session = given.get(entry.session.lower(), "") if entry.session else ""
            return Arrival(study, False, platform, id_, session if session != id_ else "")
    return Arrival(study, platform=expected)
