import random
from collections.abc import Sequence

PICKS = 2


def arrange(count: int, known: bool) -> list[int]:
    return random.sample(range(count), count)


def passes(choice: Sequence[int], correct: int) -> bool:
    return correct in choice
