"""A mixed model's formula: its outcome, offsets, fixed terms and random terms."""

from dataclasses import dataclass
from functools import cached_property

from phraselab.errors import InputError
from phraselab.formula.calls import CATEGORICAL, columns_in
from phraselab.formula.syntax import COMPARISONS, Node, read, spell
from phraselab.formula.terms import Terms, expand

MOST_RANDOM_TERMS = 40


@dataclass(frozen=True)
class RandomTerm:
    """`effects` for each combination of the `group` columns, less those of the `minus` column."""

    text: str
    effects: Terms
    uncorrelated: bool
    group: tuple[str, ...]
    minus: str | None = None

    @property
    def group_name(self) -> str:
        """Such as g, g:h or g-h."""
        return ":".join(self.group) + (f"-{self.minus}" if self.minus else "")


@dataclass(frozen=True)
class MixedFormula:
    """`outcome` is one value, or the successes and the failures of cbind."""

    outcome: tuple[Node, ...]
    offsets: tuple[Node, ...]
    fixed: Terms
    random: tuple[RandomTerm, ...]

    @cached_property
    def predictors(self) -> list[Node]:
        """The variables of the fixed and the random terms, each once."""
        parts = [self.fixed, *(term.effects for term in self.random)]
        return list(dict.fromkeys(node for part in parts for node in part.variables))

    @cached_property
    def variables(self) -> set[str]:
        """The columns that hold outcomes, offsets and predictors."""
        nodes = [*self.outcome, *self.offsets, *self.predictors]
        return {name for node in nodes for name in columns_in(node)}

    @cached_property
    def groups(self) -> set[str]:
        """The columns that random effects are grouped by."""
        return {name for term in self.random for name in (*term.group, term.minus) if name}

    @property
    def labels(self) -> set[str]:
        """The columns that only ever name things, as groups or inside factor() and its like."""
        measured = set()
        for node in (*self.outcome, *self.offsets, *self.predictors):
            inner = node
            while inner.is_call(*CATEGORICAL):
                inner = inner.args[0]
            if inner is node or inner.kind != "name":
                measured |= columns_in(inner)
        return (self.variables | self.groups) - measured


def parse(formula: str) -> MixedFormula:
    """Reads a formula. Whatever is wrong with it, short of the data, raises InputError."""
    left, right = read(formula).args
    if right.is_infix("|", "||"):
        raise _unbracketed(right)
    if right.is_infix("&", *COMPARISONS):
        raise InputError(f"A comparison goes inside I(), as in I(x > 1): {spell(right)}")
    fixed: list[Node] = [Node("number", "1")]
    offsets: list[Node] = []
    random: list[RandomTerm] = []
    for part in right.args if right.kind == "sum" else (right,):
        added = part.args[0] if part[:2] == ("prefix", "+") else part
        if added.is_call("offset") and len(added.args) == 1:
            offsets.append(added.args[0])
        elif added.kind == "brackets" and added.args[0].is_infix("|", "||"):
            random += _random_terms(added.args[0])
        elif _has_bar(added):
            raise _unbracketed(added)
        else:
            fixed.append(part)
        if len(random) > MOST_RANDOM_TERMS:
            raise InputError(f"A formula may have at most {MOST_RANDOM_TERMS} random terms.")
    terms = expand(Node("sum", "", tuple(fixed)))
    if not random:
        raise InputError("The formula has no random effect, such as (1|person).")
    outcome = left.args if left.is_call("cbind") and len(left.args) == 2 else (left,)
    for node in (*outcome, *offsets):
        if not columns_in(node):
            raise InputError(f"{spell(node)} names no column.")
    if left.kind == "sum" and all(part[:2] != ("prefix", "-") for part in left.args):
        raise InputError(f"A formula has one outcome. For a sum, write I({spell(left)}).")
    return MixedFormula(outcome, tuple(offsets), terms, tuple(random))


def _has_bar(node: Node) -> bool:
    """Inside a call, a bar means "or"."""
    return node.kind != "call" and (node.is_infix("|", "||") or any(map(_has_bar, node.args)))


def _unbracketed(node: Node) -> InputError:
    return InputError(
        f"Add each random term in brackets of its own, as in + (1|person): {spell(node)}"
    )


def _random_terms(bar: Node) -> list[RandomTerm]:
    """One term, or with g/h one for g and one for g:h."""
    left, grouping = bar.args
    if _has_bar(left):
        raise _unbracketed(bar)
    text, effects = f"({spell(left)}{bar.text}{spell(grouping)})", expand(left)
    if not effects.intercept and not effects.terms:
        raise InputError(f"{text} has neither an intercept nor a slope.")

    def column(node: Node) -> str:
        if node.is_call("factor") and len(node.args) == 1:
            return column(node.args[0])
        if node.kind != "name":
            raise InputError(
                f"The grouping in {text} is not supported: write g, g:h, g/h or g - h."
            )
        return node.text

    def groups(node: Node) -> list[tuple[str, ...]]:
        if not node.is_infix(":", "/"):
            return [(column(node),)]
        outer, inner = map(groups, node.args)
        return [*(outer if node.text == "/" else []), outer[-1] + inner[-1]]

    uncorrelated = bar.text == "||"
    if grouping.kind == "sum" and [part.text for part in grouping.args[1:]] == ["-"]:
        added, subtracted = column(grouping.args[0]), column(grouping.args[1].args[0])
        return [RandomTerm(text, effects, uncorrelated, (added,), subtracted)]
    return [RandomTerm(text, effects, uncorrelated, group) for group in groups(grouping)]
