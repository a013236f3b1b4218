"""The annotators of imported answers."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.utils.crypto import salted_hmac

from experiments.models import Study
from judgments.models import Annotator, Decision, Status, new_pseudonym

UNKNOWN = "unknown"
# Exclusion is by person, yet MTurk rejects single assignments: those get an annotator of their own.
_EXCLUDED = " (excluded)"
_LONGEST_ID = 100 - len(_EXCLUDED)

Person = tuple[str, bool]  # who the file says it is, and whether it excludes the row


def storable(name: str) -> str:
    """The id itself, unless it is an address or too long: then a keyed hash stands for it."""
    with suppress(ValueError):
        name = f"address {ip_address(name)}".ljust(_LONGEST_ID + 1)
    return salted_hmac(__name__, name).hexdigest() if len(name) > _LONGEST_ID else name


class People:
    """Finds a file's people among the study's, and adds the rest.

    With `pseudonymous`, the file's names are our own pseudonyms and are kept. Otherwise they are
    private platform ids, and each person gets a new pseudonym.
    """

    def __init__(self, study: Study, *, pseudonymous: bool) -> None:
        self.study, self.pseudonymous = study, pseudonymous
        self.ids: dict[str, int] = {}
        self.names: dict[int, str] = {}
        self.withdrawn: set[str] = set()
        self.excluded: set[int] = set()
        people = Annotator.objects.enrolled(study).order_by("pk")
        for row in people.values_list("pk", "pseudonym", "platform_id", "status", "excluded"):
            pk, pseudonym, platform_id, status, excluded = row
            self.ids |= {pseudonym: pk, platform_id: pk}
            self.names[pk] = (platform_id or pseudonym).removesuffix(_EXCLUDED)
            if excluded:
                self.excluded.add(pk)
            if status == Status.WITHDRAWN:
                self.withdrawn.add(self.names[pk])

    def identity(self, name: str) -> str:
        """The same for every annotator that stands for one person."""
        return self.names[self.ids[name]] if name in self.ids else name

    def _label(self, person: Person) -> str:
        name, excluded = person
        return name + _EXCLUDED if excluded and not self.pseudonymous else name

    def id_of(self, person: Person) -> int:
        return self.ids[self._label(person)]

    def still_counts(self, name: str) -> bool:
        """Whether the study has this person, and has excluded none of their answers."""
        annotator = self.ids.get(self._label((name, True)), self.ids.get(name))
        return annotator is not None and annotator not in self.excluded

    def add(self, people: Collection[Person], *, file_name: str, user: Any) -> list[int]:
        """Returns the ids of those who are new."""
        new = {self._label(p): p[1] for p in people if self._label(p) not in self.ids}
        annotators = Annotator.objects.bulk_create(
            Annotator(
                study=self.study,
                pseudonym=label if self.pseudonymous else new_pseudonym(),
                platform="",
                platform_id="" if self.pseudonymous else label,
                status=Status.COMPLETED,
                excluded=excluded,
                decided_by_hand=True,  # their own study's rule has already judged them
            )
            for label, excluded in new.items()
        )
        self.ids.update(zip(new, (annotator.pk for annotator in annotators), strict=True))
        reason = f"Marked as excluded, rejected or tainted in {file_name[:200]}"
        Decision.objects.bulk_create(
            Decision(annotator=annotator, excluded=True, user=user, reason=reason)
            for annotator in annotators
            if annotator.excluded
        )
        return [annotator.pk for annotator in annotators]
