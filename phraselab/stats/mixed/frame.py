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
from phraselab.stats.mixed.expressions import Evaluator, Learnt, as_numbers
from phraselab.stats.mixed.structure import Array


@dataclass(frozen=True)
class Frame:
    """`rows` holds the places in `table` of the rows that are used."""

    table: pd.DataFrame
    na_is_word: bool | None
    rows: Array
    values: dict[Node, Values]
    groups: dict[str, Categories]
    weights: Array | None
    learnt: Learnt
    warnings: list[str]


def read_frame(
    formula: MixedFormula, table: pd.DataFrame, weights: str | None, na_is_word: bool | None
) -> Frame:
    """Transforms whole columns, as R does, and then leaves out the rows that have gaps."""
    columns = Columns(table, na_is_word)
    weighting = [] if weights is None else [Node("name", weights)]
    columns.require(formula.variables | formula.groups | {node.text for node in weighting})
    nodes = dict.fromkeys([*formula.outcome, *formula.offsets, *formula.predictors, *weighting])
    limits.check_cells(len(table), sum(map(_width, nodes)))
    evaluator = Evaluator(columns)
    values = {node: evaluator.values(node) for node in nodes}
    groups = {name: columns.group(name) for name in formula.groups}
    used, warnings = columns.complete(), columns.warnings
    if count := len(table) - np.count_nonzero(used):
        where = ", ".join(sorted(columns.gaps))
        warnings.append(
            f"Left out {count:,} of {len(table):,} rows with missing values in {where}."
        )
    # Rows that stand for no answers would still count as rows, and as levels of their groups.
    sizes = {
        "a weight of zero": weighting,
        "no trials": formula.outcome * (len(formula.outcome) > 1),
    }
    for what, parts in sizes.items():
        counts = [as_numbers(node, values[node]) for node in parts]
        if counts and (empty := used & ~np.any(counts, axis=0)).any():
            warnings.append(f"Left out {empty.sum():,} of {len(table):,} rows with {what}.")
            used &= ~empty
    if not len(rows := np.flatnonzero(used)):
        raise InputError(" ".join(["There are no rows to fit.", *warnings]))
    values = {node: defined_on(rows, node, found) for node, found in values.items()}
    groups = {name: found.on(rows) for name, found in groups.items()}
    found = _weights(weighting[0], values, rows) if weighting else None
    table = table.copy(deep=False)
    return Frame(table, na_is_word, rows, values, groups, found, evaluator.learnt, warnings)


def _weights(node: Node, values: dict[Node, Values], rows: Array) -> Array:
    weights = np.array(as_numbers(node, values[node]))
    if weights.min() < 0:
        raise InputError(
            f"The weight {node.text} is negative in data row {rows[weights.argmin()] + 1}."
        )
    return weights


def _width(node: Node) -> int:
    degrees = (settings(part).get("degree", 1) for part in node.walk() if part.is_call("poly"))
    return max(degrees, default=1)


def defined_on(rows: Array, node: Node, values: Values, table: str = "data") -> Values:
    """The values on these rows. Their columns have no gaps, so a gap here is a failed transform."""
    if isinstance(values, Categories):
        defined = values.codes[rows] >= 0
    else:
        values = values if len(rows) == len(values) else values[rows]
        defined = np.isfinite(values if values.ndim == 1 else values.sum(axis=1))
    if not defined.all():
        row = rows[defined.argmin()] + 1
        raise InputError(f"{label(node)} is infinite or undefined in {table} row {row}.")
    return values.on(rows) if isinstance(values, Categories) else values
