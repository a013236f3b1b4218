"""A study's imports, as pages, the API and commands list them."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import orjson
from django.db.models import Max, QuerySet
from django.utils import timezone

from exchange.imports.options import Options
from exchange.imports.reading import ImportedRows
from experiments.models import Study
from experiments.storage.edits import Edit
from judgments.imported import Import
from judgments.quality.sides import forgive_shared_sides
from phraselab.errors import InputError

KEPT = "kept_columns"  # in `Import.options`: the columns that it gave to its items
LISTED_FIELDS = (
    "number", "state", "file", "model", "answers", "people", "columns", "options", "notes",
    "created_at", "undone_at",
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


def import_to_replace(study: Study, options: Options) -> Import | None:
    """The import that a file corrects, which must be a model's just if the file is."""
    if options.replace is None:
        return None
    record = standing_import(study, options.replace)
    if bool(record.model) != bool(options.model):
        whose = "a model's answers, and this file people's"
        whose = whose if record.model else "people's answers, and this file a model's"
        raise InputError(
            f"Import {record.number} holds {whose}. Undo it, and then import this file."
        )
    return record


def next_number(study: Study) -> int:
    """The number of the study's next import. Hold its lock."""
    return study.imports.aggregate(last=Max("number", default=0))["last"] + 1


def stage_record(
    edit: Edit, rows: ImportedRows, answers: int, people: int, user: Any, kept: Collection[str] = ()
) -> Import:
    """If the edit is abandoned, this record is dropped, and its answers and people with it."""
    (pk,) = edit.insert(
        Import,
        ["number", "file", "model", "answers", "people"],
        [(next_number(edit.study), rows.file[-255:], rows.options.model, answers, people)],
        digests=rows.digests,
        user_id=user and user.pk,
        columns=rows.columns,
        options=asdict(rows.options) | ({KEPT: list(kept)} if kept else {}),
        notes=rows.notes,
    )
    return Import.objects.get(pk=pk)


def publish(shown: int | None, hidden: int | None) -> None:
    """Show one import's answers and people, and hide another's, in the same moment."""
    Import.objects.filter(pk=shown or 0).update(state=Import.State.IMPORTED)
    Import.objects.filter(pk=hidden or 0).update(
        state=Import.State.UNDONE, undone_at=timezone.now()
    )


def review_flags(study: int) -> None:
    """Look again at who is flagged for liking one side, which depends on everybody's answers."""
    forgive_shared_sides(Study.with_unseen.get(pk=study))
