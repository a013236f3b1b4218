"""A study's imports, as pages, the API and commands list them."""

from typing import Any

import orjson
from django.db.models import QuerySet
from django.utils import timezone

from experiments.models import Study
from judgments.imported import Import
from judgments.quality.sides import forgive_shared_sides
from phraselab.errors import InputError

LISTED_FIELDS = (
    "number", "state", "file", "answers", "people", "columns", "options", "notes", "created_at",
    "undone_at",
)  # fmt: skip


def listed_imports(study: Study) -> QuerySet[Import]:
    """The study's imports, newest first, with those that were undone."""
    return study.imports.exclude(state=Import.State.WRITING).order_by("-number")


def as_listed(record: Import) -> dict[str, Any]:
    """An import as JSON values."""
    values = {name: getattr(record, name) for name in LISTED_FIELDS}
    return orjson.loads(orjson.dumps(values, option=orjson.OPT_OMIT_MICROSECONDS))


def standing_import(study: Study, number: int) -> Import:
    """The import with this number. It is an error if there is none, or if it has been undone."""
    record = listed_imports(study).filter(number=number).first()
    if record is None:
        raise InputError(f"“{study.slug}” has no import {number}.")
    if record.state == Import.State.UNDONE:
        raise InputError(f"Import {number} ({record.file}) has already been undone.")
    return record


def publish(shown: int | None, hidden: int | None) -> None:
    """Show one import's answers and people, and hide another's, in the same moment."""
    Import.objects.filter(pk=shown or 0).update(state=Import.State.IMPORTED)
    Import.objects.filter(pk=hidden or 0).update(
        state=Import.State.UNDONE, undone_at=timezone.now()
    )


def review_flags(study: int) -> None:
    """Look again at who is flagged for liking one side, which depends on everybody's answers."""
    forgive_shared_sides(Study.with_unseen.get(pk=study))
