"""What a file's rows say was asked and picked, in the same terms for every task."""

from collections.abc import Sequence
from typing import Any, NamedTuple

# What programs write where a trial timed out or took no answer. MTurk writes {}.
BLANKS = frozenset(
    {"", "{}", "[]", "-", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "timeout"}
)


class Question(NamedTuple):
    source: str
    options: tuple[str, ...]  # as shown, if `ordered`
    methods: tuple[tuple[str, ...], ...] = ()
    ordered: bool = True


class Responses(NamedTuple):
    """A list for each part of an answer, with an entry for each row of the table.

    The first four are the parts of a Question, of which a million would fill much memory.
    """

    sources: Sequence[str]
    options: Sequence[tuple[str, ...]]
    methods: Sequence[tuple[tuple[str, ...], ...]]
    ordered: Sequence[bool]
    # Indexes into the options, best first. Empty for a tie; None without an answer.
    picks: Sequence[Any]
    expected: Sequence[int | None]

    def question(self, row: int) -> Question:
        return Question(self.sources[row], self.options[row], self.methods[row], self.ordered[row])


def is_blank(cell: str) -> bool:
    """Whether a cell marks the lack of a value, unless it is the text of an option."""
    return cell.casefold() in BLANKS
