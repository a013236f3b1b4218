"""What a study's design must know about the answers collected for it.

People and answers live a layer above, in `judgments`, which provides this as the app starts.
"""

from collections.abc import Collection
from typing import Protocol

from experiments.models import Study


class Collected(Protocol):
    """The questions that this layer may ask about answers."""

    def answer_count(self, study: Study, at_most: int | None = None) -> int:
        """How many answers the study has, gold included. Counting stops at `at_most`."""

    def totals(self, study: Study) -> dict[str, int]:
        """`judgments`, the real answers that count, and the `people` who answered anything."""

    def held_items(self, study: Study) -> set[int]:
        """The items that real annotators have been dealt and may still answer."""

    def answered_items(self, item_ids: Collection[int]) -> set[int]:
        """Those of the items that have an answer."""


_provider: Collected


def provide(provider: Collected) -> None:
    """Register the object that tells this layer about answers. `judgments` does so at start."""
    global _provider
    _provider = provider


def collected() -> Collected:
    """The registered object that tells this layer about answers."""
    return _provider
