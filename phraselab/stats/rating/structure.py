"""The random effects that a design supports, and the rule by which they are simplified."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from phraselab.design.rating.factors import Factors
from phraselab.design.rating.rule import MOST_CORRELATED
from phraselab.stats.rating.coding import CodedTerm

GROUPINGS = ("participant", "item")
FEWEST_LEVELS = 3  # of a grouping, for its variance to mean anything
MOST_SLOPES = 15  # those of a 2x2x2x2 design


@dataclass(frozen=True)
class Structure:
    """The slopes of each grouping, beside its intercept."""

    slopes: dict[str, Sequence[CodedTerm]]
    correlated: bool

    def formula(self, columns: Sequence[CodedTerm]) -> str:
        """The whole model, in lme4's notation."""
        parts = [column.symbol for column in columns]
        for group, slopes in self.slopes.items():
            effects = " + ".join(["1", *(slope.symbol for slope in slopes)])
            parts.append(f"({effects} {'|' if self.correlated or not slopes else '||'} {group})")
        return f"rating ~ {' + '.join(parts)}"

    def up_to(self, order: int) -> "Structure":
        """Without the slopes of interactions of more than `order` factors."""
        kept = {g: [s for s in each if len(s.factors) <= order] for g, each in self.slopes.items()}
        return replace(self, slopes=dict(kept))


def maximal(ratings: pd.DataFrame, factors: Factors, columns: Sequence[CodedTerm]) -> Structure:
    """Every slope that the ratings can tell apart from noise (Barr et al. 2013)."""
    slopes: dict[str, Sequence[CodedTerm]] = {}
    for group in GROUPINGS:
        if ratings[group].nunique() < FEWEST_LEVELS:
            continue
        ratings_each = np.median(ratings.groupby(group, observed=True).size())
        if ratings_each < 2:
            continue
        within = {name for name, levels in factors.items() if _varies(ratings, group, levels)}
        kept = [column for column in columns if within.issuperset(column.factors)]
        while kept and (len(kept) + 1 >= ratings_each or len(kept) > MOST_SLOPES):
            kept = [column for column in kept if len(column.factors) < len(kept[-1].factors)]
        slopes[group] = kept
    most = max(map(len, slopes.values()), default=0)
    return Structure(slopes, correlated=0 < most < MOST_CORRELATED)


def _varies(ratings: pd.DataFrame, group: str, level_of: object) -> bool:
    """Whether at least half of the participants, or items, have two levels of a factor or more."""
    levels = ratings["condition"].astype(object).map(level_of)
    return bool((levels.groupby(ratings[group], observed=True).nunique() > 1).mean() >= 0.5)


def simpler(structure: Structure) -> Iterator[tuple[Structure, str]]:
    """Ever simpler structures, each with what it has dropped."""
    if structure.correlated:
        structure = replace(structure, correlated=False)
        yield structure, "the correlations"
    orders = {len(slope.factors) for slopes in structure.slopes.values() for slope in slopes}
    for order in sorted(orders, reverse=True):
        dropped = f"the slopes of {order}-way interactions" if order > 1 else "all slopes"
        yield structure.up_to(order - 1), dropped
