"""The design of a task whose materials are simply its items. `TaskDesign` starts from these."""

import random
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from common.phrasing import counted
from experiments.changes import Outcome, check_texts, real_items, require_editable
from experiments.design.own_columns import Values
from experiments.models import MAX_TEXT_LENGTH, Item, Kind, Study
from experiments.storage.bulk import id_list, ids_of, json_or_null
from experiments.storage.discarding import discard, held_items
from experiments.storage.edits import Edit, editing


class NewItem(NamedTuple):
    """A real item that is about to be stored; see `Item`."""

    source: str
    options: Sequence[str]
    group: int | None = None
    condition: str = ""
    columns: Values | None = None
    details: dict[str, Any] | None = None
    answered: int = 0  # the answers that an import brings with it


def stage_items(edit: Edit, items: Sequence[NewItem], **shared: Any) -> list[int]:
    """Stage real items, and return their ids. `shared` are further values for all of them."""
    texts = {text for item in items for text in (item.source, *item.options)}
    check_texts(list(texts - {""}), MAX_TEXT_LENGTH)
    rows = (
        (
            *(item.source, json_or_null(item.options), item.group, item.condition),
            *(json_or_null(item.columns), json_or_null(item.details)),
            *(item.answered, item.answered, random.random()),
        )
        for item in items
    )
    return edit.insert_items([*NewItem._fields, "taken", "shuffle"], rows, **shared)


def materials(study: Study) -> QuerySet[Item]:
    """The design's items, with the `text` and `struck` that all materials have."""
    items = study.items.filter(kind=Kind.REAL, replaced=False)
    return items.annotate(text=F("source"), struck=F("retired"))


def judged(study: Study) -> Iterable[str]:
    """The sources of the items in use."""
    return real_items(study).values_list("source", flat=True)


def strike(*, study: Study, ids: Sequence[int], struck: bool = True) -> Outcome:
    """Strike items out, or restore them."""
    with editing(study) as edit:
        require_editable(study)
        chosen = materials(study).filter(pk__in=id_list(ids), retired=not struck)
        count = edit.update(chosen, retired=struck)
    return Outcome(f"{'Struck out' if struck else 'Restored'} {counted(count, 'item')}.", count)


def withdraw(*, study: Study, ids: Sequence[int]) -> Outcome:
    """Stop showing items in a study under way. The answers already given are kept."""
    with editing(study) as edit:
        count = edit.update(real_items(study).filter(pk__in=id_list(ids)), retired=True)
        edit.record(withdrawn=study.provenance.get("withdrawn", 0) + count)
    return Outcome(f"Withdrew {counted(count, 'item')}; their answers are kept.", count)


def clear(edit: Edit) -> None:
    """Remove every real item."""
    discard(edit, ids_of(edit.study.items.filter(kind=Kind.REAL)), held_items(edit.study))
