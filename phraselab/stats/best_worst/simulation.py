"""A simulated crowd for tuples. It follows Thurstone's model, not the one that is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phraselab.stats.best_worst.picks import Picks


@dataclass(frozen=True)
class Judges:
    """People see each text's true value through normal noise, and name the highest and lowest."""

    people: int = 40
    noise: float = 1.0
    taste: float = 0.0  # the spread of each person's lasting opinions of a text
    context: float = 0.0  # and of what a tuple does to a text, for everybody
    careless: float = 0.0  # the share of people who answer at random

    def answer(
        self,
        values: np.ndarray,
        tuples: Sequence[Sequence[int]],
        overlap: int,
        random: np.random.Generator,
    ) -> Picks:
        """`overlap` different people's answers to each tuple of indexes into `values`."""
        shown = np.repeat(tuples, overlap, axis=0)
        first = np.repeat(random.integers(self.people, size=len(tuples)), overlap)
        who = (first + np.tile(np.arange(overlap), len(tuples))) % self.people
        seen = values[shown] + self.noise * random.normal(size=shown.shape)
        seen += self.context * np.repeat(random.normal(size=np.shape(tuples)), overlap, axis=0)
        if self.taste:
            seen += self.taste * random.normal(size=(self.people, len(values)))[who[:, None], shown]
        guessing = who < self.careless * self.people
        seen[guessing] = random.random(seen[guessing].shape)
        return Picks.of(shown.tolist(), seen.argmax(axis=1), seen.argmin(axis=1), who)
