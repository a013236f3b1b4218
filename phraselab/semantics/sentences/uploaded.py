"""A researcher's own method, given as a table of its scores or of its choices. No NumPy here."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from phraselab.design.candidate_sets import CONTROL, PAPER_METHODS
from phraselab.errors import InputError

if TYPE_CHECKING:
    from phraselab.tables import Table


COLUMN_NAMES = ("left", "right", "source", "candidate", "score")


@dataclass(frozen=True)
class OwnMethod:
    """`scores[source][candidate]`, higher meaning more alike.

    Choices have only an order within their source, so they are not `graded`: they take no part
    in deciding which sources are kept.
    """

    name: str
    scores: dict[str, dict[str, float]]
    graded: bool


def read_method(name: str, table: "Table") -> OwnMethod:
    """Read a researcher's method from a table of its scores or of its choices.

    The columns are `left`, `right`, `score`; or `source`, `candidate` and an optional `score`.

    A left-right score holds in both directions unless the other has its own row. Choices without
    scores are taken in the file's order, best first.
    """
    name = name.strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,29}", name):
        raise InputError("A method's name is up to 30 letters, digits, - or _, a letter first.")
    if name in (*PAPER_METHODS, CONTROL):
        raise InputError(f"The name “{name}” belongs to a built-in method; choose another.")
    symmetric = table.has("left") and table.has("right")
    if not symmetric and not (table.has("source") and table.has("candidate")):
        raise InputError(
            "A method's file needs the columns left, right and score, or source and candidate."
        )
    columns = ("left", "right") if symmetric else ("source", "candidate")
    sources, candidates = (table.text(column, required=True) for column in columns)
    graded = symmetric or table.has("score")
    values = table.numbers("score") if graded else range(0, -len(sources), -1)

    scores: dict[str, dict[str, float]] = {}
    for number, (source, candidate, value) in enumerate(
        zip(sources, candidates, values, strict=True)
    ):
        if value is None:
            continue
        if scores.setdefault(source, {}).setdefault(candidate, value) != value and graded:
            raise table.error(number, "this pair already has a different score.")
    if not scores:
        raise InputError(f"The file for “{name}” has no scores or choices.")
    if symmetric:
        for source, row in list(scores.items()):
            for candidate, value in list(row.items()):
                scores.setdefault(candidate, {}).setdefault(source, value)
    return OwnMethod(name, scores, graded)
