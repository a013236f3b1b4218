"""What a task's `answering` module provides: how its trials are shown and its answers graded.

Its page is `static/LABEL/widget.js` and `widget.css`; static/annotate/trials.js says what they do.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from experiments.registry import task_named


class Answering(Protocol):
    OPTIONS: range  # how many options an item may have
    PICKS: tuple[int, ...]  # how many of them an answer may name, best first; 0 is a tie

    def arrange(self, count: int, known: bool) -> list[int]:
        """The order in which to show `count` options. A `known` item has an expected answer."""

    def passes(self, choice: Sequence[int], correct: int, details: Any) -> bool:
        """Whether an answer is good enough, given the item's `correct` option and `details`."""


@cache
def answering(task: str) -> Answering:
    """The answering of the task with this key."""
    return task_named(task).part("answering")


def is_sound(task: Answering, choice: Sequence[int], count: int) -> bool:
    """Whether a choice among `count` options is one that the task takes."""
    return len(choice) in task.PICKS and len(set(choice).intersection(range(count))) == len(choice)
