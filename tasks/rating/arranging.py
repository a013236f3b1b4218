"""Keeping a study's lists in step with its materials and its settings."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from common.writers import short_transaction
from experiments.changes import Changed, is_frozen
from experiments.history import record_settings
from experiments.models import Item, Study
from experiments.storage.discarding import discard, held_items
from experiments.storage.edits import Edit
from phraselab.design.rating.checks import MOST_LISTS
from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import (
    MaterialSet,
    list_count,
    list_length,
    sets_of,
)
from phraselab.errors import InputError
from tasks.rating.checking import require_factors
from tasks.rating.options import factor_columns, read_scale, scale_of
from tasks.rating.stored import (
    arrangement_of,
    details_of,
    materials_of,
)


def size_lists(edit: Edit, sets: Sequence[MaterialSet]) -> list[str]:
    """Set the number of lists, their length and the people for each. Returns any note."""
    study, lists = edit.study, min(list_count(sets), MOST_LISTS)
    if lists or study.lists:
        set_protocol(edit, session_length=list_length(sets) or None if lists else None)
    edit.set(lists=lists)
    if not (wanted := study.options["participants"]):
        return []
    edit.set(overlap=math.ceil(wanted / max(lists, 1)))
    if lists and (total := lists * study.overlap) != wanted:
        return [f"{total:,} participants are wanted, so that each list has {study.overlap:,}."]
    return []


def set_targets(edit: Edit, sets: Sequence[MaterialSet]) -> None:
    """Have each item want an answer from everyone whose list it is on."""
    study = edit.study
    if not study.lists:
        edit.update(study.items.exclude(target=study.overlap), target=study.overlap)
        return
    for each in sets:
        ids = [material.id for material in each.materials]
        edit.update_ids(Item, ids, target=study.overlap * max(study.lists // each.versions, 1))


def set_protocol(edit: Edit, **values: Any) -> None:
    """Change the study's protocol when the edit is committed."""
    study = edit.study

    def save() -> None:
        vars(study.protocol).update(values)
        study.protocol.save(update_fields=values)
        record_settings(study)

    edit.at_commit(save)


def rearrange(edit: Edit, materials: Sequence[Material]) -> list[str]:
    """Bring the lists into line with these materials, which are all that the study will have."""
    sets = sets_of(materials, arrangement_of(edit.study).designs)
    notes = size_lists(edit, sets)
    set_targets(edit, sets)
    return notes


def clear(edit: Edit) -> None:
    """Remove all the materials, with what was said about them."""
    study = edit.study
    discard(edit, [material.id for material in materials_of(study)], held_items(study))
    set_protocol(edit, practice_trials=0)
    size_lists(edit, [])
    edit.set(options=study.options | {"factors": ""})
    if (arrangement := arrangement_of(study)).pk:
        edit.at_commit(arrangement.delete)


def forget(edit: Edit, ids: Collection[int], held: Collection[int]) -> None:
    """Go on without the items of an import that is undone."""
    if ids and not edit.with_staged(Item).filter(study=edit.staging_id).exists():
        rearrange(edit, [each for each in materials_of(edit.study) if each.id not in ids])


def strike(edit: Edit, ids: Sequence[int], struck: bool = True) -> Changed:
    """Strike items out in all their conditions, or restore them. Later, that withdraws them."""
    materials, chosen = materials_of(edit.study), set(ids)
    items = {(each.set, each.item) for each in materials if each.id in chosen}
    changed = [m for m in materials if (m.set, m.item) in items and m.retired != struck]
    edit.update_ids(Item, [material.id for material in changed], retired=struck)
    for material in changed:
        material.retired = struck
    if not is_frozen(edit.study):
        rearrange(edit, materials)
    return len(changed), []


def follow_settings(edit: Edit, former: Mapping[str, Any]) -> list[str]:
    """Follow a new scale, new factors, or a new number of participants."""
    study, before = edit.study, former.get("options", edit.study.options)
    changed = {name for name, value in study.options.items() if before[name] != value}
    if not changed & {"scale", "factors", "participants"} and "overlap" not in former:
        return []
    materials, overlap = materials_of(study), study.overlap
    if "scale" in changed:
        _rescale(edit, materials, before)
    if "factors" in changed:
        sets = sets_of(materials, arrangement_of(study).designs)
        require_factors(sets, factor_columns(study.options))
    if "participants" not in changed and "overlap" in former and before["participants"]:
        edit.set(options=study.options | {"participants": overlap * max(study.lists, 1)})
    notes = rearrange(edit, materials)
    if study.overlap < overlap and is_frozen(study):
        raise InputError("Real answers exist, so the number of participants can only be raised.")
    return notes


def _rescale(edit: Edit, materials: Sequence[Material], before: dict[str, Any]) -> None:
    old, new = read_scale(before), scale_of(edit.study)
    edit.update_ids(Item, [material.id for material in materials], options=new.points)
    for material in materials:
        if material.expected:
            words = old.name_of(material.expected)
            if not (span := new.span(words)):
                raise InputError(
                    f"Row {material.row} expects {words}, which is not on the scale {new}. Remove "
                    "the materials, set the scale, and upload them with ratings that fit it."
                )
            material.expected = span
            edit.update_ids(Item, [material.id], details=details_of(material), correct=span[0])


def copy_arrangement(original: Study, study: Study) -> dict:
    """Give a copy of a study the same lists."""
    arrangement = arrangement_of(original)
    arrangement.pk, arrangement.study = None, study
    study.lists, study.overlap = original.lists, original.overlap
    with short_transaction():
        arrangement.save()
        study.save(update_fields=["lists", "overlap"])
        study.protocol.session_length = original.protocol.session_length
        study.protocol.save(update_fields=["session_length"])
    return {}
