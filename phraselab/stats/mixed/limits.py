"""The largest models that are attempted. Each limit is checked before the work that it bounds."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from phraselab.errors import InputError

MOST_CATEGORIES = 500  # of one predictor
MOST_RATINGS = 101  # different values of an ordinal outcome
MOST_COEFFICIENTS = 1000
MOST_CORRELATED = 20  # effects of one term
MOST_EFFECTS = 100  # intercepts and slopes, over all the terms
MOST_COVARIANCES = 450  # variances and correlations
MOST_CELLS = 100_000_000  # of any one matrix: 800 MB
MOST_TESTED_TERMS = 64  # each of which takes up to two more fits
MOST_MEANS = 1000
MOST_CONTRASTS = 1000
LARGEST_CORE = 12_000  # crossed effects that the exact solver factorises


class Shape(NamedTuple):
    """The size of a random term: its effects, its levels, and how many levels a row has."""

    text: str
    width: int
    levels: int
    sides: int


def check_cells(rows: int, columns: int) -> None:
    """Refuses a matrix that is too large to hold."""
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"The model needs a matrix of {rows * columns:,} cells; the limit is {MOST_CELLS:,}. "
            "Use fewer terms, or fewer rows."
        )


def check_model(rows: int, coefficients: int, terms: Sequence[Shape]) -> None:
    """Refuses a model that has too many parameters, or would need too large a matrix."""
    for term in terms:
        if term.width > MOST_CORRELATED:
            raise InputError(
                f"{term.text} has {term.width:,} correlated effects; the limit is "
                f"{MOST_CORRELATED}. For a predictor with many categories, write (1|g:predictor)."
            )
    covariances = sum(term.width * (term.width + 1) // 2 for term in terms)
    for count, most, things in (
        (sum(term.width for term in terms), MOST_EFFECTS, "random intercepts and slopes"),
        (covariances, MOST_COVARIANCES, "variances and correlations"),
    ):
        if count > most:
            raise InputError(f"The model has {count:,} {things}; the limit is {most}.")
    check_cells(rows, coefficients + sum(term.width * term.sides for term in terms))
    check_cells(sum(term.width * term.levels for term in terms), coefficients + covariances)
    # Z'WZ has a block for every two levels that meet, and each row notes where its blocks are.
    entries = 0
    for a, b in combinations_with_replacement(terms, 2):
        meetings = rows * a.sides * b.sides
        pairs = a.levels if a is b and a.sides == 1 else min(meetings, a.levels * b.levels)
        entries += pairs * a.width * b.width + meetings // 2
    check_cells(1, entries)
