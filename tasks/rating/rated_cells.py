"""Which point of the scale an imported cell names."""

import re

from common.phrasing import quoted
from exchange.imports.options import Options, Unclear
from exchange.imports.questions import is_blank
from experiments.models import Study
from phraselab.design.rating.scale import MOST_POINTS, SLIDER, YES_NO, Scale, value_of
from phraselab.errors import InputError
from phraselab.tables import Table
from tasks.rating.options import scale_of

# 5 or 5.0; or a label that holds its number, as in “7 = natural” and “natural (7)”.
_NUMBERED = re.compile(r"([+-]?\d{1,6})(?:[.,]0+|[\s.:=(–-]+[^\d\s.,].*)?|\D+\(([+-]?\d{1,6})\)")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+")
MOST_CODES = 12


def read_points(
    study: Study, table: Table, options: Options, notes: list[str], *, has_materials: bool
) -> tuple[Scale, list[int | None]]:
    """The scale, and each row's index on it.

    It is the study's own, unless the study is new and empty: then the ratings may set it.
    """
    scale, cells = scale_of(study), table.text("rating")
    told = options.meanings(scale.points)
    named = {"no": 0, "yes": 1} if scale.kind == YES_NO or not has_materials else {}
    if len(scale.labels) == scale.size:
        named |= {label.casefold(): scale.low + k for k, label in enumerate(scale.labels)}
    named |= {code: scale.low + scale.points.index(point) for code, point in told.items()}
    values = {cell: _value(cell, named) for cell in dict.fromkeys(cells) if not is_blank(cell)}
    if unknown := [cell for cell, value in values.items() if value is None]:
        raise _ask(table, unknown)
    used = {cell: value for cell, value in values.items() if value is not None}
    off = [cell for cell, value in used.items() if not scale.low <= value <= scale.high]
    if used and not has_materials and (study.unseen or (off and str(scale) == str(Scale()))):
        scale = _scale_for(used, table)
        span = f"{min(used.values())} to {max(used.values())}"
        notes.append(f"The ratings run from {span}, so the scale is taken as {scale}.")
    elif off:
        raise table.error(cells.index(off[0]), f"{quoted(off[0])} is not on the scale {scale}.")
    return scale, [used[cell] - scale.low if cell in used else None for cell in cells]


def points_named(cells: list[str], scale: Scale) -> list[str] | None:
    """Each cell's point by its name, or "" if it is blank. None unless all are on the scale."""
    named = {"no": 0, "yes": 1} if scale.kind == YES_NO else {}
    points: dict[int | None, str] = {value_of(point): point for point in scale.points}
    found = {cell: points.get(_value(cell, named), "") for cell in set(cells)}
    fits = all(point or is_blank(cell) for cell, point in found.items())
    return [found[cell] for cell in cells] if fits else None


def _value(cell: str, named: dict[str, int]) -> int | None:
    if cell.casefold() in named:
        return named[cell.casefold()]
    found = _NUMBERED.fullmatch(" ".join(cell.replace("−", "-").split()))
    return int(found[1] or found[2]) if found else None


def _scale_for(used: dict[str, int], table: Table) -> Scale:
    """The shortest usual scale that holds these ratings."""
    if {cell.casefold() for cell in used} <= {"yes", "no"}:
        return Scale.parse(YES_NO)
    low, high = min(*used.values(), 1), max(used.values())
    if low < 0:
        low, high = min(low, -high), max(high, -low)
    elif MOST_POINTS < high <= 100:
        return Scale.parse(SLIDER)
    elif low == 1 and high <= 7:
        high = 5 if high <= 5 else 7
    try:
        return Scale.parse(f"{SLIDER * (high - low >= MOST_POINTS)} {low} to {max(high, low + 1)}")
    except InputError as error:
        raise InputError(f"{table.name}: the ratings run from {low} to {high}. {error}") from None


def _ask(table: Table, unknown: list[str]) -> InputError:
    cells, column = table.text("rating"), table.original_name("rating")
    if _FRACTION.fullmatch(unknown[0]) or len(unknown) > MOST_CODES:
        problem = f"{quoted(unknown[0])} in “{column}” is no point of a scale: use whole numbers."
        return table.error(cells.index(unknown[0]), problem)
    return Unclear(
        f"{table.name}: “{column}” holds {', '.join(map(quoted, unknown))}, first in row "
        f"{table.row_numbers[cells.index(unknown[0])]}. Which point of the scale is each?",
        codes="'" + ",".join(f"{cell}=POINT" for cell in unknown) + "'",
    )
