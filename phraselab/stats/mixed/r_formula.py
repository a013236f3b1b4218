"""A parsed formula in R's spelling. Only names that we choose, and quoted strings, reach R."""

import re
from collections.abc import Iterable

from phraselab.formula.calls import CATEGORICAL, FLAGS, Contrast, settings
from phraselab.formula.syntax import Node, spell
from phraselab.formula.terms import Terms

_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|NULL|Inf|NaN|NA|NA_.*_")


def r_string(text: str) -> str:
    """An R string, with all but plain characters escaped."""
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(plain)}"'


def r_strings(texts: Iterable[str]) -> str:
    """An R vector of strings."""
    return f"c({', '.join(map(r_string, texts))})"


class RFormula:
    """`names` has each column's name in R: its own if that is plain, and otherwise a new one."""

    def __init__(self, columns: Iterable[str], has_gaps: bool) -> None:
        self.has_gaps, self._taken = has_gaps, set(columns)
        self.names = {
            name: name if self._is_plain(name) else self.new_name("column")
            for name in sorted(self._taken)
        }

    @staticmethod
    def _is_plain(name: str) -> bool:
        taken = _RESERVED.fullmatch(name) or name in FLAGS or name.startswith("contr.")
        return not taken and bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name))

    def new_name(self, stem: str) -> str:
        """A name that no column has."""
        count = len(self._taken) + 2
        name = next(n for k in range(1, count) if (n := f"{stem}{k}") not in self._taken)
        self._taken.add(name)
        return name

    def terms(self, part: Terms) -> str:
        """Every term written out, after 1 or 0 for the intercept."""
        products = (":".join(map(self.value, term)) for term in part.terms)
        return " + ".join([str(int(part.intercept)), *products])

    def value(self, node: Node) -> str:
        """A variable."""
        return spell(node, self._special)

    def _special(self, node: Node) -> str | None:
        if node.kind == "name":
            return node.text if node.text in FLAGS else self.names[node.text]
        if node.kind == "text":
            return r_string(node.text)
        if node.is_infix("^"):
            return "^".join(map(self.value, node.args))
        if node.kind != "call":
            return None
        x, given = self.value(node.args[0]), settings(node)
        if node.text in CATEGORICAL:
            return _categories(node.text, x, **given)
        if node.text == "center":
            return f"scale({x}, scale = FALSE)"
        written = [f"{name} = {str(value).upper()}" for name, value in given.items()]
        if node.text == "poly" and self.has_gaps and not given.get("raw"):
            # R's poly refuses missing values unless it is given its coefficients.
            written.append(f'coefs = attr(poly(na.omit({x}), {given.get("degree", 1)}), "coefs")')
        return f"{node.text}({', '.join([x, *written])})"


def _categories(
    function: str,
    x: str,
    levels: list[str] | None = None,
    ref: str | None = None,
    contr: Contrast | None = None,
) -> str:
    if function in ("factor", "ordered"):
        return f"{function}({x}, levels = {r_strings(levels)})" if levels else f"{function}({x})"
    if (base := contr.base if contr else ref) is not None:
        return f"relevel(factor({x}), ref = {r_string(base)})"
    if contr is None:
        return f"factor({x})"
    return (
        f"C(factor({x}), {'MASS::contr.sdif' if contr.kind == 'diff' else f'contr.{contr.kind}'})"
    )
