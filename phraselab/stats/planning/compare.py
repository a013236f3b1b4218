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

    `likeness` is the correlation of two people's answers about the same two outputs. They are among
    `systems` that meet each other alike, in pairs that get `overlap` answers each.
    """

    win_rate: float
    tie_share: float
    likeness: float
    alpha: float = 0.05
    systems: int = 2
    overlap: int = 1

    def __post_init__(self) -> None:
        if not (0 <= self.tie_share < 1 and 0 <= self.likeness <= 1 and 0 < self.alpha < 1):
            raise InputError("The share of ties, the likeness and alpha lie between 0 and 1.")
        most = 1 - self.tie_share / 2
        if not 0.5 < self.win_rate < most:
            raise InputError(f"With that many ties, the win rate lies between 0.5 and {most:g}.")

    def _variance(self, answers_per_prompt: float) -> float:
        """Of one prompt's evidence on their difference, as a multiple of one answer's variance.

        More answers to a prompt average out people and opponents, but never the two outputs.
        """
        rivals = self.systems - 1
        met = min(2 * answers_per_prompt / (self.systems * self.overlap), rivals)  # by an output
        outputs = max(1, 1 / met) + (1 - 1 / rivals) * (1 / met - 1 / rivals)
        return self.likeness * outputs + (1 - self.likeness) * rivals / answers_per_prompt

    def reliability(self, answers_per_prompt: float) -> float:
        """How much of one prompt's evidence is about the two outputs themselves."""
        return self.likeness / self._variance(answers_per_prompt)

    def power(self, prompts: int, answers_per_prompt: float) -> float:
        """The chance that the interval of their difference leaves out zero."""
        if prompts < 2:
            return 0.0
        variance = self.win_rate * (1 - self.win_rate) - self.tie_share / 4
        variance *= self._variance(answers_per_prompt)
        shift = (self.win_rate - 0.5) * math.sqrt(prompts / variance)
        critical = special.stdtrit(prompts - 1, 1 - self.alpha / 2)
        missed = special.nctdtr(prompts - 1, shift, critical)
        return 1.0 if math.isnan(missed) else float(1 - missed)  # NaN far out in the tail

    def prompts_needed(self, answers_per_prompt: float, power: float = 0.8) -> int:
        """The fewest prompts that give this power."""
        return bisect_left(
            range(MOST_PROMPTS), power, key=lambda count: self.power(count, answers_per_prompt)
        )
