"""What a file's rows say was asked and picked, in the same terms for every task."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import count, repeat
from operator import eq
from typing import Any, NamedTuple

# What programs write where a trial timed out or took no answer. MTurk writes {}.
BLANKS = frozenset(
    {"", "{}", "[]", "-", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "timeout"}
)


# What a question is about, and a sortable label for each of its options.
Identity = tuple[Hashable, tuple[Any, ...]]


class Question(NamedTuple):
    """What an item is made from."""

    source: str
    options: tuple[str, ...]  # as shown, if `ordered`
    methods: tuple[tuple[str, ...], ...] = ()
    ordered: bool = True
    details: Any = None  # as `Item.details`
    columns: dict[str, Any] | None = None  # as `Item.columns`


class Responses(NamedTuple):
    """A list for each part of an answer, with an entry for each row of the table.

    All but `picks` and `expected` are the parts of a Question, of which a million would fill
    much memory.
    """

    sources: Sequence[str]
    options: Sequence[tuple[str, ...]]
    methods: Sequence[tuple[tuple[str, ...], ...]]
    ordered: Sequence[bool]
    # Indexes into the options, best first. Empty for a tie; None without an answer.
    picks: Sequence[Any]
    expected: Sequence[int | None]
    details: Sequence[Any] = ()  # these two are empty if no row has any
    columns: Sequence[dict[str, Any] | None] = ()
    # These three are no parts of a Question either, and may be left empty too.
    gold: Sequence[bool | None] = ()  # where the study's design knows; else the file says
    places: Sequence[float | None] = ()  # in the person's order, for a file without times
    further: Sequence[dict[str, str] | None] = ()  # as `Answer.details`

    def questions(self) -> Iterator[Question]:
        """What was asked in each row."""
        asked = self.sources, self.options, self.methods, self.ordered
        return map(Question, *asked, self.details or repeat(None), self.columns or repeat(None))

    def take(self, rows: Sequence[int]) -> "Responses":
        """Just these rows."""
        if len(rows) == len(self.picks) and all(map(eq, rows, count())):
            return self
        return Responses._make(list(map(part.__getitem__, rows)) if part else () for part in self)


def is_blank(cell: str) -> bool:
    """Whether a cell marks the lack of a value, unless it is the text of an option."""
    return cell.casefold() in BLANKS
