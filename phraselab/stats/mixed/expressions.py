"""Calls inside a formula, such as log(x) or I(x^2): from R's spelling to formulaic's."""

import ast
import re

import numpy as np
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names

from phraselab.errors import InputError

FORMULAIC = ["I", "C", "log", "log2", "log10", "exp", "scale", "center", "poly"]
FUNCTIONS = {name: TRANSFORMS[name] for name in FORMULAIC} | {
    "factor": TRANSFORMS["C"],
    "sqrt": np.sqrt,
    "abs": np.abs,
    "log1p": np.log1p,
}
CONSTANTS = {"TRUE": True, "FALSE": False, "contr": TRANSFORMS["contr"]}
UNSUPPORTED = {
    "offset": "Offsets",
    "cbind": "Counts of successes and failures (give one row for each answer)",
    **dict.fromkeys(["s", "te", "ti", "t2"], "Smooth terms"),
    **dict.fromkeys(["ar1", "us", "toep", "diag", "rr"], "Structured covariances"),
}
QUOTED = r"""("[^"]*"|'[^']*'|`[^`]*`)"""
DOTTED_COLUMN = r"(?<![\w.])(?!contr\.)([^\W\d]\w*(?:\.\w+)+)(?![\w.(])"


def translate(call: str) -> str:
    """As Python, in which ^ is no power and a dot is no part of a name."""
    if (function := call.partition("(")[0]) in UNSUPPORTED:
        raise InputError(f"{UNSUPPORTED[function]} are not supported: {call}")
    pieces = re.split(QUOTED, call)
    for k in range(0, len(pieces), 2):
        code = re.sub(r"\b(as|np)\.(?=\w+\()", "", pieces[k].replace("^", "**"))
        pieces[k] = re.sub(DOTTED_COLUMN, r"`\1`", code)
    translated = "".join(pieces)
    columns_in(translated)  # refuses unknown functions
    return translated


def columns_in(expression: str) -> set[str]:
    """formulaic's own list misses the arguments of transforms such as scale(x)."""
    aliases: dict[str, str] = {}
    nodes = list(ast.walk(ast.parse(sanitize_variable_names(expression, {}, aliases).strip())))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    for name in map(ast.unparse, called):
        if name not in FUNCTIONS and not re.fullmatch(r"contr\.\w+", name):
            raise InputError(
                f"The function {name} is not supported. These are: {', '.join(FUNCTIONS)}."
            )
    names = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
    return {aliases.get(name, name) for name in names} - set(CONSTANTS)
