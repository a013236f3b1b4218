"""Expands sums, products and powers of variables into terms, as R does."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from phraselab.errors import InputError
from phraselab.formula.calls import columns_in
from phraselab.formula.syntax import Node, label, spell

MOST_TERMS = 1000
MOST_PRODUCTS = 200_000  # worked out on the way, before repeats are removed

Term = tuple[Node, ...]  # the variables that it multiplies


@dataclass(frozen=True)
class Terms:
    """One side of a formula, or the effects of a random term. Main effects come first."""

    intercept: bool
    terms: tuple[Term, ...]

    @property
    def variables(self) -> list[Node]:
        """Each once, in order of appearance."""
        return list(dict.fromkeys(chain.from_iterable(self.terms)))


def term_label(term: Term) -> str:
    """Such as a:log(x)."""
    return ":".join(map(label, term))


def expand(node: Node) -> Terms:
    """The terms that a piece of a formula stands for. Too many are refused as they appear."""
    expansion = _Expansion()
    terms = expansion.of(node)
    return Terms(expansion.intercept, tuple(sorted(terms, key=len)))


class _Expansion:
    def __init__(self) -> None:
        self.intercept, self.products = True, 0

    def of(self, node: Node, adding: bool = True) -> list[Term]:
        """`adding` is false under a minus sign, where 1 removes the intercept and 0 restores it."""
        if node.kind == "number" and node.text in ("0", "1"):
            self.intercept = (node.text == "1") == adding
            return []
        if node.kind in ("name", "call") and columns_in(node):
            return [(node,)]
        if node.kind == "brackets":
            return self.of(node.args[0], adding)
        if node.kind == "sum" or (node.kind == "prefix" and node.text != "!"):
            return self._sum(node.args if node.kind == "sum" else (node,), adding)
        if node.is_infix("^") and node.args[1].kind == "number" and node.args[1].text.isdigit():
            return self._power(node, adding)
        if node.is_infix("*", ":", "/") and all(arg.kind != "number" for arg in node.args):
            left, right = (self.of(arg, adding) for arg in node.args)
            if node.text == "/":
                whole = tuple(dict.fromkeys(chain.from_iterable(left)))
                return _distinct([*left, *self._product([whole], right)])
            product = self._product(left, right)
            return product if node.text == ":" else _distinct([*left, *right, *product])
        if any(part.kind == "name" for part in node.walk()):
            raise InputError(f"To calculate a predictor, write I({spell(node)}).")
        raise InputError(f"{spell(node)} is not a term: it names no column.")

    def _sum(self, parts: tuple[Node, ...], adding: bool) -> list[Term]:
        found: dict[frozenset[Node], Term] = {}
        for part in parts:
            sign = part.text if part.kind == "prefix" and part.text != "!" else ""
            for term in self.of(part.args[0] if sign else part, adding != (sign == "-")):
                if sign == "-":
                    found.pop(frozenset(term), None)
                else:
                    found.setdefault(frozenset(term), term)
        return _distinct(found.values())

    def _power(self, node: Node, adding: bool) -> list[Term]:
        terms = base = self.of(node.args[0], adding)
        if node.args[0].kind != "brackets" or node.args[1].text == "0":
            raise InputError(f"To calculate a predictor, write I({spell(node)}).")
        for _ in range(min(int(node.args[1].text), len(base)) - 1):
            terms = _distinct([*terms, *self._product(terms, base)])
        return terms

    def _product(self, left: list[Term], right: list[Term]) -> list[Term]:
        self.products += sum(map(len, left)) * len(right) + sum(map(len, right)) * len(left)
        if self.products > MOST_PRODUCTS:
            raise _too_many()
        return _distinct(tuple(dict.fromkeys(a + b)) for a in left for b in right)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Node], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
        if len(found) > MOST_TERMS:
            raise _too_many()
    return list(found.values())


def _too_many() -> InputError:
    return InputError(
        f"The formula's interactions make too many terms; the limit is {MOST_TERMS:,}. "
        "For interactions of two at a time, write (a + b + c)^2."
    )
