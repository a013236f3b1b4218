"""From a formula and a table to an outcome, a fixed-effects matrix and random terms."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phraselab.errors import InputError
from phraselab.formula.mixed import MixedFormula, RandomTerm
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.coding import INTERCEPT, Coding
from phraselab.stats.mixed.columns import Categories
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.frame import Frame, read_frame
from phraselab.stats.mixed.outcome import Response, read_outcome
from phraselab.stats.mixed.structure import Array, Term, single_term


@dataclass(frozen=True)
class Design:
    """A formula on a table. `fixed` and `random` say how each part of it is coded."""

    formula: MixedFormula
    frame: Frame
    outcome: Response
    fixed: Coding
    random: list[Coding]
    terms: list[Term]
    first: int  # of the columns of `fixed` that are fitted: thresholds take the intercept's place

    @property
    def names(self) -> list[str]:
        """The names of X's columns."""
        return self.fixed.names[self.first :]

    @property
    def x(self) -> Array:
        """X, which is large, and so built anew for each use."""
        return self.fixed.matrix(self.frame.values, len(self.frame.rows))[:, self.first :]


def build_design(
    formula: MixedFormula,
    table: pd.DataFrame,
    family: str,
    weights: str | None = None,
    na_is_word: bool | None = None,
) -> Design:
    """Checks the limits on size before it builds anything that they bound."""
    frame = read_frame(formula, table, weights, na_is_word)
    outcome, ordinal = read_outcome(formula, frame, family), family == "ordinal"
    fixed = Coding(
        replace(formula.fixed, intercept=True) if ordinal else formula.fixed, frame.values
    )
    codings = [Coding(random.effects, frame.values) for random in formula.random]
    groupings = [grouping(random, frame) for random in formula.random]
    shapes: list[limits.Shape] = []
    for random, coding, (levels, codes) in zip(formula.random, codings, groupings, strict=True):
        width = 1 if random.uncorrelated else coding.count
        shapes += [limits.Shape(random.text, width, len(levels), len(codes))] * (
            coding.count // width
        )
    limits.check_model(len(frame.rows) * (1 + ordinal), fixed.count + len(outcome.levels), shapes)
    terms = [
        term
        for random, coding, found in zip(formula.random, codings, groupings, strict=True)
        for term in _terms(random, coding, *found, frame)
    ]
    titles = [title for term in terms for title in term.titles]
    for k, title in enumerate(titles):
        if title in titles[:k]:
            hint = "" if "|" in title else f" For a slope alone, write (0 + x|{title})."
            raise InputError(f"The random effect {title} appears twice in the formula.{hint}")
    return Design(formula, frame, outcome, fixed, codings, terms, int(ordinal))


def grouping(random: RandomTerm, frame: Frame) -> tuple[pd.Index, list[Array]]:
    """A term's levels, and each row's place among them: the level added, and any subtracted."""
    sides = [frame.groups[name] for name in (*random.group, random.minus) if name]
    if not random.minus:
        levels, combined = combined_levels(sides)
        return levels, [combined]
    places, levels = pd.factorize(sides[0].levels.append(sides[1].levels), sort=True)
    moved = np.split(places, [len(sides[0].levels)])
    codes = [new[side.codes] for new, side in zip(moved, sides, strict=True)]
    if np.array_equal(codes[0], codes[1]):
        raise InputError(f"The two columns of {random.text} are the same, so their effects cancel.")
    return levels, codes


def combined_levels(groups: list[Categories]) -> tuple[pd.Index, Array]:
    """The combinations of some groupings' levels that occur, and each row's place among them."""
    combined = groups[0].codes
    if len(groups) == 1:
        return groups[0].levels, combined
    for other in groups[1:]:
        combined = pd.factorize(combined * len(other.levels) + other.codes, sort=True)[0]
    example = np.zeros(combined.max() + 1, int)
    example[combined] = np.arange(len(combined))
    parts = [one.levels[one.codes[example]] for one in groups]
    return pd.MultiIndex.from_arrays(parts).to_flat_index(), combined


def effect_title(effect: str, random: RandomTerm) -> str:
    """g for an intercept, and x|g for a slope."""
    return random.group_name if effect == INTERCEPT else f"{effect}|{random.group_name}"


def _terms(
    random: RandomTerm, coding: Coding, levels: pd.Index, codes: list[Array], frame: Frame
) -> list[Term]:
    columns = coding.matrix(frame.values, len(frame.rows))
    titles = [effect_title(name, random) for name in coding.names]
    if random.uncorrelated or len(titles) == 1:
        for k in np.flatnonzero(~columns.any(axis=0)):
            raise InputError(f"{coding.names[k]} is zero in every row, so it can have no slope.")
        return [single_term(title, levels, codes, columns[:, k]) for k, title in enumerate(titles)]
    kept = FixedEffects(columns, titles)
    if not kept.names:
        raise InputError(f"The slopes of {random.text} are zero in every row.")
    frame.warnings.extend(kept.dropped.values())
    effects = ",".join(coding.names[k].replace(INTERCEPT, "1") for k in kept.kept)
    name = f"{effects}|{random.group_name}" if len(kept.names) > 1 else kept.names[0]
    return [Term.of(name, kept.names, levels, codes, kept.basis.T, kept.to_original)]
