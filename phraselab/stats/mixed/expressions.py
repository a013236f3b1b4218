"""Works out a formula's variables, such as log(x) or I(x^2), by walking their trees.

As in R, a transform sees its whole column, before rows with other gaps are left out.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from phraselab.errors import InputError
from phraselab.formula.calls import CATEGORICAL, FLAGS, Contrast, settings
from phraselab.formula.syntax import COMPARISONS, Node, label
from phraselab.stats.mixed.columns import Categories, Columns, Values
from phraselab.stats.mixed.structure import Array

_PLAIN = {name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs")}
_ARITHMETIC = {"*": np.multiply, "/": np.divide, "^": np.power}
_TESTS = {
    **dict(zip(COMPARISONS[:3], [np.less, np.less_equal, np.greater], strict=True)),
    **dict(zip(COMPARISONS[3:], [np.greater_equal, np.equal, np.not_equal], strict=True)),
    "&": np.logical_and,
    "|": np.logical_or,
}

Learnt = dict[Node, Any]  # what scale, center and poly found in the data, to repeat on new rows


class Evaluator:
    """Evaluates variables on one table. Given `learnt`, it repeats a fit's transforms."""

    def __init__(self, columns: Columns, learnt: Learnt | None = None) -> None:
        self.columns, self.replaying = columns, learnt is not None
        self.learnt: Learnt = {} if learnt is None else learnt

    def values(self, node: Node) -> Values:
        """Numbers or categories for every row. Only poly gives more than one column."""
        with np.errstate(all="ignore"):
            return self._values(node)

    def numbers(self, node: Node) -> Array:
        """One number for every row, with false and true as 0 and 1."""
        return as_numbers(node, self.values(node))

    def categories(self, node: Node) -> Categories:
        """A category for every row, whatever the values are."""
        if node.kind == "name" and node.text not in FLAGS:
            return self.columns.categories(node.text)
        values = self.values(node)
        if isinstance(values, Categories):
            return values
        return Categories.of_numbers(self.numbers(node))

    def _values(self, node: Node) -> Values:
        match node.kind:
            case "name" if node.text not in FLAGS:
                return self.columns.values(node.text)
            case "name" | "number":
                return np.full(self.columns.rows, float(FLAGS.get(node.text, node.text)))
            case "brackets":
                return self._values(node.args[0])
            case "sum":
                return sum(map(self.numbers, node.args[1:]), self.numbers(node.args[0]))
            case "prefix":
                x = self.numbers(node.args[0])
                if node.text == "!":
                    return Categories.of_truths(x == 0, np.isnan(x))
                return -x if node.text == "-" else x
            case "infix":
                return self._infix(node)
            case "call":
                return self._categorical(node) if node.text in CATEGORICAL else self._call(node)
        raise InputError(f"Text can only be compared, as in I(kind == {label(node)}).")

    def _infix(self, node: Node) -> Values:
        other, word = sorted(node.args, key=lambda arg: arg.kind == "text")
        if word.kind == "text" and node.text in ("==", "!="):
            found = self.categories(other)
            same = found.codes == self._place(word.text, found, other)
            return Categories.of_truths(same == (node.text == "=="), found.codes < 0)
        left, right = map(self.numbers, node.args)
        if node.text in _ARITHMETIC:
            return _ARITHMETIC[node.text](left, right)
        truths = _TESTS[node.text](left, right)
        return Categories.of_truths(truths, np.isnan(left) | np.isnan(right))

    def _place(self, level: str, found: Categories, node: Node) -> int:
        """New rows need not hold every level, but in a fit a level that is absent is a slip."""
        if level in (names := found.names):
            return names.index(level)
        if self.replaying:
            return len(names)
        raise InputError(f"{label(node)} has no category {level!r}, only {some(names)}.")

    def _categorical(self, call: Node) -> Categories:
        inner, given = call.args[0], settings(call)
        found = self.categories(inner)
        if self.replaying:
            return found
        if "levels" in given:
            names = found.names
            if unlisted := [name for name in names if name not in given["levels"]]:
                raise InputError(f"{label(call)} does not list {some(unlisted)}.")
            places = [names.index(level) for level in given["levels"] if level in names]
            found = replace(found.keeping(places), in_order=True)
        if "ref" in given:
            first = self._place(given["ref"], found, inner)
            found = found.keeping([first, *(k for k in range(len(found.levels)) if k != first)])
        default = Contrast("poly") if call.text == "ordered" else found.contrast
        return replace(found, contrast=given.get("contr", default))

    def _call(self, call: Node) -> Values:
        if call.text == "I":
            return self._values(call.args[0])
        x, given = self.numbers(call.args[0]), settings(call)
        if call.text == "log":
            return np.log(x) / np.log(given.get("base", np.e))
        if call.text == "poly":
            return self._polynomial(call, x, given.get("degree", 1), given.get("raw", False))
        if call.text in ("scale", "center"):
            scale = given.get("scale", call.text == "scale")
            return self._standardised(call, x, given.get("center", True), scale)
        return _PLAIN[call.text](x) if call.text in _PLAIN else x

    def _standardised(self, call: Node, x: Array, center: float, scale: float) -> Array:
        if call not in self.learnt:
            known = x[np.isfinite(x)]
            mean = known.sum() / len(known) if center is True else float(center)
            spread = np.sqrt(np.square(known - mean).sum() / (len(known) - 1))
            if scale is True and len(known) and not spread > 0:
                raise InputError(f"{label(call.args[0])} is constant, so it cannot be scaled.")
            self.learnt[call] = mean, spread if scale is True else scale or 1.0
        mean, spread = self.learnt[call]
        return (x - mean) / spread

    def _polynomial(self, call: Node, x: Array, degree: int, raw: bool) -> Array:
        if raw:
            return x[:, None] ** np.arange(1, degree + 1)
        if call not in self.learnt:
            known = x[np.isfinite(x)]
            if len(np.unique(known)) <= degree:
                raise InputError(f"{label(call)} needs at least {degree + 1} different values.")
            self.learnt[call] = OrthogonalPowers(known, degree)
        return self.learnt[call](x)


def as_numbers(node: Node, values: Values, role: str = "") -> Array:
    """A variable's values as one number for every row. `role` opens the message if they are not."""
    if not isinstance(values, Categories):
        if values.ndim > 1:
            raise InputError(f"{role}{label(node)} is several columns, where one is needed.")
        return values
    if values.is_logical:
        return values.lookup(values.levels.to_numpy(float), np.nan)
    raise InputError(f"{role}{label(node)} must hold numbers, not {some(values.names)}.")


class OrthogonalPowers:
    """Polynomials of degree 1, 2, ... that are orthonormal on `points`, as R's poly makes."""

    def __init__(self, points: Array, degree: int) -> None:
        self.mean, self.spread, self.degree = points.mean(), points.std(), degree
        triangle = np.asarray(np.linalg.qr(self._powers(points), mode="r"))
        self.weights = np.linalg.inv(triangle * np.sign(triangle.diagonal())[:, None])[:, 1:]

    def _powers(self, x: Array) -> Array:
        return np.vander((x - self.mean) / self.spread, self.degree + 1, increasing=True)

    def __call__(self, x: Array) -> Array:
        return self._powers(x) @ self.weights


def some(names: list[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:4]) + (" and more" if len(names) > 4 else "")
