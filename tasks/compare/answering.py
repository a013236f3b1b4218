"""An answer is the better of two outputs, or a tie."""

import random
from collections.abc import Sequence

OPTIONS = range(2, 3)
PICKS = (0, 1)
SIDES_BALANCED = True


def arrange(count: int, known: bool) -> list[int]:
    """A real pair's sides are balanced as it is dealt; those of gold are drawn."""
    return random.sample(range(count), count) if known else [0, 1]


def passes(choice: Sequence[int], correct: int, details: object) -> bool:
    """Gold is passed by choosing its better output, and not by a tie."""
    return correct in choice
