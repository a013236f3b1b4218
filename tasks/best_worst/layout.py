"""How evenly a best-worst study's tuples use its texts, computed from the stored tuples."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from experiments.changes import real_items
from experiments.design.recall import recalled
from experiments.models import Study
from phraselab.design.tuples import balance
from tasks.best_worst.tuples import read_tuples


@dataclass(frozen=True)
class TupleLayout:
    """Some tuples in figures; see `Evenness` for the last five."""

    tuples: int = 0
    texts: int = 0
    smallest: int = 0
    largest: int = 0
    fewest: int = 0
    most: int = 0
    position_gap: int = 0
    recurring_pairs: int = 0
    most_meetings: int = 0

    @property
    def sizes(self) -> str:
        """The texts in a tuple, in words."""
        return _span(self.smallest, self.largest)

    @property
    def appearances(self) -> str:
        """The tuples that a text is in, in words."""
        return _span(self.fewest, self.most)


def describe_tuples(tuples: Iterable[Sequence[str]]) -> TupleLayout:
    """Count these tuples of texts."""
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(text, len(numbers)) for text in row] for row in tuples]
    if not rows:
        return TupleLayout()
    sizes = set(map(len, rows))
    return TupleLayout(len(rows), len(numbers), min(sizes), max(sizes), *balance(rows))


def layout_in_use(study: Study) -> TupleLayout:
    """The tuples that are being shown."""

    def count() -> dict[str, Any]:
        return asdict(describe_tuples(texts for _, texts in read_tuples(real_items(study))))

    return TupleLayout(**recalled(study, "layout", count))


def _span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
