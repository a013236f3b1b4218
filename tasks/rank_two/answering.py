"""An answer is the best two of several candidates, in order."""

import random
from collections.abc import Sequence

from phraselab.design.candidate_sets import MOST_OPTIONS

OPTIONS = range(2, MOST_OPTIONS + 1)
PICKS = (2,)


def arrange(count: int, known: bool) -> list[int]:
    """Everyone gets the candidates in an order of their own."""
    return random.sample(range(count), count)


def passes(choice: Sequence[int], correct: int, details: object) -> bool:
    """Gold is passed by giving its paraphrase either place."""
    return correct in choice
