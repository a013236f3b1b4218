"""What a study archive holds: the rows of one study, as the migrations that it names left them."""

from dataclasses import dataclass
from typing import Any

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, Q, QuerySet

from accounts.models import Change
from exchange.task_interface import task_files
from experiments.history import SettingsVersion
from experiments.models import Gold, Item, Kind, Stimulus, Study
from experiments.protocol import ConsentVersion
from judgments.imported import Import
from judgments.model_answers import ModelAnswer
from judgments.models import (
    Annotator,
    Answer,
    Decision,
    Earning,
    ErasedFingerprint,
    FingerprintKey,
    Payment,
    Submission,
)
from judgments.retention.models import WARNING_STATE, FormerFingerprint, Retention
from modeling.ethics.models import Aims, Registration
from modeling.own_models.models import OwnModel
from modeling.planning.models import Plan

KIND = "study archive"
VERSION = 2
RESULT = "result.json"

# Secrets, platform ids, live leases, and what points to the rest of this installation.
_LEFT_BEHIND = {
    *("study", "team", "corpus", "user", "unseen", "creation_key", "edits"),
    *("preview_key", "token", "platform_id", "session"),
    *("hand", "training", "holding", "lease_until", "taken", "turned"),
    *WARNING_STATE,
    *("fitted", "fitted_stamp"),  # a fit holds R code, which nobody should take from a stranger
}


def travelling_fields(model: type[Model]) -> list[Any]:
    """The fields of a model that an archive holds."""
    return [field for field in model._meta.concrete_fields if field.name not in _LEFT_BEHIND]


@dataclass(frozen=True)
class Part:
    """One table of an archive, with the path from its rows to their study."""

    model: Any
    to_study: str = "study"
    only: Q = Q()  # noqa: RUF009 (never changed)

    def rows(self, study: Study) -> QuerySet:
        return self.model.objects.filter(self.only, **{self.to_study: study})


_SHARED = [  # each after those it points to
    *map(Part, [SettingsVersion, ConsentVersion, Plan, OwnModel, Aims, Registration, Retention]),
    *map(Part, [Stimulus, Item, Gold]),
    *map(Part, [Import, FingerprintKey, ErasedFingerprint, FormerFingerprint]),
    Part(Annotator, only=Q(preview=False)),
    Part(Answer),
    Part(ModelAnswer, only=Q(item__kind=Kind.REAL)),  # of the items that are still there
    Part(Decision, "annotator__study", only=Q(annotator__preview=False)),
    Part(Submission),
    Part(Earning, "submission__study"),
    Part(Payment, "submission__study"),
    Part(Change, "team__study"),
]


def parts_of(task: str) -> list[Part]:
    """The tables in an archive of a study of this task."""
    return [*_SHARED, *map(Part, task_files(task).ARCHIVED)]


def schema(task: str) -> list[list[str]]:
    """The newest migration of each app that has a table in the archive, as [app, name]."""
    apps = {part.model._meta.app_label for part in parts_of(task)}
    return [list(node) for node in MigrationLoader(None).graph.leaf_nodes() if node[0] in apps]
