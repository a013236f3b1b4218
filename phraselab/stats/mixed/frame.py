"""Every variable of a formula, on the rows that have them all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.formula import MixedFormula
from phraselab.formula.calls import settings
from phraselab.formula.syntax import Node, label
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.columns import Categories, Columns, Values
from phraselab.stats.mixed.expressions import Evaluator, Learnt
from phraselab.stats.mixed.structure import Array


@dataclass(frozen=True)
class Frame:
    """`rows` holds the places in `table` of the rows that are used."""

    table: pd.DataFrame
    na_is_word: bool | None
    rows: Array
    values: dict[Node, Values]
    groups: dict[str, Categories]
    learnt: Learnt
    warnings: list[str]


def read_frame(formula: MixedFormula, table: pd.DataFrame, na_is_word: bool | None) -> Frame:
    """Transforms whole columns, as R does, and then leaves out the rows that have gaps."""
    columns = Columns(table, na_is_word)
    columns.require(formula.variables | formula.groups)
    nodes = dict.fromkeys([*formula.outcome, *formula.offsets, *formula.predictors])
    limits.check_cells(len(table), sum(map(_width, nodes)))
    evaluator = Evaluator(columns)
    values = {node: evaluator.values(node) for node in nodes}
    groups = {name: columns.group(name) for name in formula.groups}
    rows, warnings = np.flatnonzero(columns.complete()), columns.warnings
    if left_out := len(table) - len(rows):
        where = ", ".join(sorted(columns.gaps))
        warnings.append(
            f"Left out {left_out:,} of {len(table):,} rows with missing values in {where}."
        )
    if not len(rows):
        raise InputError(" ".join(["There are no rows to fit.", *warnings]))
    values = {node: defined_on(rows, node, found) for node, found in values.items()}
    groups = {name: found.on(rows) if left_out else found for name, found in groups.items()}
    return Frame(
        table.copy(deep=False), na_is_word, rows, values, groups, evaluator.learnt, warnings
    )


def _width(node: Node) -> int:
    degrees = (settings(part).get("degree", 1) for part in node.walk() if part.is_call("poly"))
    return max(degrees, default=1)


def defined_on(rows: Array, node: Node, values: Values) -> Values:
    """The values on these rows. Their columns have no gaps, so a gap here is a failed transform."""
    if isinstance(values, Categories):
        defined = values.codes[rows] >= 0
    else:
        values = values if len(rows) == len(values) else values[rows]
        defined = np.isfinite(values if values.ndim == 1 else values.sum(axis=1))
    if not defined.all():
        row = rows[defined.argmin()] + 1
        raise InputError(f"{label(node)} is infinite or undefined in data row {row}.")
    return values.on(rows) if isinstance(values, Categories) else values
