"""An answer is one of two options."""

import random
from collections.abc import Sequence

OPTIONS = range(2, 3)
PICKS = (1,)


def arrange(count: int, known: bool) -> list[int]:
    """Gold comes in either order; the design has already balanced the sides of real pairs."""
    return random.sample(range(count), count) if known else list(range(count))


def passes(choice: Sequence[int], correct: int, details: object) -> bool:
    """Gold is passed by choosing its acceptable phrase."""
    return choice[0] == correct
