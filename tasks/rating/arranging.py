"""Changing a study's materials and their design, and keeping its lists in step."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from common.phrasing import counted, listed, quoted
from common.writers import short_transaction
from experiments.changes import Outcome, changing, is_frozen, require_editable, why_locked
from experiments.history import record_settings
from experiments.models import Item, Kind, State, Study
from experiments.provenance import without_stimuli
from experiments.storage.discarding import discard, held_items
from experiments.storage.edits import Edit, editing
from experiments.texts import LONGEST_TEXT
from phraselab.design.rating.checks import MOST_LISTS, Problem, check_materials
from phraselab.design.rating.factors import (
    Factors,
    check_factors,
    factors_from_columns,
    level_of,
    name_conditions,
)
from phraselab.design.rating.materials import FACTOR_FIELDS, Material, read_materials
from phraselab.design.rating.sets import (
    PRACTICE,
    MaterialSet,
    list_count,
    list_length,
    sets_of,
)
from phraselab.errors import InputError
from phraselab.tables import Table
from tasks.rating.options import factor_columns, read_scale, scale_of
from tasks.rating.stored import (
    arrangement_of,
    details_of,
    kind_of,
    materials_of,
    stage_materials,
    stored_sets,
)

MOST_PRACTICE = 50
PROBLEMS_TOLD = 8


def add_materials(study: Study, table: Table, name: str = "", replace: bool = False) -> Outcome:
    """Check a spreadsheet and store its rows, after the study's own or in their place."""
    with editing(study) as edit:
        if replace:
            require_editable(study)
        old = materials_of(study)
        if replace:
            discard(edit, [material.id for material in old], held_items(study))
            edit.set(provenance=without_stimuli(study.provenance, "materials", "new-materials"))
            old = []
        columns = factor_columns(study.options)
        if mapped := [table.original_name(f.name) for f in FACTOR_FIELDS if table.has(f.name)]:
            columns = mapped if replace else list(dict.fromkeys([*columns, *mapped]))
            edit.set(options=study.options | {"factors": ", ".join(columns)})
        new = read_materials(table, scale_of(study), highest_numbers(old))
        name_conditions(new, columns)
        sets = sets_of([*old, *new], arrangement_of(study).designs)
        if why_locked(study) and (study.lists or list_count(sets)):
            raise InputError("More materials would change the lists. Clone the study to add them.")
        warnings = _checked(sets, f"{table.name}: ")
        _require_factors(sets, columns)
        notes = size_lists(edit, sets)
        stage_materials(edit, sets, new, [0] * len(new))
        set_targets(edit, sets)
        if practice := sum(len(each.materials) for each in sets if each.design == PRACTICE):
            _set_protocol(edit, practice_trials=practice)
        elif replace:
            _set_protocol(edit, practice_trials=0)
    summary = f"Stored {counted(len(new), 'text')}. {describe_sets(sets)}"
    return Outcome(summary, len(new), [*notes, *warnings])


def highest_numbers(materials: Sequence[Material]) -> dict[str, int]:
    """Each set's highest item number, after which further items are numbered."""
    highest: dict[str, int] = defaultdict(int)
    for material in materials:
        if material.item.isdecimal():
            highest[material.set] = max(highest[material.set], int(material.item))
    return highest


def describe_sets(sets: Sequence[MaterialSet]) -> str:
    """What follows from the sets, in a sentence."""
    if not (lists := list_count(sets)):
        return "No item has several conditions to compare, so the texts will be normed."
    names = listed([quoted(each.name) for each in sets if each.is_experiment])
    return f"{names} will be rated in {counted(lists, 'list')} of {list_length(sets):,} trials."


def _checked(sets: Sequence[MaterialSet], place: str = "") -> list[str]:
    """Refuse materials that cannot be run. Returns what deserves a look."""
    problems = check_materials(sets)
    practice = [material for each in sets if each.design == PRACTICE for material in each.materials]
    if practice[MOST_PRACTICE:]:
        text = f"a study has at most {MOST_PRACTICE} practice items."
        problems.append(Problem(practice[MOST_PRACTICE].row, text, fatal=True))
    fatal = [problem for problem in problems if problem.fatal]
    told = list(map(str, (fatal or problems)[:PROBLEMS_TOLD]))
    if more := len(fatal or problems) - len(told):
        told.append(f"And {more:,} more.")
    if fatal:
        raise InputError(place + "\n".join(told))
    return told


def _require_factors(sets: Sequence[MaterialSet], columns: Sequence[str]) -> None:
    for column in columns if sets else ():
        if not any(level_of(material, column) for each in sets for material in each.materials):
            raise InputError(f"The materials have no column {quoted(column)} to take as a factor.")
    for each in sets:
        if each.is_experiment:
            factors_from_columns(each, columns)


