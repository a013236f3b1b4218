"""Refusing materials that cannot be run, and saying what follows from those that can."""

from collections import defaultdict
from collections.abc import Sequence

from common.phrasing import counted, listed, quoted
from phraselab.design.rating.checks import Problem, check_materials
from phraselab.design.rating.factors import (
    factors_from_columns,
    level_of,
)
from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import (
    PRACTICE,
    MaterialSet,
    list_count,
    list_length,
)
from phraselab.errors import InputError

MOST_PRACTICE = 50
PROBLEMS_TOLD = 8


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


def checked(sets: Sequence[MaterialSet], place: str = "") -> list[str]:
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


def require_factors(sets: Sequence[MaterialSet], columns: Sequence[str]) -> None:
    """Refuse columns that the materials lack, or whose levels do not cross."""
    for column in columns if sets else ():
        if not any(level_of(material, column) for each in sets for material in each.materials):
            raise InputError(f"The materials have no column {quoted(column)} to take as a factor.")
    for each in sets:
        if each.is_experiment:
            factors_from_columns(each, columns)
