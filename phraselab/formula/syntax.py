"""From the text of a formula to a tree, by R's rules of precedence, and back to text."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from phraselab.errors import InputError

LONGEST = 10_000  # characters
DEEPEST = 40  # levels of the tree

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<name>(?:[A-Za-z_.]|[^\0-\x7f\s])(?:[\w.]|[^\0-\x7f\s])*|`[^`]+`)
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<mark>%in%|\*\*|\|\||[<>=!]=|\S)""",
    re.VERBOSE,
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_BINDING = {"~": 1, "|": 2, "||": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 8, "^": 10}
_BINDING |= dict.fromkeys(COMPARISONS, 5)
_PREFIXES = {"!": 4, "-": 9, "+": 9}
_SYNONYMS = {"as.factor": "factor", "as.ordered": "ordered"}


class Node(NamedTuple):
    """One piece of a formula.

    `kind` is name, number, text, call, brackets, prefix, infix, sum, or setting (as in base=2).
    A sum holds its first part as it is, and each later one under the prefix + or -.
    """

    kind: str
    text: str = ""
    args: tuple["Node", ...] = ()

    def is_call(self, *functions: str) -> bool:
        """Whether it calls one of these functions."""
        return self.kind == "call" and self.text in functions

    def is_infix(self, *operators: str) -> bool:
        """Whether it joins two parts by one of these operators."""
        return self.kind == "infix" and self.text in operators

    def walk(self) -> Iterator["Node"]:
        """Itself and everything within it."""
        yield self
        for arg in self.args:
            yield from arg.walk()


def read(formula: str) -> Node:
    """The tree of a formula."""
    if len(formula) > LONGEST:
        raise InputError(f"The formula has {len(formula):,} characters; the limit is {LONGEST:,}.")
    tokens = [(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(formula)]
    marks = [text for kind, text in tokens if kind == "mark"]
    if marks.count("~") != 1 or "~" in (tokens[0][1], tokens[-1][1]):
        raise InputError("A formula has an outcome, one ~ and terms, as in y ~ x + (1|person).")
    if marks.count("(") != marks.count(")"):
        raise InputError("The formula's brackets do not match.")
    if "%in%" in marks:
        raise InputError("%in% is not supported: for x %in% g, write x:g.")
    reader = _Reader([(kind, "^" if text == "**" else text) for kind, text in tokens])
    tree = reader.expression(0, 0)
    reader.expect("")
    if not tree.is_infix("~"):
        raise InputError("The ~ must stand outside all brackets.")
    return tree


class _Reader:
    """Reads tokens by precedence climbing."""

    def __init__(self, tokens: list[tuple[str, str]]) -> None:
        self.tokens, self.at = [*tokens, ("end", ""), ("end", "")], 0

    @property
    def ahead(self) -> str:
        return self.tokens[self.at][1]

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1][1]

    def expect(self, mark: str) -> None:
        if self.ahead != mark:
            raise self.surprise()
        self.at += 1

    def surprise(self) -> InputError:
        before = " ".join(text for _, text in self.tokens[max(self.at - 3, 0) : self.at])
        if not self.ahead:
            return InputError(f"The formula cannot be read: something must follow “{before}”.")
        where = f"after “{before}”" if before else "at the start"
        return InputError(
            f"The formula cannot be read: “{self.ahead}” is not expected {where}. Join terms with "
            "+, and put a name that has spaces or signs between backticks: `word length`."
        )

    def expression(self, binding: int, depth: int) -> Node:
        left = self.operand(depth + 1)
        while (strength := _BINDING.get(self.ahead, 0)) > binding:
            depth += 1
            if self.ahead in ("+", "-"):
                parts = [left]
                while self.ahead in ("+", "-"):
                    parts.append(Node("prefix", self.take(), (self.expression(strength, depth),)))
                left = Node("sum", "", tuple(parts))
            else:
                operator = self.take()
                right = self.expression(strength - (operator == "^"), depth)
                left = Node("infix", operator, (left, right))
        return left

    def operand(self, depth: int) -> Node:
        if depth > DEEPEST:
            raise InputError(f"The formula is nested more than {DEEPEST} deep.")
        kind, text = self.tokens[self.at]
        if kind in ("mark", "end") and text != "(" and text not in _PREFIXES:
            raise self.surprise()
        self.at += 1
        if text in _PREFIXES:
            return Node("prefix", text, (self.expression(_PREFIXES[text], depth),))
        if text == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return Node("brackets", "", (inner,))
        if kind == "number":
            if math.isinf(float(text)):
                raise InputError(f"The number {text[:20]} in the formula is too large.")
            return Node(kind, str(int(text[-400:]) if text.isdigit() else float(text)))
        if kind == "name" and self.ahead == "(":
            function = _SYNONYMS.get(text, text.removeprefix("np."))
            return Node("call", function, self.arguments(depth))
        return Node(kind, text[1:-1] if text[0] in "`'\"" else text)

    def arguments(self, depth: int) -> tuple[Node, ...]:
        self.expect("(")
        found: list[Node] = []
        while self.ahead != ")":
            if found:
                self.expect(",")
            if self.tokens[self.at][0] == "name" and self.tokens[self.at + 1][1] == "=":
                name, _ = self.take(), self.take()
                found.append(Node("setting", name, (self.expression(0, depth),)))
            else:
                found.append(self.expression(0, depth))
        self.expect(")")
        return tuple(found)


def spell(node: Node, special: Callable[[Node], str | None] = lambda node: None) -> str:
    """A tree as text, with regular spacing. `special` may spell any node in a way of its own."""
    if (own := special(node)) is not None:
        return own
    parts = [spell(arg, special) for arg in node.args]
    match node.kind:
        case "name":
            plain = node.text.isidentifier() or re.fullmatch(r"contr\.\w+", node.text)
            return node.text if plain else f"`{node.text}`"
        case "text":
            return f'"{node.text}"' if "'" in node.text else f"'{node.text}'"
        case "call" | "brackets":
            return f"{node.text}({', '.join(parts)})"
        case "setting":
            return f"{node.text}={parts[0]}"
        case "prefix":
            return node.text + parts[0]
        case "sum":
            return " ".join([parts[0], *(f"{part[0]} {part[1:]}" for part in parts[1:])])
        case "infix":
            return {":": ":", "^": " ** "}.get(node.text, f" {node.text} ").join(parts)
    return node.text


def label(variable: Node) -> str:
    """What a variable is called in results: a column by its bare name, and a call as written."""
    return variable.text if variable.kind == "name" else spell(variable)
