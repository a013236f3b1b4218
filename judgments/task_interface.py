"""What collection needs to know about a task. A new task is a new module here."""

from collections.abc import Sequence
from typing import Protocol

from experiments.models import Task
from judgments.task_interface import forced_choice, rank_two


class AnswerRules(Protocol):
    PICKS: int  # how many options one answer names

    def arrange(self, count: int, known: bool) -> list[int]:
        """The order in which to show `count` options. A `known` item has an expected answer."""

    def passes(self, choice: Sequence[int], correct: int) -> bool:
        """Whether an answer to an item with an expected answer is good enough."""


TASK_TYPES: dict[str, AnswerRules] = {Task.FORCED_CHOICE: forced_choice, Task.RANK_TWO: rank_two}