def size_lists(edit: Edit, sets: Sequence[MaterialSet]) -> list[str]:
    """Set the number of lists, their length and the people for each. Returns any note."""
    study, lists = edit.study, min(list_count(sets), MOST_LISTS)
    if lists or study.lists:
        _set_protocol(edit, session_length=list_length(sets) or None if lists else None)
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


def _set_protocol(edit: Edit, **values: Any) -> None:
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
    _set_protocol(edit, practice_trials=0)
    size_lists(edit, [])
    edit.set(options=study.options | {"factors": ""})
    if (arrangement := arrangement_of(study)).pk:
        edit.at_commit(arrangement.delete)


def forget(edit: Edit, ids: Collection[int], held: Collection[int]) -> None:
    """Go on without the items of an import that is undone."""
    if ids and not edit.with_staged(Item).filter(study=edit.staging_id).exists():
        rearrange(edit, [each for each in materials_of(edit.study) if each.id not in ids])


def retire(*, study: Study, ids: Sequence[int], struck: bool = True) -> Outcome:
    """Strike items out in all their conditions, or restore them. Later, that withdraws them."""
    with editing(study) as edit:
        if not (frozen := is_frozen(study)):
            require_editable(study)
        materials, chosen = materials_of(study), set(ids)
        items = {(each.set, each.item) for each in materials if each.id in chosen}
        changed = [m for m in materials if (m.set, m.item) in items and m.retired != struck]
        edit.update_ids(Item, [material.id for material in changed], retired=struck)
        for material in changed:
            material.retired = struck
        if frozen:
            edit.record(withdrawn=study.provenance.get("withdrawn", 0) + len(changed))
        else:
            rearrange(edit, materials)
    verb = "Withdrew" if frozen else "Struck out" if struck else "Restored"
    return Outcome(f"{verb} {counted(len(changed), 'text')}.", len(changed))


def strike(*, study: Study, ids: Sequence[int], struck: bool = True) -> Outcome:
    """As `retire`, while the design may change."""
    require_editable(study)
    return retire(study=study, ids=ids, struck=struck)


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
        _require_factors(sets, factor_columns(study.options))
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


def may_redesign(study: Study) -> bool:
    """Whether a set's design may change: not once anybody may have been dealt a list here."""
    if study.state in (State.OPEN, State.PAUSED):
        return False
    return not study.answers.filter(imported=None).exists()


def arrange_set(
    *, study: Study, name: str, design: str = "", factors: Factors | None = None
) -> Outcome:
    """Choose how a set is shared out, or name its factors. Empty `factors` forget earlier names."""
    with editing(study) as edit:
        sets, arrangement, notes = stored_sets(study), arrangement_of(study), []
        if not (each := next((each for each in sets if each.name == name), None)):
            raise InputError(f"There is no set called {quoted(name)}.")
        if design and design != each.design:
            notes = _redesign(edit, sets, each, design)
            arrangement.designs[name] = design
        if factors is not None:
            check_factors(each, factors)
            arrangement.factors[name] = [
                (factor, {condition: levels[condition] for condition in each.conditions})
                for factor, levels in factors.items()
            ]
        edit.at_commit(arrangement.save)
    return Outcome(f"Saved the design of {quoted(name)}.", 1, notes)


def _redesign(edit: Edit, sets: list[MaterialSet], each: MaterialSet, design: str) -> list[str]:
    of_practice = PRACTICE in (design, each.design)
    if design not in each.designs:
        raise InputError(f"The design of {quoted(each.name)} is one of: {', '.join(each.designs)}.")
    if not may_redesign(edit.study) or (of_practice and is_frozen(edit.study)):
        raise InputError(why_locked(edit.study))
    each.chosen = design
    if not is_frozen(edit.study):  # imported answers are analysed whatever gaps they have
        _checked(sets)
    if of_practice:
        for kind in Kind:
            ids = [material.id for material in each.materials if kind_of(material, each) == kind]
            edit.update_ids(Item, ids, kind=kind)
        practice = sum(len(other.materials) for other in sets if other.design == PRACTICE)
        _set_protocol(edit, practice_trials=practice)
    notes = size_lists(edit, sets)
    set_targets(edit, sets)
    return [describe_sets(sets), *notes]


def set_block_instructions(*, study: Study, instructions: Mapping[str, str]) -> Outcome:
    """Store the Markdown that is shown before each of these blocks."""
    known = {material.block for material in materials_of(study)} - {""}
    for name, text in instructions.items():
        if name not in known:
            raise InputError(f"There is no block called {quoted(name)}.")
        if len(text) > LONGEST_TEXT:
            raise InputError(f"A block's instructions have at most {LONGEST_TEXT:,} characters.")
    with changing(study):
        arrangement = arrangement_of(study)
        arrangement.blocks |= instructions
        arrangement.save()
    return Outcome("Saved the blocks' instructions.", len(instructions))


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
