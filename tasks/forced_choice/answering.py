import random
from collections.abc import Sequence

PICKS = 1


def arrange(count: int, known: bool) -> list[int]:
    # The design has already balanced the sides of real pairs.
    return random.sample(range(count), count) if known else list(range(count))


def passes(choice: Sequence[int], correct: int) -> bool:
    return choice[0] == correct
