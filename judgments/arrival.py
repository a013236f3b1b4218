"""What an entry link says about the person who follows it, and whether the study has room."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hmac import compare_digest

from django.http import Http404

from experiments.models import State, Study
from experiments.platforms import ENTRIES
from experiments.protocol import Platform
from judgments import exits
from judgments.assignment import lists, pool
from judgments.assignment.sql import Sql
from judgments.fingerprints import fingerprinter
from judgments.models import Annotator, ErasedFingerprint, Status, Submission
from judgments.prolific.signed_link import is_vouched_for
from judgments.refusal import Refusal
from judgments.retention.models import FormerFingerprint

PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def _same(secret: str, offered: str) -> bool:
    return bool(secret) and compare_digest(secret.encode(), offered.encode())


@dataclass(frozen=True)
class Arrival:
    """Someone who has opened a study's link, as far as the link tells."""

    study: Study
    preview: bool = False
    platform: str = Platform.OPEN
    platform_id: str = ""
    session: str = ""
    vouched_for: bool | None = None  # None: the service does not sign its links

    def known_person(self) -> Annotator | None:
        """The person who joined under this platform id, if anyone has."""
        people = self.study.annotators.filter(platform=self.platform).exclude(platform_id="")
        return people.filter(platform_id=self.platform_id).first() if self.platform_id else None

    @cached_property
    def fingerprint(self) -> str:
        return self.platform_id and fingerprinter(self.study)(self.platform_id)

    def visit_of(self, person: Annotator) -> Submission | None:
        """The person's visit with this session id, which proves who they are.

        A platform id would not: other researchers see it too.
        """
        visits = person.submissions.all() if self.session else ()
        return next((visit for visit in visits if _same(visit.session, self.session)), None)

    def exit(self, reason: str, *, coded: bool = True) -> exits.Exit:
        """The exit for someone who does no work in this visit."""
        if self.preview:
            return exits.preview_exit(reason)
        return exits.unpaid_exit(self.study.protocol, reason, self.platform, coded=coded)

    def turned_away(self) -> exits.Exit | None:
        """The exit for someone whom the study does not know, if it cannot take them."""
        return self._remembered() or self.no_work()

    def _remembered(self) -> exits.Exit | None:
        """Someone who was erased, or took part before the study was restored or lost its ids."""
        if not self.fingerprint:
            return None
        same = {"study": self.study, "fingerprint": self.fingerprint}
        if ErasedFingerprint.objects.filter(**same).exists():
            return self.exit(exits.ERASED)
        if FormerFingerprint.objects.filter(**same).exists():
            return self.exit(Status.FULL)
        restored = Annotator.objects.filter(**same, platform=self.platform, platform_id="")
        for status, excluded in restored.values_list("status", "excluded"):
            if excluded or status in exits.BARRED:
                return self.exit(Status.STOPPED if excluded else status, coded=False)
            if status != Status.FULL:
                return self.exit(Status.FULL)
        return None

    def no_work(self) -> exits.Exit | None:
        """The exit for anyone who wants to begin, if the study is not open or has nothing left."""
        study = self.study
        if self.preview:
            return None
        if study.simulated or study.state == State.CLOSED:
            return self.exit(exits.CLOSED)
        if study.state != State.OPEN:
            return self.exit(exits.PAUSED)
        if study.lists:
            unfinished = lists.has_unfinished_list(Sql(), study.pk, study.lists, study.overlap)
        else:
            unfinished = pool.has_unfinished_item(Sql(), study.pk)
        return None if unfinished else self.exit(Status.FULL)

    def require_id(self) -> None:
        """Without the service's id for them, a person would work and could not be paid."""
        platform = self.study.protocol.platform
        if not self.preview and not self.platform_id and platform != Platform.OPEN:
            name = ENTRIES[platform].participant
            raise Refusal(400, "bad_link", f"The entry link has no usable {name}.")
        if self.vouched_for is False:
            raise Refusal(400, "bad_link", "The entry link has no valid signature from Prolific.")


def arrive(slug: str, parameters: Mapping[str, str]) -> Arrival:
    """Read an entry link. A service's parameters are kept even if the study did not expect them."""
    study = Study.objects.select_related("protocol").filter(slug=slug).first()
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
            vouched_for = None
            if platform == Platform.PROLIFIC:
                vouched_for = is_vouched_for(study, id_, session, parameters)
            session = session if session != id_ else ""
            return Arrival(study, False, platform, id_, session, vouched_for)
    return Arrival(study, platform=expected)
