"""A study's materials as items, and its items as materials again."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from experiments.design.own_columns import GROUP, record_item_columns
from experiments.models import Item, Kind, Study
from experiments.storage.bulk import as_json, json_or_null
from experiments.storage.edits import Edit
from phraselab.design.rating.emphasis import runs
from phraselab.design.rating.factors import Factors, factors_from_columns, level_of
from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import PRACTICE, MaterialSet, sets_of
from phraselab.errors import InputError
from tasks.rating.models import Arrangement
from tasks.rating.options import factor_columns, scale_of

_FIELDS = ("source", "details", "columns", "feedback", "retired", "pk")


def details_of(material: Material) -> dict[str, Any]:
    """Its `Item.details`. Nothing under "shown" tells targets, fillers and gold apart."""
    shown: dict[str, Any] = {"context": material.context}
    if material.question:
        shown |= {"question": material.question, "choices": material.choices}
    for name, text in ("source", material.text), ("context", material.context):
        if "*" in text and (pieces := runs(text)) != [(text, "")]:
            shown.setdefault("marked", {})[name] = pieces
    names = ("set", "item", "condition", "row", "expected", "block", "answer")
    return {name: value for name in names if (value := getattr(material, name))} | {"shown": shown}


def as_material(
    text: str,
    details: dict[str, Any],
    columns: dict[str, str] | None = None,
    feedback: str = "",
    retired: bool = False,
    pk: int = 0,
) -> Material:
    """The material that an item with these fields holds."""
    facts = {**details, **details["shown"], "columns": columns or {}}
    del facts["shown"]
    facts.pop("marked", None)
    return Material(text, feedback=feedback, retired=retired, id=pk, **facts)


def materials_of(study: Study | int) -> list[Material]:
    """Every text of the design, gold and practice too, in the order of the spreadsheet."""
    items = Item.objects.filter(study=study, replaced=False).order_by("pk")
    return [as_material(*row) for row in items.values_list(*_FIELDS)]


def arrangement_of(study: Study | int) -> Arrangement:
    """The study's arrangement, unsaved if it has none yet."""
    pk = study if isinstance(study, int) else study.pk
    return Arrangement.objects.filter(study=pk).first() or Arrangement(study_id=pk)


def stored_sets(study: Study | int) -> list[MaterialSet]:
    """The study's sets, each with its design."""
    return sets_of(materials_of(study), arrangement_of(study).designs)


def experiments_of(study: Study, sets: Sequence[MaterialSet]) -> dict[str, Factors]:
    """Each experiment's factors: those named on the page, else those in columns, else none."""
    named = arrangement_of(study).factors
    found: dict[str, Factors] = {}
    for each in (each for each in sets if each.is_experiment):
        own = dict(named.get(each.name, ()))
        fits = all(levels.keys() == set(each.conditions) for levels in own.values())
        found[each.name] = own if fits else {}  # the materials have been replaced since
        with suppress(InputError):  # an import may have brought conditions that do not fit
            found[each.name] = found[each.name] or dict(
                factors_from_columns(each, factor_columns(study.options))
            )
    return found


def kind_of(material: Material, each: MaterialSet) -> str:
    """Whether its item is real, gold or practice."""
    if each.design == PRACTICE:
        return Kind.PRACTICE
    return Kind.GOLD if material.expected else Kind.REAL


def stage_materials(
    edit: Edit,
    sets: Sequence[MaterialSet],
    new: Sequence[Material],
    answered: Sequence[int],
    **shared: Any,
) -> None:
    """Stage an item for each of the `new` materials among these sets, and give each its `id`."""
    by_name, points = {each.name: each for each in sets}, as_json(scale_of(edit.study).points)
    groups = _groups(sets)
    rows = (
        (
            *(kind_of(material, by_name[material.set]), material.text, points, material.condition),
            *(groups.get(id(material)), json_or_null(material.columns or None)),
            *(as_json(details_of(material)), material.expected and material.expected[0]),
            *(material.feedback, count, count, random.random()),
        )
        for material, count in zip(new, answered, strict=True)
    )
    names = "kind source options condition group columns details correct feedback answered taken"
    ids = edit.insert_items([*names.split(), "shuffle"], rows, **shared)
    for material, pk in zip(new, ids, strict=True):
        material.id = pk
    record_item_columns(edit, dict.fromkeys(name for material in new for name in material.columns))


def _groups(sets: Sequence[MaterialSet]) -> dict[int, int]:
    """In norming too, nobody rates two versions of one item. By the `id()` of the material."""
    grouped = [
        (material, label or (each.name, material.item))
        for each in sets
        for material in each.materials
        for label in [material.columns and level_of(material, GROUP)]
        if label or len(each.items[material.item]) > 1
    ]
    numbers: dict[Any, int] = {}
    for _, label in sorted(grouped, key=lambda pair: (not pair[0].id, pair[0].id)):
        numbers.setdefault(label, len(numbers) + 1)
    return {id(material): numbers[label] for material, label in grouped}
