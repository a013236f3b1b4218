"""The factors of an experiment: for each, the level that every condition has."""

import math
from collections.abc import Mapping, Sequence

from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import MaterialSet
from phraselab.errors import InputError
from phraselab.tables.cells import name_key

Factors = Mapping[str, Mapping[str, str]]  # factor -> condition -> level

MOST_FACTORS = 4


def level_of(material: Material, column: str) -> str:
    """The material's cell in one of the researcher's columns, named in any case."""
    cells = (cell for name, cell in material.columns.items() if name_key(name) == name_key(column))
    return next(cells, "")


def name_conditions(materials: Sequence[Material], columns: Sequence[str]) -> None:
    """Give materials that have no condition the one that their levels make, as in short/island."""
    for material in materials if columns else ():
        levels = (level_of(material, column) for column in columns)
        material.condition = material.condition or "/".join(filter(None, levels))


def factors_from_columns(each: MaterialSet, columns: Sequence[str]) -> Factors:
    """Those of the columns that vary in this set, as its factors."""
    factors = {}
    for column in columns:
        first: dict[str, Material] = {}
        for material in each.materials:
            twin = first.setdefault(material.condition, material)
            if (level := level_of(material, column)) != (usual := level_of(twin, column)):
                raise InputError(
                    f"Row {material.row}: “{column}” is “{level}”, but “{usual}” in row "
                    f"{twin.row}, which has the same condition."
                )
        levels = {condition: level_of(twin, column) for condition, twin in first.items()}
        if len(set(levels.values())) > 1:
            factors[column] = levels
    check_factors(each, factors)
    return factors


def check_factors(each: MaterialSet, factors: Factors) -> None:
    """Refuse factors unless the set's conditions are each combination of their levels, once."""
    if not factors:
        return
    if len(factors) > MOST_FACTORS:
        raise InputError(f"An experiment has at most {MOST_FACTORS} factors.")
    for name, levels in factors.items():
        if lacking := [condition for condition in each.conditions if not levels.get(condition)]:
            raise InputError(f"Condition “{lacking[0]}” of “{each.name}” has no level of “{name}”.")
    cells = [tuple(levels[c] for levels in factors.values()) for c in each.conditions]
    sizes = [len(set(levels)) for levels in zip(*cells, strict=True)]
    if min(sizes) < 2:
        raise InputError(f"“{list(factors)[sizes.index(1)]}” needs at least two levels.")
    if not len(set(cells)) == len(cells) == math.prod(sizes):
        raise InputError(
            f"{' × '.join(factors)} has {math.prod(sizes)} combinations of levels, and each of the "
            f"{len(cells)} conditions of “{each.name}” must be a different one, with none over."
        )
