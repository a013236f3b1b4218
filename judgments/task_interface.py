"""What a task's `answering` module provides: how its trials are shown and its answers graded.

Its page is `static/LABEL/widget.js` and `widget.css`; static/annotate/trials.js says what they do.
The widget is sent what an item's `details` hold under "shown". Two of those keys act here too:
with "ties" false a tie is refused, and with "markdown" true the options are also sent as "html".
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import Any, Protocol

from experiments.models import Study
from experiments.registry import task_named

LONGEST_DETAIL = 2_000


class Answering(Protocol):
    """What every task has."""

    OPTIONS: range  # how many options an item may have
    PICKS: tuple[int, ...]  # how many of them an answer may name, best first; 0 is a tie

    def arrange(self, count: int, known: bool) -> list[int]:
        """The order in which to show `count` options. A `known` item has an expected answer."""

    def passes(self, choice: Sequence[int], correct: int, details: Any) -> bool:
        """Whether an answer is good enough, given the item's `correct` option and `details`."""


class OptionalAnswering(Protocol):
    """What a task may add."""

    ON_A_SCALE: bool  # the options are the points of a scale, lowest first
    SIDES_BALANCED: bool  # its design balances the stored sides of its `reversible` items

    def further(self, options: Sequence[str], details: Any) -> dict[str, Sequence[str]]:
        """What an answer to an item may add, by name: its choices, or none for free text."""

    def page(self, study: Study) -> dict[str, Any]:
        """What its widget needs to know of the study; the widget finds it in `setup.page`."""

    def list_order(self, study_id: int, number: int, person: str) -> list[tuple[str, list[int]]]:
        """If `Study.lists` is set: a list's blocks, each with its items in this person's order."""

    def block_instructions(self, study: Study) -> dict[str, str]:
        """The Markdown that is shown before a block, by the block's name."""


@cache
def answering(task: str) -> Any:
    """The `Answering` of the task with this key, with whatever it adds."""
    return task_named(task).part("answering")


def on_a_scale(task: Answering) -> bool:
    """Whether the task's options are the points of a scale."""
    return vars(task).get("ON_A_SCALE", False)  # `getattr` is slow when a module lacks the name


def further_answers(
    task: Answering, options: Sequence[str], details: Any
) -> dict[str, Sequence[str]]:
    """What an answer to an item with these `options` and `details` may hold besides its choice."""
    further = getattr(task, "further", None)
    return further(options, details) if further else {}


def graded_choices(
    task: Answering, count: int, correct: int, details: Any
) -> dict[tuple[int, ...], bool]:
    """Every full answer to a known item of `count` options, and whether it passes."""
    choices = permutations(range(count), max(task.PICKS))
    return {choice: task.passes(choice, correct, details) for choice in choices}


def is_sound(task: Answering, choice: Sequence[int], count: int) -> bool:
    """Whether a choice among `count` options is one that the task takes."""
    return len(choice) in task.PICKS and len(set(choice).intersection(range(count))) == len(choice)
