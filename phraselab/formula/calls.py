"""The functions that a formula may call, and the settings that each takes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from phraselab.errors import InputError
from phraselab.formula.syntax import COMPARISONS, Node, spell

HIGHEST_DEGREE = 12
FLAGS = {"TRUE": True, "FALSE": False}
CONTRASTS = ("treatment", "sum", "helmert", "diff", "poly")
CATEGORICAL = ("factor", "ordered", "C", "relevel")

_OPERATORS = ("*", "/", "^", "&", "|", *COMPARISONS)
_UNSUPPORTED = {
    **dict.fromkeys(["s", "te", "ti", "t2"], "Smooth terms are not supported"),
    **dict.fromkeys(
        ["ar1", "us", "toep", "diag", "rr"], "Structured covariances are not supported"
    ),
    "offset": "An offset is a term of its own, as in y ~ x + offset(z) + (1|g)",
    "cbind": "cbind(successes, failures) can only be the whole outcome",
}


class Contrast(NamedTuple):
    """How categories become columns. `base` is the reference level of a treatment contrast."""

    kind: str = "treatment"
    base: str | None = None


def level_name(value: object) -> str:
    """A category as text, in which the number 2.0 is written 2."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _number(node: Node) -> float:
    if node.kind == "prefix" and node.text == "-":
        return -_number(node.args[0])
    if node.kind != "number":
        raise ValueError("a number")
    return float(node.text)


def _flag(node: Node) -> bool:
    if node.kind != "name" or node.text not in ("TRUE", "FALSE", "T", "F", "True", "False"):
        raise ValueError("TRUE or FALSE")
    return node.text[0] == "T"


def _flag_or_number(node: Node) -> bool | float:
    return _flag(node) if node.kind == "name" else _number(node)


def _degree(node: Node) -> int:
    if node.kind != "number" or float(node.text) not in range(1, HIGHEST_DEGREE + 1):
        raise ValueError(f"a whole number from 1 to {HIGHEST_DEGREE}")
    return int(float(node.text))


def _level(node: Node) -> str:
    if node.kind not in ("text", "number", "prefix"):
        raise ValueError('a category in quotes, such as "low"')
    return node.text if node.kind == "text" else level_name(_number(node))


def _levels(node: Node) -> list[str]:
    if not node.is_call("c") or len(set(map(_level, node.args))) < max(len(node.args), 2):
        raise ValueError('a list of different categories, such as c("low", "high")')
    return [_level(arg) for arg in node.args]


def _contrast(node: Node) -> Contrast:
    kind = node.text.removeprefix("contr.")
    if node.is_call("contr.treatment") and len(node.args) == 1:
        base = node.args[0]
        return Contrast(kind, _level(base.args[0] if base[:2] == ("setting", "base") else base))
    if node.args or kind not in CONTRASTS:
        raise ValueError(f"one of {', '.join(f'contr.{name}' for name in CONTRASTS)}")
    return Contrast(kind)


# Each function takes a value, and then these settings, by position or by name.
FUNCTIONS: dict[str, dict[str, Callable[[Node], Any]]] = {
    **{name: {} for name in ("I", "log2", "log10", "log1p", "exp", "sqrt", "abs", "as.numeric")},
    "log": {"base": _number},
    "center": {},
    "scale": {"center": _flag_or_number, "scale": _flag_or_number},
    "poly": {"degree": _degree, "raw": _flag},
    "factor": {"levels": _levels},
    "ordered": {"levels": _levels},
    "relevel": {"ref": _level},
    "C": {"contr": _contrast},
}


def settings(call: Node) -> dict[str, Any]:
    """The settings that follow a call's first argument, by name, as plain values."""
    if call.text in _UNSUPPORTED:
        raise InputError(f"{_UNSUPPORTED[call.text]}: {spell(call)}")
    if call.text not in FUNCTIONS:
        raise InputError(
            f"The function {call.text} is not supported. These are: {', '.join(FUNCTIONS)}."
        )
    readers, rest = FUNCTIONS[call.text], call.args[1:]
    given = {arg.text: arg.args[0] for arg in rest if arg.kind == "setting"}
    unnamed = [arg for arg in rest if arg.kind != "setting"]
    given |= zip([name for name in readers if name not in given], unnamed, strict=False)
    if len(given) != len(call.args) - 1 or given.keys() - readers or call.args[0].kind == "setting":
        usage = ", ".join(["x", *readers])
        raise InputError(f"{spell(call)} cannot be read: write {call.text}({usage}).")
    found = {}
    for name, node in given.items():
        try:
            found[name] = readers[name](node)
        except ValueError as wanted:
            raise InputError(f"In {spell(call)}, {name} must be {wanted}.") from None
    return found


def columns_in(node: Node) -> set[str]:
    """The columns that a value is computed from. It refuses whatever is not a value."""
    if node.kind == "name":
        if node.text == ".":
            raise InputError("The dot for all other columns is not supported: name the columns.")
        return {node.text} - FLAGS.keys()
    if node.kind == "call":
        settings(node)
        return columns_in(node.args[0])
    if node.kind == "infix" and node.text not in _OPERATORS:
        raise InputError(f"{node.text} has no meaning in a calculation: {spell(node)}")
    return {name for arg in node.args for name in columns_in(arg)}
