"""Reading the researcher's own columns back from one of our exports."""

from collections.abc import Sequence
from contextlib import suppress

import orjson

from exchange.export.columns import judgment_columns
from experiments.design.own_columns import Values
from phraselab.tables import Table
from phraselab.tables.cells import Memo


def exported_names(task: str, file: Table) -> dict[str, str]:
    """The columns that we did not write ourselves, each under a key that no field has."""
    ours = {file.find(column.name) for column in judgment_columns(task)}
    return {f"own {n}": name for n, name in enumerate(file.columns) if name not in ours}


def exported_values(
    table: Table, names: dict[str, str], options: Sequence[tuple[str, ...]]
) -> list[Values | None]:
    """Each row's `Item.columns`, given `exported_names` and the row's options."""

    def read(row: tuple) -> Values | None:
        count, *cells = row
        pairs = zip(names.values(), cells, strict=True)
        return {name: _value(cell, count) for name, cell in pairs if cell} or None

    rows = zip(map(len, options), *map(table.text, names), strict=True)
    return list(map(Memo(read).__getitem__, rows))


def _value(cell: str, options: int) -> str | list[str]:
    """A list with a text for each option, if the cell is one."""
    if cell.startswith('["'):
        with suppress(orjson.JSONDecodeError):
            if list(map(type, texts := orjson.loads(cell))) == [str] * options:
                return texts
    return cell
