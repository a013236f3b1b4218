"""How many prompts and answers it takes to tell two systems apart."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from scipy import special

from phraselab.errors import InputError

MOST_PROMPTS = 10_000_000


@dataclass(frozen=True)
class Contest:
    """Two systems, of which the better has `win_rate` against the other, a tie counting half.

    `likeness` is the correlation of two people's answers about the same two outputs. It and
    `tie_share` default to those of LLMFAO's crowd.
    """

    win_rate: float = 0.6
    tie_share: float = 0.39
    likeness: float = 0.3
    alpha: float = 0.05

    def __post_init__(self) -> None:
        if not (0 <= self.tie_share < 1 and 0 <= self.likeness <= 1 and 0 < self.alpha < 1):
            raise InputError("The share of ties, the likeness and alpha lie between 0 and 1.")
        most = 1 - self.tie_share / 2
        if not 0.5 < self.win_rate < most:
            raise InputError(f"With that many ties, the win rate lies between 0.5 and {most:g}.")

    def power(self, prompts: int, answers_per_prompt: float) -> float:
        """The chance that the interval of their difference leaves out zero, if they meet directly.

        More answers to a prompt average out the people, but never the two outputs.
        """
        if prompts < 2:
            return 0.0
        variance = self.win_rate * (1 - self.win_rate) - self.tie_share / 4
        variance *= self.likeness + (1 - self.likeness) / answers_per_prompt
        shift = (self.win_rate - 0.5) * math.sqrt(prompts / variance)
        critical = special.stdtrit(prompts - 1, 1 - self.alpha / 2)
        missed = special.nctdtr(prompts - 1, shift, critical)
        return 1.0 if math.isnan(missed) else float(1 - missed)  # NaN far out in the tail

    def prompts_needed(self, answers_per_prompt: float, power: float = 0.8) -> int:
        """The fewest prompts that give this power."""
        return bisect_left(
            range(MOST_PROMPTS), power, key=lambda count: self.power(count, answers_per_prompt)
        )
