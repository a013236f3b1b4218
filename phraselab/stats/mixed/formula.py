"""lme4's notation: the bracketed random terms are read here, and formulaic reads the rest."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate

from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize

from phraselab.errors import InputError
from phraselab.stats.mixed.expressions import columns_in, translate


@dataclass(frozen=True)
class RandomTerm:
    """`effects` for each combination of the `group` columns, less those of the `minus` column."""

    text: str
    effects: SimpleFormula
    uncorrelated: bool
    group: tuple[str, ...]
    minus: str | None = None

    @property
    def group_name(self) -> str:
        return ":".join(self.group) + (f"-{self.minus}" if self.minus else "")


@dataclass(frozen=True)
class MixedFormula:
    outcome: SimpleFormula
    fixed: SimpleFormula
    random: list[RandomTerm]

    @property
    def variables(self) -> set[str]:
        parts = [self.outcome, self.fixed, *(term.effects for term in self.random)]
        return {name for part in parts for name in variables_of(part)}

    @property
    def groups(self) -> set[str]:
        return {name for term in self.random for name in (*term.group, term.minus) if name}


def variables_of(part: SimpleFormula) -> set[str]:
    return _factors(part, "lookup") | computed_from(part)


def computed_from(part: SimpleFormula) -> set[str]:
    """The columns that it reads inside a call."""
    return {name for call in _factors(part, "python") for name in columns_in(call)}


def _factors(part: SimpleFormula, method: str) -> set[str]:
    return {f.expr for term in part for f in term.factors if f.eval_method.value == method}


def parse(formula: str) -> MixedFormula:
    with explaining_errors():
        return _parse(formula)


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (FormulaicError, SyntaxError) as error:
        raise InputError(f"The formula cannot be read: {str(error).splitlines()[0]}") from error


def _parse(formula: str) -> MixedFormula:
    tokens = _tokens(formula)
    depths = list(accumulate((token == "(") - (token == ")") for token in tokens))
    if tokens.count("~") != 1 or tokens[0] == "~" or tokens[-1] == "~":
        raise InputError("A formula has an outcome, one ~ and terms, as in y ~ x + (1|person).")
    if depths[-1] or min(depths) < 0:
        raise InputError("The formula's brackets do not match.")
    tilde = tokens.index("~")
    fixed: list[str] = []
    random: list[RandomTerm] = []
    start = tilde + 1
    for end in range(start, len(tokens) + 1):
        if end < len(tokens) and (depths[end] or tokens[end] not in ("+", "-") or end == start):
            continue
        part, start = tokens[start:end], end
        if "|" in part or "||" in part:
            random += _random_terms(part[1:] if part[0] == "+" else part)
        else:
            fixed += part
    if not random:
        raise InputError("The formula has no random effect, such as (1|person).")
    outcome = _simple(["0", "+", *tokens[:tilde]])
    if len(outcome) != 1:
        raise InputError("The formula must have one outcome to the left of ~.")
    return MixedFormula(outcome, _simple(fixed or ["1"]), random)


def _tokens(formula: str) -> list[str]:
    if "%in%" in formula:
        raise InputError("%in% is not supported: for x %in% g, write x:g.")
    tokens = []
    for token in tokenize(formula):
        text, kind = token.token, token.kind.value if token.kind else ""
        if kind == "python":
            tokens.append("{" + translate(text) + "}")
        elif kind == "operator":
            tokens += re.findall(r"\|\||\*\*|\S", text.replace(" ", ""))
        else:
            tokens.append(f"`{text}`" if kind == "name" else text)
    if "." in tokens or "`.`" in tokens:
        raise InputError("The dot for all other columns is not supported: name the columns.")
    return tokens


def _simple(tokens: list[str]) -> SimpleFormula:
    formula = Formula(" ".join(tokens))
    assert isinstance(formula, SimpleFormula)
    return formula


def _random_terms(tokens: list[str]) -> list[RandomTerm]:
    text = re.sub("[`{}]", "", "".join(tokens))
    bars = [k for k, token in enumerate(tokens) if token in ("|", "||")]
    inner = accumulate((token == "(") - (token == ")") for token in tokens[:-1])
    if len(bars) != 1 or not all(inner) or tokens[-1] != ")" or bars[0] == 1:
        raise InputError(f"Add each random term in brackets of its own, as in + (1|person): {text}")
    effects, uncorrelated = _simple(tokens[1 : bars[0]]), tokens[bars[0]] == "||"
    grouping = [re.sub(r"^\{factor\(`?(.*?)`?\)\}$", r"`\1`", t) for t in tokens[bars[0] + 1 : -1]]
    names, joins = tuple(token.strip("`") for token in grouping[::2]), grouping[1::2]
    if len(grouping) % 2 and all(token.startswith("`") for token in grouping[::2]):
        if joins == ["-"]:
            return [RandomTerm(text, effects, uncorrelated, names[:1], names[1])]
        if set(joins) <= {":", "/"}:
            ends = [k + 1 for k, join in enumerate([*joins, "/"]) if join == "/"]
            return [RandomTerm(text, effects, uncorrelated, names[:end]) for end in ends]
    raise InputError(f"The grouping in {text} is not supported: write g, g:h, g/h or g - h.")
