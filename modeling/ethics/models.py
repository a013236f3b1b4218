"""A study's aims, and its frozen documents."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import orjson
from django.db import models

from common.phrasing import counted
from experiments.models import MAX_TEXT_LENGTH, Study

_FACTS = re.compile(rb'<script id="registered-facts" type="application/json">([^<]*)</script>')


class Aims(models.Model):
    """What the researcher wants to find out, in their own words."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    text = models.TextField(max_length=MAX_TEXT_LENGTH, blank=True)

    def __str__(self) -> str:
        return f"Aims of study {self.study_id}"


@dataclass(frozen=True)
class RegisteredFacts:
    """What a document fixes. They are kept inside it, so that its digest covers them."""

    at: datetime
    reason: str  # for an amendment
    answers: int  # stored at that time, with gold and imports
    removed: int  # given or imported before it, and withdrawn, erased or undone
    judgments: int  # planned
    terms: dict[str, str]  # see modeling.ethics.terms

    @property
    def timing(self) -> str:
        """Whether answers existed, as the end of a sentence."""
        removed = f"{counted(self.removed, 'earlier answer')} had been removed"
        if self.answers:
            existed = f"when the study already had {counted(self.answers, 'answer')}"
            return f"{existed}, and {removed}" if self.removed else existed
        if self.removed:
            return f"when the study had no answers, but {removed}"
        return "before the study had any answers"


class Registration(models.Model):
    """A frozen document, which never changes. Those after a study's first are amendments."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="registrations")
    number = models.PositiveIntegerField()  # from 1
    document = models.BinaryField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_registration")]

    def __str__(self) -> str:
        return title_of(self.number)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.document).hexdigest()

    @cached_property
    def facts(self) -> RegisteredFacts:
        return read_facts(bytes(self.document))

    @property
    def file_name(self) -> str:
        return f"{self.study.slug}-{str(self).lower().replace(' ', '-')}.html"


def title_of(number: int) -> str:
    """What a study's frozen document of this number is called."""
    return "Preregistration" if number == 1 else f"Amendment {number - 1}"


def read_facts(document: bytes) -> RegisteredFacts:
    """The facts in a document. One from an archive may be damaged, and then this raises."""
    found = orjson.loads(_FACTS.findall(document)[-1])
    facts = RegisteredFacts(**found | {"at": datetime.fromisoformat(found["at"])})
    texts = [facts.reason, *dict.values(facts.terms)]
    numbers = [facts.answers, facts.removed, facts.judgments]
    if {*map(type, texts)} != {str} or {*map(type, numbers)} != {int} or not facts.at.tzinfo:
        raise ValueError("a preregistration is damaged")
    return facts


def aims_of(study: Study) -> str:
    """The study's aims, as Markdown."""
    return Aims.objects.filter(study=study).values_list("text", flat=True).first() or ""


def copy_aims(original: Study, clone: Study) -> None:
    """Give a clone the same aims. It has no preregistration until it is frozen itself."""
    if text := aims_of(original):
        Aims.objects.create(study=clone, text=text)
