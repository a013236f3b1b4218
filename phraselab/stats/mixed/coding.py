"""How terms become named columns, by R's rules. The columns are counted before any is built."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import product

import numpy as np

from phraselab.errors import InputError
from phraselab.formula.calls import HIGHEST_DEGREE
from phraselab.formula.syntax import Node, label
from phraselab.formula.terms import Terms, term_label
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.columns import Categories, Values
from phraselab.stats.mixed.expressions import OrthogonalPowers, some
from phraselab.stats.mixed.structure import Array

INTERCEPT = "(Intercept)"


class Factor:
    """A categorical variable's levels, and its contrast: a row for each level."""

    def __init__(self, name: str, values: Categories) -> None:
        if (count := len(values.levels)) > limits.MOST_CATEGORIES:
            raise InputError(
                f"{name} has {count:,} categories; the limit for a predictor is "
                f"{limits.MOST_CATEGORIES}. Make it a random effect: (1|{name})."
            )
        if count < 2:
            raise InputError(f"{name} has only one category, so it can have no effect.")
        self.name, self.levels, self.is_logical = name, values.names, values.is_logical
        self.kind, self.base = values.contrast.kind, values.contrast.base or self.levels[0]
        if self.base not in self.levels:
            raise InputError(f"{name} has no category {self.base!r}, only {some(self.levels)}.")
        if self.kind == "poly" and count > HIGHEST_DEGREE + 1:
            raise InputError(f"{name} has too many categories for polynomial contrasts.")

    @cached_property
    def contrast(self) -> tuple[Array, list[str]]:
        """The matrix, and what each of its columns adds to the variable's name."""
        levels, count = self.levels, len(self.levels)
        row, column = np.arange(count)[:, None], np.arange(1, count)
        if self.kind == "sum":
            matrix = (row == column - 1) - 1.0 * (row == count - 1)
            return matrix, [f"[S.{level}]" for level in levels[:-1]]
        if self.kind == "helmert":
            matrix = (row == column) * column - 1.0 * (row < column)
            return matrix, [f"[H.{level}]" for level in levels[1:]]
        if self.kind == "diff":
            return column / count - (row < column), [f"[D.{level}]" for level in levels[1:]]
        if self.kind == "poly":
            degrees = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, count))][: count - 1]
            points = np.arange(count, dtype=float)
            return OrthogonalPowers(points, count - 1)(points), [f"[{d}]" for d in degrees]
        others = [k for k in range(count) if levels[k] != self.base]
        marks = [f"[T.{levels[k]}]" for k in others]
        return np.eye(count)[:, others], [""] if self.is_logical and others == [1] else marks

    def coded(self, in_full: bool) -> tuple[Array, list[str]]:
        """As `contrast`, or `in_full` with a column for every level."""
        if in_full:
            return np.eye(len(self.levels)), [f"[{level}]" for level in self.levels]
        return self.contrast

    def places(self, values: Categories) -> Array:
        """Each new row's place among the levels that were fitted."""
        known = {level: k for k, level in enumerate(self.levels)}
        if new := [name for name in values.names if name not in known]:
            raise InputError(f"The fit knows no category {new[0]!r} of {self.name}.")
        return values.lookup([known[name] for name in values.names], 0)


class Coding:
    """The columns of some terms. `spans` says which belong to each term, and `count` how many."""

    def __init__(self, part: Terms, values: Mapping[Node, Values]) -> None:
        self.part = part
        self.factors: dict[Node, Factor] = {}
        self.widths: dict[Node, int] = {}  # of the numbers
        for node in part.variables:
            if isinstance(found := values[node], Categories):
                self.factors[node] = Factor(label(node), found)
            else:
                self.widths[node] = found[0].size
        self.in_full = self._coded_in_full()
        self.count, self.spans = int(part.intercept), []
        for term, in_full in zip(part.terms, self.in_full, strict=True):
            width = math.prod(
                self.widths.get(node) or len(self.factors[node].levels) - (node not in in_full)
                for node in term
            )
            self.spans.append(range(self.count, self.count + width))
            self.count += width
            if self.count > limits.MOST_COEFFICIENTS:
                raise InputError(
                    f"With {term_label(term)}, the model has {self.count:,} coefficients; the "
                    f"limit is {limits.MOST_COEFFICIENTS:,}. Leave out an interaction, or make a "
                    "predictor with many categories a random effect."
                )

    def _coded_in_full(self) -> list[set[Node]]:
        """A factor needs a column for every level if no earlier term holds the rest of its term."""
        found, earlier, has_constant = [], list[set[Node]](), self.part.intercept
        for term in self.part.terms:
            factors, whole = [node for node in term if node in self.factors], set(term)
            in_full = {
                node
                for node in factors
                if len(term) > 1 and not any(map((whole - {node}).issubset, earlier))
            }
            if factors and not has_constant:
                in_full.add(factors[0])
                has_constant = True
            found.append(in_full)
            earlier.append(whole)
        return found

    @cached_property
    def names(self) -> list[str]:
        """A name for each column. In an interaction, the first variable changes fastest."""
        names = [INTERCEPT] * self.part.intercept
        for term, in_full in zip(self.part.terms, self.in_full, strict=True):
            each = [self._names_of(node, node in in_full) for node in reversed(term)]
            names += [":".join(reversed(parts)) for parts in product(*each)]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"Two coefficients would be named {twice}; rename that column.")
        return names

    def _names_of(self, node: Node, in_full: bool) -> list[str]:
        name = label(node)
        if node in self.factors:
            return [name + mark for mark in self.factors[node].coded(in_full)[1]]
        if node.is_call("poly"):
            return [f"{name}[{k + 1}]" for k in range(self.widths[node])]
        return [name]

    def columns_of(self, k: int, values: Mapping[Node, Values]) -> Array:
        """The columns of term `k`, each as a row of the result."""
        result = None
        for node in self.part.terms[k]:
            if isinstance(found := values[node], Categories):
                factor = self.factors[node]
                block = factor.coded(node in self.in_full[k])[0].T[:, factor.places(found)]
            else:
                block = np.atleast_2d(found.T)
            if result is not None:
                block = (block[:, None] * result).reshape(-1, block.shape[1])
            result = block
        assert result is not None
        return result

    def matrix(self, values: Mapping[Node, Values], rows: int) -> Array:
        """Every column, for rows without gaps."""
        limits.check_cells(rows, self.count)
        transposed = np.empty((self.count, rows))
        transposed[: self.part.intercept] = 1
        with np.errstate(all="ignore"):
            for k, span in enumerate(self.spans):
                transposed[span.start : span.stop] = self.columns_of(k, values)
        return transposed.T
