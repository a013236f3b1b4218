"""A study's analysis table: its task's columns, with those that every task has."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from experiments.design.own_columns import free_names
from experiments.models import Kind, Study
from experiments.storage.bulk import ids_of
from modeling.task_interface import TaskTable, analyst
from phraselab.errors import InputError
from phraselab.formula.calls import level_name
from phraselab.tables import Table

DESCRIBED_ANSWERS = 2_000
_EXAMPLES, _EXAMPLE_LETTERS = 4, 24
_SHARED = {
    "annotator": "The annotator's pseudonym",
    "item": "The item's number in the study",
    "trial": "The answer's place among this annotator's trials, from 1",
    "response_ms": "Milliseconds from showing the question to the answer",
}


def analysis_table(study: Study, answers: pd.DataFrame) -> TaskTable:
    """The whole table for answers from `modeling.answers.load`."""
    part = analyst(study).table(study, answers)
    answers = answers.loc[part.rows.index].reset_index(drop=True)
    rows, meanings = part.rows.reset_index(drop=True), dict(part.meanings)
    # Items are numbered by rank, as in the export's other tables.
    numbers = np.searchsorted(ids_of(study.items.all()), answers["item"].to_numpy(int)) + 1
    shared = answers.assign(item=numbers).astype({"trial": "Int64", "response_ms": "Int64"})
    added = {name: shared[name] for name in _SHARED if name not in rows}
    meanings |= {name: _SHARED[name] for name in added}
    own = {name: cells for name, cells in _own_columns(study, answers).items() if name not in rows}
    for name, cells in zip(free_names(list(own), [*rows, *added]), own.values(), strict=True):
        added[name], meanings[name] = cells, "Your own column"
    rows = pd.concat([rows, pd.DataFrame(added)], axis=1)
    return part._replace(rows=rows, meanings=meanings)


def _own_columns(study: Study, answers: pd.DataFrame) -> pd.DataFrame:
    """The items' own columns. One that has a value for each option becomes NAME_1, NAME_2, ..."""
    items = study.items.filter(kind=Kind.REAL).exclude(columns=None)
    if not (stored := dict(items.values_list("pk", "columns"))):
        return pd.DataFrame()
    shown = list(zip(answers["item"].tolist(), answers["order"].tolist(), strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(shown))}
    cells = {
        number: _as_shown(stored.get(pk) or {}, order) for (pk, order), number in numbers.items()
    }
    found = typed_columns(cells).iloc[[numbers[key] for key in shown]].reset_index(drop=True)
    # A formula may name a column whose items have not been answered yet.
    plain = {n for each in stored.values() for n, v in (each or {}).items() if isinstance(v, str)}
    return found.reindex(columns=sorted({*found.columns, *plain}))


def _as_shown(values: Mapping[str, Any], order: Sequence[int]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, list):
            cells |= {f"{name}_{place}": value[option] for place, option in enumerate(order, 1)}
        else:
            cells[name] = value
    return cells


def typed_columns(cells: Mapping[Any, Mapping[str, str] | None]) -> pd.DataFrame:
    """Researchers' own columns, a row for each key, typed as `fit` would read them."""
    records = [record or {} for record in cells.values()]
    columns = {}
    for name in sorted({name for record in records for name in record}):
        texts = [str(record.get(name, "")) for record in records]
        table = Table("", ["cells"], [texts], range(len(texts)))
        columns[name] = table.frame(text=["cells"])["cells"]
        with suppress(InputError):  # numbers that could be read in two ways stay text
            columns[name] = table.frame()["cells"]
    found = pd.DataFrame(columns, range(len(records))).set_axis(pd.Index(list(cells)))
    # Kinds that can have gaps, or whole numbers would get decimals where an item has no columns.
    kinds = {"i": "Int64", "b": "boolean"}
    return found.astype({n: kinds[t.kind] for n, t in found.dtypes.items() if t.kind in kinds})


def describe_table(study: Study, answers: pd.DataFrame) -> dict[str, Any]:
    """What a page lists beside a formula, from a sample of the answers."""
    sample = answers.iloc[:: len(answers) // DESCRIBED_ANSWERS + 1].reset_index(drop=True)
    rows, meanings, formula, family = analysis_table(study, sample)
    columns = [
        {"name": name, "meaning": meanings.get(name, ""), "examples": _examples(rows[name])}
        for name in rows
    ]
    return {"columns": columns, "formula": formula, "family": family, "answers": len(answers)}


def _examples(column: pd.Series) -> str:
    values = sorted(column.dropna().unique().tolist(), key=None if _is_number(column) else str)
    if _is_number(column) and len(values) > _EXAMPLES:
        low, high = (f"{v:.3g}" if abs(v) < 1000 else f"{v:.0f}" for v in (values[0], values[-1]))
        return f"{low} to {high}"
    names = [level_name(value) for value in values[:_EXAMPLES]]
    names = [n if len(n) <= _EXAMPLE_LETTERS else f"{n[:_EXAMPLE_LETTERS]}…" for n in names]
    return ", ".join(names + ["…"] * (len(values) > _EXAMPLES))


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column.dtype)
