"""An answer is one of two options."""

import random
from collections.abc import Sequence

OPTIONS = range(2, 3)
PICKS = (1,)


def arrange(count: int, known: bool) -> list[int]:
    """The order of a pair: random for gold, and as designed for real pairs."""
    return random.sample(range(count), count) if known else list(range(count))


def passes(choice: Sequence[int], correct: int, details: object) -> bool:
    """Gold is passed by choosing its acceptable phrase."""
    return choice[0] == correct
