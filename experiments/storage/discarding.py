"""Taking items out of a study without losing an answer that is on its way."""

from collections.abc import Collection, Sequence

from django.db.models import F

from experiments.collected import collected
from experiments.models import Item, Study
from experiments.storage import bulk
from experiments.storage.edits import Edit


def held_items(study: Study) -> set[int]:
    """The items that real annotators have been dealt and may still answer."""
    return collected().held_items(study)


def discard(edit: Edit, ids: Sequence[int], held: Collection[int]) -> None:
    """Delete these items. One that is `held`, or has an answer by then, is retired for good."""
    retire_for_good(edit, [pk for pk in ids if pk in held])
    edit.for_batches(_delete_unanswered, [pk for pk in ids if pk not in held])


def retire_for_good(edit: Edit, ids: Sequence[int]) -> None:
    """Keep these items for their answers' sake, out of the design."""
    edit.update_ids(Item, ids, retired=True, replaced=True)


def _delete_unanswered(ids: list[int]) -> None:
    leased = bulk.with_ids(Item, ids).filter(taken__gt=F("answered"))
    kept = {*leased.values_list("pk", flat=True), *collected().answered_items(ids)}
    bulk.update_ids(Item, list(kept), {"retired": True, "replaced": True})
    bulk.delete_ids(Item, [pk for pk in ids if pk not in kept])
