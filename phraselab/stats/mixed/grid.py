"""The reference grid of a fit: the combinations of predictors that marginal means average over."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.formula.calls import CATEGORICAL, columns_in, level_name
from phraselab.formula.syntax import Node
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.columns import Categories, Columns
from phraselab.stats.mixed.design import Design
from phraselab.stats.mixed.expressions import Evaluator
from phraselab.stats.mixed.frame import defined_on
from phraselab.stats.mixed.new_rows import as_fitted
from phraselab.stats.mixed.structure import Array

At = Mapping[str, Sequence[Any]]


class Grid:
    """`cells` lists every combination of the `shown` columns' values, the last changing fastest.

    As in emmeans, categories and columns of two values count equally, and other numbers are held
    at their mean. Numbers that are shown take their quartiles. `at` overrules all of this.
    """

    def __init__(self, design: Design, shown: Sequence[str], at: At) -> None:
        self.design, self.shown = design, list(shown)
        nodes = [*design.fixed.part.variables, *design.formula.offsets]
        names = dict.fromkeys(name for node in nodes for name in sorted(columns_in(node)))
        if unknown := [name for name in (*shown, *at) if name not in names]:
            listed = f"Those are: {', '.join(names)}." if names else "It has none."
            raise InputError(f"{unknown[0]} is not one of the model's fixed predictors. {listed}")
        if not shown or len(set(shown)) < len(shown) or not all(map(len, at.values())):
            raise InputError("Name at least one predictor, each once and with at least one value.")
        calls = [part for node in nodes for part in node.walk() if part.is_call(*CATEGORICAL)]
        self._categorical = {call.args[0].text for call in calls if call.args[0].kind == "name"}
        self.values = {name: list(at[name]) if name in at else self._usual(name) for name in names}
        self.shape = [len(self.values[name]) for name in shown]
        if (count := math.prod(self.shape)) > limits.MOST_MEANS:
            raise InputError(f"That makes {count:,} means; the limit is {limits.MOST_MEANS:,}.")
        cells = product(*(self.values[name] for name in shown))
        self.cells = [dict(zip(shown, cell, strict=True)) for cell in cells]

    def _usual(self, name: str) -> list[Any]:
        frame = self.design.frame
        columns = Columns(frame.table, frame.na_is_word)
        found = columns.categories(name) if name in self._categorical else columns.values(name)
        if isinstance(found, Categories):
            levels = found.on(frame.rows).levels.tolist()
            # In the order that factor(levels = ...) or relevel gave them, if any did.
            factors = self.design.fixed.factors.items()
            orders = [one.levels for node, one in factors if columns_in(node) == {name}]
            order = next((o for o in orders if {*o} == {*map(level_name, levels)}), None)
            return sorted(levels, key=lambda v: order.index(level_name(v))) if order else levels
        numbers = found[frame.rows]
        if len(distinct := np.unique(numbers)) <= 2:
            return distinct.tolist()
        if name in self.shown:
            return np.unique(np.quantile(numbers, [0.25, 0.5, 0.75], method="nearest")).tolist()
        return [float(numbers.mean())]

    def columns(self) -> Array:
        """The mean of the fixed columns in each cell."""
        coding = self.design.fixed
        parts = [np.ones((len(self.cells), int(coding.part.intercept)))]
        for k, term in enumerate(coding.part.terms):
            parts.append(self._averaged(term, len(coding.spans[k]), partial(coding.columns_of, k)))
        return np.hstack(parts)

    def offsets(self) -> Array:
        """The mean of the offset in each cell."""
        total = np.zeros(len(self.cells))
        for node in self.design.formula.offsets:
            total += self._averaged([node], 1, lambda values: np.array([*values.values()]))[:, 0]
        return total

    def _averaged(self, nodes: Sequence[Node], width: int, build: Callable[..., Array]) -> Array:
        """A term needs only the grid of the columns that it reads, which keeps the work small."""
        names = sorted({name for node in nodes for name in columns_in(node)})
        shape = [len(self.values[name]) for name in names]
        limits.check_cells(math.prod(shape), 10 * (width + len(names)))
        index = pd.MultiIndex.from_product([self.values[name] for name in names], names=names)
        table, rows = index.to_frame(index=False), np.arange(len(index))
        evaluator = Evaluator(Columns(table, na_is_word=True), self.design.frame.learnt)
        values = {
            node: defined_on(rows, node, as_fitted(node, self.design.fixed, evaluator), "grid")
            for node in nodes
        }
        hidden = tuple(k for k, name in enumerate(names) if name not in self.shown)
        means = build(values).T.reshape(*shape, width).mean(axis=hidden)
        places = dict(
            zip(self.shown, np.indices(self.shape).reshape(len(self.shown), -1), strict=True)
        )
        found = means[tuple(places[name] for name in names if name in places)]
        return np.broadcast_to(found, (len(self.cells), width))
