"""What a study archive holds. A change here needs a new VERSION that can still read the old."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet

from accounts.models import Change
from experiments.models import Candidate, Gold, Item, Method, Sentence, Stimulus, Study, Word
from experiments.protocol import ConsentVersion
from judgments.models import Annotator, Answer, Decision

KIND = "study archive"
VERSION = 1
RESULT = "result.json"

# Secrets, platform ids, live leases, and what points to the rest of this installation.
_LEFT_BEHIND = {
    *("study", "team", "corpus", "user", "preview_key", "token", "platform_id", "platform_session"),
    *("hand", "training", "holding", "lease_until", "taken"),
}


def travelling_fields(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.name not in _LEFT_BEHIND]


@dataclass(frozen=True)
class Part:
    model: Any
    to_study: str = "study"

    def rows(self, study: Study) -> QuerySet:
        rows = self.model.objects.filter(**{self.to_study: study})
        if self.model is Annotator:
            return rows.filter(preview=False)
        return rows.filter(annotator__preview=False) if self.model is Decision else rows


PARTS = [  # each after those it points to
    *map(Part, [ConsentVersion, Stimulus, Item, Word, Sentence, Candidate, Method, Gold]),
    *map(Part, [Annotator, Answer]),
    Part(Decision, "annotator__study"),
    Part(Change, "team__study"),
]
