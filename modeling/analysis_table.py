"""A study's analysis table: its task's columns, with those that every task has."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import orjson
import pandas as pd
from pandas.api.types import is_numeric_dtype

from experiments.design.own_columns import free_names
from experiments.models import Kind, Study
from experiments.storage.streaming import raw
from modeling.answers import items_of
from modeling.task_interface import Tabulator, TaskTable, analyst
from phraselab.errors import InputError
from phraselab.formula.calls import level_name
from phraselab.tables import Table
from phraselab.tables.cells import Memo

DESCRIBED_ANSWERS = 2_000
_EXAMPLES, _EXAMPLE_LETTERS = 4, 24
_SHARED = {
    "annotator": "The annotator's pseudonym",
    "item": "The item's number in the study",
    "trial": "The answer's place among this annotator's trials, from 1",
    "response_ms": "Milliseconds from showing the question to the answer",
}


class ItemNumbers:
    """Numbers a study's items by rank, so that it gives the same files on every installation."""

    def __init__(self, study: Study) -> None:
        self.ids = np.fromiter(study.items.values_list("pk", flat=True).iterator(), np.int64)
        self.ids.sort()

    def __call__(self, ids: Any) -> np.ndarray:
        return np.searchsorted(self.ids, np.asarray(ids, np.int64)) + 1


def analysis_table(study: Study, answers: pd.DataFrame) -> TaskTable:
    """The whole table for answers from `modeling.answers.load`."""
    return analysis_tabulator(study, ItemNumbers(study))(answers)


def analysis_tabulator(study: Study, numbers: ItemNumbers) -> Tabulator:
    """What makes the table for some of the answers at a time, each time with the same columns."""
    return partial(_table, analyst(study).tabulator(study), numbers, _own_values(study))


def _table(
    of_task: Tabulator, numbers: ItemNumbers, values: dict[str, pd.Series], answers: pd.DataFrame
) -> TaskTable:
    part = of_task(answers)
    answers = answers.loc[part.rows.index].reset_index(drop=True)
    rows, meanings = part.rows.reset_index(drop=True), dict(part.meanings)
    shared = answers.assign(item=numbers(answers["item"]))
    shared = shared.astype({"trial": "Int64", "response_ms": "Int64"})
    added = {name: shared[name] for name in _SHARED if name not in rows}
    meanings |= {name: _SHARED[name] for name in added}
    own = _own_columns(answers, {name: each for name, each in values.items() if name not in rows})
    for name, cells in zip(free_names(list(own), [*rows, *added]), own.values(), strict=True):
        added[name], meanings[name] = cells, "Your own column"
    rows = pd.concat([rows, pd.DataFrame(added)], axis=1)
    return part._replace(rows=rows, meanings=meanings)


def _own_values(study: Study) -> dict[str, pd.Series]:
    """The `_typed` cells of each of the items' own columns, whether answered yet or not.

    One that has a value for each option becomes NAME_1, NAME_2, ..., in the order shown.
    """
    cells: dict[str, set[str]] = {}
    places: dict[str, str] = {}  # each column of the table -> the items' column
    items = study.items.filter(kind=Kind.REAL).exclude(columns=None)
    for values in items.values_list("columns", flat=True).iterator():
        for name, value in (values or {}).items():
            if isinstance(value, list):
                cells.setdefault(name, set()).update(value)
                places |= {f"{name}_{place + 1}": name for place in range(len(value))}
            else:
                cells.setdefault(name, set()).add(value)
                places[name] = name
    typed = {name: _typed(texts) for name, texts in cells.items()}
    return {column: typed[name] for column, name in sorted(places.items())}


def _own_columns(answers: pd.DataFrame, values: dict[str, pd.Series]) -> dict[str, Any]:
    if not values:
        return {}
    texts = items_of(answers).values_list("pk", raw("columns"))
    stored = {pk: text and orjson.loads(text) for pk, text in texts}
    cells = Memo(lambda shown: _as_shown(stored.get(shown[0]) or {}, shown[1]))
    rows = list(map(cells.__getitem__, zip(answers["item"], answers["order"], strict=True)))
    return {
        name: typed.reindex([row.get(name, "") for row in rows]).array
        for name, typed in values.items()
    }


def _as_shown(values: Mapping[str, Any], order: Sequence[int]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, list):
            cells |= {f"{name}_{place}": value[option] for place, option in enumerate(order, 1)}
        else:
            cells[name] = value
    return cells


def typed_columns(cells: Mapping[Any, Mapping[str, str] | None]) -> pd.DataFrame:
    """Researchers' own columns, a row for each key."""
    records = [record or {} for record in cells.values()]
    columns = {}
    for name in sorted({name for record in records for name in record}):
        texts = [str(record.get(name, "")) for record in records]
        columns[name] = _typed(texts).reindex(texts).array
    return pd.DataFrame(columns, pd.Index(list(cells)))


def _typed(cells: Iterable[str]) -> pd.Series:
    """By each distinct cell, its value as `fit` would read it in a column of these."""
    texts = sorted(set(cells))
    table = Table("", ["cells"], [texts], range(len(texts)))
    values = table.frame(text=["cells"])["cells"]
    with suppress(InputError):  # numbers that could be read in two ways stay text
        values = table.frame()["cells"]
    # Kinds that can have gaps, or whole numbers would get decimals where an item has no columns.
    kinds: dict[str, Any] = {"i": "Int64", "b": "boolean"}
    return values.astype(kinds.get(values.dtype.kind, values.dtype)).set_axis(texts)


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
