"""Taking items out of a study without losing an answer that is on its way."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import F

from experiments.changes import require_editable
from experiments.collected import collected
from experiments.models import Item, Kind, Study
from experiments.storage import bulk
from experiments.storage.edits import Edit


def held_items(study: Study) -> set[int]:
    """The items that real annotators have been dealt and may still answer."""
    return collected().held_items(study)


def discard(edit: Edit, ids: Sequence[int], held: Collection[int]) -> None:
    """Delete these items. One that is `held`, or has an answer by then, is retired for good."""
    retire_for_good(edit, [pk for pk in ids if pk in held])
    edit.for_batches(_delete_unanswered, [pk for pk in ids if pk not in held])


def discard_real_items(edit: Edit, **which: Any) -> set[int]:
    """Discard all real items or those `which` finds, if the design may change.

    Returns the items that people hold.
    """
    held = held_items(edit.study)
    require_editable(edit.study)  # after the hands: a trial that has left them is an answer now
    discard(edit, bulk.ids_of(edit.study.items.filter(kind=Kind.REAL, **which)), held)
    return held


def retire_for_good(edit: Edit, ids: Sequence[int]) -> None:
    """Keep these items for their answers' sake, out of the design."""
    edit.update_ids(Item, ids, retired=True, replaced=True)


def _delete_unanswered(ids: list[int]) -> None:
    leased = bulk.with_ids(Item, ids).filter(taken__gt=F("answered"))
    kept = {*leased.values_list("pk", flat=True), *collected().answered_items(ids)}
    bulk.update_ids(Item, list(kept), {"retired": True, "replaced": True})
    bulk.delete_ids(Item, [pk for pk in ids if pk not in kept])
