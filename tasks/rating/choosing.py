"""What a researcher decides on the Design page: designs, factors and blocks' instructions."""

from collections.abc import Mapping

from common.phrasing import quoted
from experiments.changes import Outcome, changing, is_frozen, why_locked
from experiments.models import Item, Kind, State, Study
from experiments.storage.edits import Edit, editing
from experiments.texts import LONGEST_TEXT
from phraselab.design.rating.factors import (
    Factors,
    check_factors,
)
from phraselab.design.rating.sets import (
    PRACTICE,
    MaterialSet,
)
from phraselab.errors import InputError
from tasks.rating.arranging import set_protocol, set_targets, size_lists
from tasks.rating.checking import checked, describe_sets
from tasks.rating.stored import (
    arrangement_of,
    kind_of,
    materials_of,
    stored_sets,
)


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
        checked(sets)
    if of_practice:
        for kind in Kind:
            ids = [material.id for material in each.materials if kind_of(material, each) == kind]
            edit.update_ids(Item, ids, kind=kind)
        practice = sum(len(other.materials) for other in sets if other.design == PRACTICE)
        set_protocol(edit, practice_trials=practice)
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
