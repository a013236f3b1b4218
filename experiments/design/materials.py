"""Changes to a study's materials: the texts that its task makes items of."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from common.phrasing import counted
from experiments.changes import Outcome, is_frozen, require_editable, strike_summary, why_locked
from experiments.design.gold import make_known_items, struck_texts
from experiments.design.interface import design_of
from experiments.models import Item, State, Study
from experiments.provenance import without_stimuli
from experiments.storage.bulk import id_list, ids_of
from experiments.storage.discarding import discard, held_items
from experiments.storage.edits import Edit, editing
from phraselab.errors import InputError

ACTIONS = ("strike", "restore", "withdraw")


def review(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    """Strike out or restore materials before the design freezes, or withdraw them after."""
    task = design_of(study.task)
    if action not in ACTIONS:
        raise InputError(f"The action must be one of: {', '.join(ACTIONS)}.")
    if not ids:
        raise InputError(f"Choose at least one {task.material_name} first.")
    with editing(study) as edit:
        if action != "withdraw":
            require_editable(study)
            count, notes = task.strike(edit, ids, action == "strike")
            summary = strike_summary(action == "strike", count, task.material_name)
        elif is_frozen(study):
            count, notes = task.withdraw(edit, ids)
            edit.record(withdrawn=study.provenance.get("withdrawn", 0) + count)
            whose = "its" if count == 1 else "their"
            summary = f"Withdrew {counted(count, task.material_name)}; {whose} answers are kept."
        else:
            strike = "Return to draft and strike" if why_locked(study) else "Strike"
            raise InputError(f"Nobody has answered yet. {strike} it out instead.")
        rows = task.materials(study).filter(pk__in=id_list(ids))
        chosen, before = set(rows.values_list("text", flat=True)), struck_texts(study)
        if any(not chosen.isdisjoint(gold.texts) for gold in study.gold.filter(approved=True)):
            after = before - chosen if action == "restore" else before | chosen
            make_known_items(edit, struck=after)
    return Outcome(summary, count, notes)


def clear_design(*, study: Study) -> Outcome:
    """Remove all materials, and the items made of them."""
    task = design_of(study.task)
    with editing(study) as edit:
        require_editable(study)
        task.clear(edit)
        gone = [kind for kind, upload in task.uploads.items() if not upload.lasting]
        edit.set(provenance=without_stimuli(study.provenance, *gone))
    return Outcome(f"Removed all {task.material_name}s and {task.item_name}s.")


def remove_items(edit: Edit, items: QuerySet[Item]) -> None:
    """Remove items with the materials that only they have. Delete their answers first.

    An item that somebody holds or may be dealt, or that still has an answer, is retired instead.
    """
    ids, held = ids_of(items), held_items(edit.study)
    if edit.study.state in (State.OPEN, State.PAUSED):  # these may be dealt at any moment
        held.update(ids_of(items.filter(retired=False, answered__lt=F("target"))))
    discard(edit, ids, held)
    design_of(edit.study.task).forget(edit, set(ids), held)


def struck_count(study: Study) -> int:
    """How many materials were struck out before collection began."""
    struck = design_of(study.task).materials(study).filter(struck=True).count()
    return max(0, struck - study.provenance.get("withdrawn", 0))


def describe(study: Study) -> dict[str, Any]:
    """How the stimuli were made and what the design now is, as JSON."""
    facts = design_of(study.task).facts(study)
    return {**study.provenance, "struck": struck_count(study), **facts}
