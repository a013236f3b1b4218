"""The people of a study whom the names in a file may stand for."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from django.db.models import OuterRef, Subquery
from django.utils.crypto import salted_hmac

from experiments.models import Study
from experiments.storage.edits import Edit
from judgments.assignment.catching_up import catch_up
from judgments.fingerprints import erased_fingerprints, fingerprinter
from judgments.models import Annotator, Decision, Status
from judgments.retention.models import FormerFingerprint
from phraselab.errors import InputError

LONGEST_ID = 89


@dataclass(frozen=True)
class Known:
    """An annotator, as they stood when the import began."""

    pk: int
    pseudonym: str
    platform_id: str
    fingerprint: str
    status: str
    imported: int | None
    excluded: bool
    decided_by: str | None  # who last excluded or reinstated them

    @property
    def withdrawn(self) -> bool:
        return self.status == Status.WITHDRAWN


class Namesakes:
    """For each name in a file: its fingerprint, who goes by it here, and whether they are gone."""

    def __init__(self, study: Study, names: Collection[str]) -> None:
        fingerprint, erased = fingerprinter(study), erased_fingerprints(study)
        self.everyone = known_people(study)
        by_label: dict[str, list[Known]] = {}
        for person in self.everyone:
            for label in {person.pseudonym, person.platform_id, person.fingerprint}:
                by_label.setdefault(label, []).append(person)
        self.taken = by_label.keys()
        self.fingerprints: dict[str, str] = {}
        self.people: dict[str, list[Known]] = {}  # the latest first
        self.gone: set[str] = set()  # erased or withdrawn
        for name in names:
            self.fingerprints[name] = fingerprint(name)
            labels = {name, self.fingerprints[name]}
            if not is_storable(name):
                labels.add(fingerprint(_former_stand_in(name)))
            found = {person for label in labels for person in by_label.get(label, ())}
            if labels & erased or any(person.withdrawn for person in found):
                self.gone.add(name)
            if present := [person for person in found if not person.withdrawn]:
                self.people[name] = sorted(present, key=lambda person: -person.pk)
        former = FormerFingerprint.objects.filter(study=study).values_list("fingerprint", flat=True)
        if not set(former).isdisjoint(self.fingerprints.values()):
            raise InputError(
                "This file names people whose ids were removed from the study, so their answers "
                "could be counted twice. Import it into another study."
            )


def known_people(study: Study) -> list[Known]:
    """The study's annotators, without previews."""
    latest = Decision.objects.filter(annotator=OuterRef("pk")).order_by("-pk").values("made_by")
    people = Annotator.objects.enrolled(study).annotate(decided_by=Subquery(latest[:1]))
    return [Known(*row) for row in people.values_list(*Known.__annotations__)]


def require_unchanged(edit: Edit, excluded: Mapping[int, bool]) -> None:
    """Have the edit refused if these people no longer stand as it assumed in counting."""

    behind = edit.study.annotators.filter(recount_up_to__gt=0).values_list("pk", flat=True)
    for annotator in excluded.keys() & behind:  # their exclusion has yet to reach every item
        catch_up(annotator)

    def check() -> None:
        people = edit.study.annotators.exclude(status=Status.WITHDRAWN)
        if excluded and not excluded.items() <= set(people.values_list("pk", "excluded")):
            raise InputError(
                "One of these people was excluded, reinstated or erased meanwhile. "
                "Nothing was changed; try again."
            )

    edit.at_commit(check)


def is_storable(name: str) -> bool:
    """Whether an id may be kept. For an address or a very long id, the fingerprint must do."""
    return len(name) <= LONGEST_ID and not as_address(name)


def as_address(name: str) -> str:
    """One spelling of an IP address; empty for any other text."""
    if "." in name or ":" in name:
        with suppress(ValueError):
            return f"address {ip_address(name)}"
    return ""


def _former_stand_in(name: str) -> str:
    """What imports stored for such an id before there were fingerprints."""
    address = as_address(name)
    return salted_hmac(__name__, address.ljust(LONGEST_ID + 1) if address else name).hexdigest()
