"""An answer is the best text of a tuple, then the worst."""

import random
from collections.abc import Sequence
from typing import Any

from phraselab.design.tuples import SIZES

OPTIONS = SIZES
PICKS = (2,)


def arrange(count: int, known: bool) -> list[int]:
    """Gold comes in any order; the design has already spread real texts over the positions."""
    return random.sample(range(count), count) if known else list(range(count))


def passes(choice: Sequence[int], correct: int, details: Any) -> bool:
    """Gold is passed by getting both ends right. Imported gold may know only the best."""
    return choice[0] == correct and (not details or choice[1] == details["worst"])
