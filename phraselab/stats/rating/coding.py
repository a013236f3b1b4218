"""Sum coding of an experiment's factors, as R's contr.sum gives it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product

import numpy as np

from phraselab.design.rating.factors import Factors
from phraselab.design.rating.sets import natural


@dataclass(frozen=True)
class CodedTerm:
    """One coefficient of the model."""

    symbol: str  # in formulas, which never hold the researcher's own words
    name: str  # such as length, length:island, or verb[say]
    factors: tuple[str, ...]  # of its term
    codes: np.ndarray  # its value in each condition


def crossed(factors: Factors, conditions: Sequence[str]) -> bool:
    """Whether these conditions are each combination of two or more levels of every factor, once."""
    if not factors or any(c not in levels for levels in factors.values() for c in conditions):
        return False
    cells = {tuple(levels[c] for levels in factors.values()) for c in conditions}
    sizes = [len(set(levels)) for levels in zip(*cells, strict=True)]
    return min(sizes) > 1 and len(cells) == len(conditions) == math.prod(sizes)


def sum_coded(factors: Factors, conditions: Sequence[str]) -> list[CodedTerm]:
    """Main effects, then interactions. Levels go by their names, and the last is coded -1."""
    own = {}
    for factor, level_of in factors.items():
        found = np.array([level_of[condition] for condition in conditions], dtype=object)
        *levels, last = sorted(set(found), key=natural)
        own[factor] = [
            (
                f"{factor}[{level}]" if levels[1:] else factor,
                1.0 * (found == level) - (found == last),
            )
            for level in levels
        ]
    columns: list[CodedTerm] = []
    for order in range(1, len(factors) + 1):
        for term in combinations(factors, order):
            for parts in product(*(own[factor] for factor in term)):
                names, codes = zip(*parts, strict=True)
                symbol = f"x{len(columns) + 1}"
                columns.append(CodedTerm(symbol, ":".join(names), term, reduce(np.multiply, codes)))
    return columns
