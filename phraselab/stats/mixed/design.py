"""From a formula and a table to an outcome, a fixed-effects matrix and random terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.formula.mixed import MixedFormula, RandomTerm
from phraselab.formula.syntax import label
from phraselab.stats.mixed.coding import INTERCEPT, Coding
from phraselab.stats.mixed.columns import Categories
from phraselab.stats.mixed.expressions import some
from phraselab.stats.mixed.frame import Frame, read_frame
from phraselab.stats.mixed.structure import Array, Term, make_term


@dataclass(frozen=True)
class Design:
    y: Array
    x: Array
    names: list[str]
    terms: list[Term]
    warnings: list[str]


def build_design(
    formula: MixedFormula, table: pd.DataFrame, family: str, na_is_word: bool | None = None
) -> Design:
    if formula.offsets:
        raise InputError("Offsets are not supported.")
    if len(formula.outcome) > 1:
        raise InputError("Counts of successes and failures are not supported.")
    frame = read_frame(formula, table, na_is_word)
    fixed = Coding(formula.fixed, frame.values)
    y = _outcome(formula, frame, family)
    terms = [term for random in formula.random for term in _terms(random, frame)]
    for k, term in enumerate(terms):
        if term.name in [earlier.name for earlier in terms[:k]]:
            raise InputError(f"The random effect {term.name} appears twice in the formula.")
    return Design(y, fixed.matrix(frame.values, len(y)), fixed.names, terms, frame.warnings)


def _outcome(formula: MixedFormula, frame: Frame, family: str) -> Array:
    name, y = label(formula.outcome[0]), frame.values[formula.outcome[0]]
    if isinstance(y, Categories):
        if y.is_logical:
            return y.lookup(y.levels.to_numpy(float), 0)
        if family == "gaussian" or len(y.levels) > 2:
            wanted = "numbers" if family == "gaussian" else "two values"
            raise InputError(f"The outcome {name} must hold {wanted}, not {some(y.names)}.")
        frame.warnings.append(f"The model is of the probability that {name} is {y.names[-1]!r}.")
        return y.codes.astype(float)
    if y.ndim > 1:
        raise InputError(f"The outcome {name} must be one column.")
    if family == "binomial" and not np.all((y == 0) | (y == 1)):
        held = some([f"{value:g}" for value in np.unique(y)[:5]])
        raise InputError(
            f"A binomial outcome holds 0 and 1, but {name} holds {held}. "
            "For ratings or measurements, use the gaussian family."
        )
    return y


def _terms(random: RandomTerm, frame: Frame) -> list[Term]:
    coding = Coding(random.effects, frame.values)
    if coding.count > 1 and not random.uncorrelated:
        raise InputError(
            f"Correlated random effects are not supported: {random.text}. "
            f"For uncorrelated ones, write {random.text.replace('|', '||')}."
        )
    slopes = coding.matrix(frame.values, len(frame.rows))

    def column(name: str) -> pd.Series:
        return pd.Series(frame.groups[name].levels[frame.groups[name].codes])

    group = column(random.group[0])
    if len(random.group) > 1:
        group = pd.Series(list(zip(*map(column, random.group), strict=True)))
    minus = column(random.minus) if random.minus else None
    terms = []
    for k, name in enumerate(coding.names):
        if name == INTERCEPT:
            terms.append(make_term(random.group_name, group, minus=minus))
        elif not slopes[:, k].any():
            raise InputError(f"{name} is zero in every row, so it can have no slope.")
        else:
            title = f"{name}|{random.group_name}"
            terms.append(make_term(title, group, minus=minus, slope=slopes[:, k]))
    if minus is not None and not terms[0].values[0].any():
        raise InputError(f"The two columns of {random.text} are the same, so their effects cancel.")
    return terms
