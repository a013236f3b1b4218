"""Checking materials as a careful colleague would. Every message names a row."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from phraselab.design.rating.materials import Material
from phraselab.design.rating.order import blocks_of
from phraselab.design.rating.sets import (
    BETWEEN_ITEMS,
    LATIN_SQUARE,
    MaterialSet,
    list_count,
)

MOST_LISTS = 840  # enough for experiments of any sizes up to eight conditions
MOST_CONDITIONS = 32
LONGEST_LIST = 2_000


@dataclass(frozen=True)
class Problem:
    """Something to mend, if it is `fatal`, or else to look at."""

    row: int
    text: str
    fatal: bool = False

    def __str__(self) -> str:
        return f"Row {self.row}: {self.text}"


def check_materials(sets: Sequence[MaterialSet]) -> list[Problem]:
    """Every problem, the fatal ones first."""
    problems = [problem for each in sets for problem in _of_set(each)]
    problems += [*_repeated_texts(sets), *_of_lists(sets)]
    return sorted(problems, key=lambda problem: (not problem.fatal, problem.row))


def _of_set(each: MaterialSet) -> Iterator[Problem]:
    for item, materials in each.items.items():
        first: dict[str, Material] = {}
        for material in materials:
            if (twin := first.setdefault(material.condition, material)) is not material:
                condition = f" in condition “{twin.condition}”" if twin.condition else ""
                text = f"item {item} of “{each.name}”{condition} is in row {twin.row} already."
                if each.conditions == [""]:  # one cause, however many rows show it
                    hint = "Say which columns hold its condition, or its factors."
                    yield Problem(material.row, f"{text} {hint}", fatal=True)
                    return
                yield Problem(material.row, text, fatal=True)
    if each.is_experiment and len(each.conditions) > 1:
        yield from _of_experiment(each)


def _of_experiment(each: MaterialSet) -> Iterator[Problem]:
    top, size = each.materials[0].row, len(each.conditions)
    if size > MOST_CONDITIONS:
        text = f"“{each.name}” has {size:,} conditions, and the limit is {MOST_CONDITIONS}."
        yield Problem(top, text, fatal=True)
        return
    for material in each.materials:
        if not material.condition:
            yield Problem(material.row, f"this row of “{each.name}” has no condition.", True)
        if material.expected:
            text = "only fillers may have an expected rating: nobody is to be judged on a target."
            yield Problem(material.row, text, fatal=True)
    if each.design == BETWEEN_ITEMS:
        return
    yield from _lacking_conditions(each)
    if each.design == LATIN_SQUARE and (spare := len(each.items) % size):
        yield Problem(
            each.materials[-1].row,
            f"the {len(each.items)} items of “{each.name}” cannot be divided by its {size} "
            f"conditions, so nobody sees each equally often. Add {size - spare} or drop {spare}.",
        )


def _lacking_conditions(each: MaterialSet) -> Iterator[Problem]:
    """A condition that few items have is blamed where it stands: it is likely a slip."""
    counts = Counter(material.condition for material in each.materials)
    usual = [name for name in each.conditions if name and 2 * counts[name] >= len(each.items)]
    for item, materials in each.items.items():
        present = {material.condition for material in materials}
        if lacking := [f"“{name}”" for name in usual if name not in present]:
            text = f"item {item} of “{each.name}” lacks condition {', '.join(lacking)}."
            hint = " If it is a filler, give it another set." * present.isdisjoint(usual)
            yield Problem(materials[0].row, text + hint, fatal=True)
        if len({material.block for material in materials}) > 1 and each.design == LATIN_SQUARE:
            text = f"item {item} of “{each.name}” is in two blocks, so the lists would differ."
            yield Problem(materials[0].row, text, fatal=True)
        for material in materials:
            if material.condition and material.condition not in usual:
                text = f"most items of “{each.name}” have no condition “{material.condition}”."
                yield Problem(material.row, text, fatal=True)


def _repeated_texts(sets: Sequence[MaterialSet]) -> Iterator[Problem]:
    first: dict[tuple[str, ...], Material] = {}
    for material in (material for each in sets for material in each.materials):
        shown = (material.text, material.context, material.question)
        key = tuple(" ".join(part.casefold().split()) for part in shown)
        if (twin := first.setdefault(key, material)) is not material:
            yield Problem(material.row, f"the text is the same as in row {twin.row}.")


def _of_lists(sets: Sequence[MaterialSet]) -> Iterator[Problem]:
    if not (lists := list_count(sets)):
        return
    top = next(each for each in sets if each.is_experiment).materials[0].row
    if lists > MOST_LISTS:
        text = f"these experiments need {lists:,} lists together; the limit is {MOST_LISTS}."
        yield Problem(top, text, fatal=True)
    blocks = blocks_of(sets, 1, random.Random(0))
    if (length := sum(len(part) for block in blocks.values() for part in block)) > LONGEST_LIST:
        text = f"a list would have {length:,} trials, and the limit is {LONGEST_LIST:,}."
        yield Problem(top, text, fatal=True)
    for name, (fillers, targets) in blocks.items():
        if len(fillers) < len(targets):
            where = f"block “{name}”" if name else "a list"
            text = f"{where} has fewer fillers ({len(fillers)}) than targets ({len(targets)})"
            yield Problem(targets[0].row, f"{text}, so some targets will follow one another.")
