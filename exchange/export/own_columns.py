"""The researcher's own columns, at the end of an exported table."""

from collections.abc import Sequence

from orjson import loads

from exchange.sheet import Column
from experiments.design.own_columns import free_names
from experiments.storage.bulk import as_json


def with_own(columns: list[Column], names: Sequence[str]) -> list[Column]:
    """A table's columns, and then the researcher's."""
    free = free_names(names, [column.name for column in columns])
    about = "The researcher's column “{}”, as uploaded; a JSON list if it differs among the options"
    own = [Column(new, str, about.format(name)) for name, new in zip(names, free, strict=True)]
    return columns + own


def own_cells(names: Sequence[str], stored: str | None, order: Sequence[int] = ()) -> list[str]:
    """The cells for the JSON of a row's `columns`. Lists follow the `order` shown, if known."""
    values = loads(stored) if stored else {}
    return [_cell(values.get(name, ""), order) for name in names]


def _cell(value: str | list[str], order: Sequence[int]) -> str:
    if isinstance(value, str):
        return value
    return as_json([value[option] for option in order] if order else value)
