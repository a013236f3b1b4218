"""A source sentence with its candidates, and the table that holds such sets. No NumPy here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from phraselab.errors import InputError

if TYPE_CHECKING:
    from phraselab.tables import Table

COLUMNS = ("source", "candidate", "methods")
CONTROL = "random"
JOINER = "+"
FEWEST_OPTIONS = 3  # with two, the second place is no choice
MOST_OPTIONS = 20
SMALLEST_POOL, LARGEST_POOL = 4, 10_000
LARGEST_REGISTER = 5000
PAPER_METHODS = ("bigram", "vectorbag", "compexp")


@dataclass(frozen=True)
class CandidateSet:
    """`methods[i]` names every method that chose `options[i]`."""

    source: str
    options: list[str]
    methods: list[list[str]]

    @classmethod
    def merge(cls, source: str, picks: Iterable[tuple[str, Iterable[str]]]) -> "CandidateSet":
        """From (candidate, method names) pairs; a candidate picked twice is listed once."""
        chosen_by: dict[str, dict[str, None]] = {}
        for candidate, methods in picks:
            chosen_by.setdefault(candidate, {}).update(dict.fromkeys(methods))
        return cls(source, list(chosen_by), [list(names) for names in chosen_by.values()])

    def chosen_by(self, method: str) -> set[int]:
        return {option for option, names in enumerate(self.methods) if method in names}


def method_names(sets: Iterable[CandidateSet]) -> list[str]:
    """The paper's measures in the paper's order, then any others, then the control."""
    names = {name for item in sets for option in item.methods for name in option}
    others = sorted(names - {*PAPER_METHODS, CONTROL})
    return [name for name in (*PAPER_METHODS, *others, CONTROL) if name in names]


def to_rows(sets: Iterable[CandidateSet]) -> list[tuple[str, str, str]]:
    """The sets as rows of source, candidate and methods."""
    return [
        (item.source, option, JOINER.join(methods))
        for item in sets
        for option, methods in zip(item.options, item.methods, strict=True)
    ]


def read_sets(table: "Table") -> list[CandidateSet]:
    """Sets from one row per candidate. `methods` may be left out, and rows may be in any order."""
    sources, candidates = (table.text(name, required=True) for name in COLUMNS[:2])
    methods = table.text("methods") if table.has("methods") else [""] * len(sources)
    picks: dict[str, list[tuple[str, list[str]]]] = {}
    for row, (source, candidate, names) in enumerate(
        zip(sources, candidates, methods, strict=True)
    ):
        if source == candidate:
            raise table.error(row, "a sentence cannot be a candidate for itself.")
        picks.setdefault(source, []).append((candidate, _split(names)))
    if not picks:
        raise InputError(f"{table.name} has no rows of source and candidate.")
    sets = [CandidateSet.merge(source, rows) for source, rows in picks.items()]
    for item in sets:
        if not 2 <= len(item.options) <= MOST_OPTIONS:
            raise InputError(
                f"“{item.source}” has {len(item.options)} different candidate(s); "
                f"a source needs from 2 to {MOST_OPTIONS}."
            )
    return sets


def _split(names: str) -> list[str]:
    return [name.strip().lower() for name in names.split(JOINER) if name.strip()]


def strike(sets: Iterable[CandidateSet], sentences: Iterable[str]) -> list[CandidateSet]:
    """The sets without these sentences in either role; a set left too small goes too."""
    struck = set(sentences)
    kept = []
    for item in sets:
        pairs = zip(item.options, item.methods, strict=True)
        rest = CandidateSet.merge(item.source, (pair for pair in pairs if pair[0] not in struck))
        if item.source not in struck and len(rest.options) >= min(
            FEWEST_OPTIONS, len(item.options)
        ):
            kept.append(rest)
    return kept


def agreement(sets: Sequence[CandidateSet]) -> dict[tuple[str, str], float]:
    """For each two methods, the share of their picks that are the same, where both picked."""
    names = method_names(sets)
    picks = {name: [item.chosen_by(name) for item in sets] for name in names}
    shares = {}
    for first, second in combinations(names, 2):
        both = [(a, b) for a, b in zip(picks[first], picks[second], strict=True) if a and b]
        if both:
            common = sum(len(a & b) for a, b in both)
            shares[first, second] = 2 * common / sum(len(a) + len(b) for a, b in both)
    return shares
