"""The design of a task whose materials are simply its items. `TaskDesign` starts from these."""

import random
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from experiments.changes import Changed, check_texts, real_items
from experiments.design.own_columns import Values
from experiments.models import MAX_TEXT_LENGTH, Item, Kind, Study
from experiments.storage.bulk import id_list, json_or_null
from experiments.storage.edits import Edit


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


def strike(edit: Edit, ids: Sequence[int], struck: bool) -> Changed:
    """Strike items out, or restore them."""
    chosen = materials(edit.study).filter(pk__in=id_list(ids), retired=not struck)
    return edit.update(chosen, retired=struck), []


def withdraw(edit: Edit, ids: Sequence[int]) -> Changed:
    """Stop showing items in a study under way."""
    return strike(edit, ids, True)
