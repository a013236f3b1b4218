"""Best-worst answers as arrays, and the scores that come from counting them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phraselab.errors import InputError

EMPTY = -1  # fills the row of a tuple that is smaller than others


@dataclass
class Picks:
    """Who picked which places of which tuple as best and as worst."""

    texts: pd.Index
    tuples: np.ndarray  # [tuple, place], indexes into `texts`
    asked: np.ndarray  # each answer's tuple
    best: np.ndarray
    worst: np.ndarray
    annotator: np.ndarray
    positions: np.ndarray  # [best or worst, answer]: where on the page the pick stood

    @classmethod
    def of(
        cls,
        options: Iterable[Sequence[Hashable]],
        best: ArrayLike,
        worst: ArrayLike,
        annotators: ArrayLike | None = None,
    ) -> Self:
        """From each answer's texts, and the places among them, from 0, of its best and its worst.

        Without `annotators`, every answer is another person's.
        """
        listed: dict[tuple, int] = {}
        asked = np.fromiter((listed.setdefault(tuple(row), len(listed)) for row in options), int)
        if not listed:
            raise InputError("There are no answers to score.")
        codes, texts = pd.factorize(pd.Series([text for row in listed for text in row]))
        sizes = np.fromiter(map(len, listed), int)
        tuples = np.full((len(listed), sizes.max()), EMPTY)
        tuples[np.arange(sizes.max()) < sizes[:, None]] = codes
        places = np.array([best, worst], int)
        sound = (places[0] != places[1]) & ((places >= 0) & (places < sizes[asked])).all(axis=0)
        if not sound.all():
            raise InputError(
                f"Answer {np.argmin(sound) + 1:,} needs two different places of its tuple as its "
                "best and its worst."
            )
        people = np.arange(len(asked)) if annotators is None else np.asarray(annotators)
        # The same texts in another order are the same tuple.
        order = np.argsort(np.where(tuples == EMPTY, len(texts), tuples), axis=1, kind="stable")
        ordered = pd.DataFrame(np.take_along_axis(tuples, order, 1))
        same = ordered.groupby(list(ordered), sort=False).ngroup().to_numpy()
        best, worst = np.argsort(order, axis=1)[asked, places]
        distinct = ordered.drop_duplicates().to_numpy()
        return cls(texts, distinct, same[asked], best, worst, pd.factorize(people)[0], places)

    @cached_property
    def shown(self) -> np.ndarray:
        """[answer, place]: the text there."""
        return self.tuples[self.asked]

    @cached_property
    def marks(self) -> np.ndarray:
        """[answer, place]: 1 for the best, -1 for the worst, 0 for the rest."""
        places = np.arange(self.tuples.shape[1])
        return (places == self.best[:, None]).astype(np.int8) - (places == self.worst[:, None])


def counted_scores(picks: Picks) -> pd.DataFrame:
    """By text: times `shown`, picked `best` and picked `worst`, and (best - worst) / shown as its
    `score`, from -1 to 1."""
    among = {"shown": picks.shown != EMPTY, "best": picks.marks > 0, "worst": picks.marks < 0}
    counts = {
        name: np.bincount(picks.shown[where], minlength=len(picks.texts))
        for name, where in among.items()
    }
    table = pd.DataFrame(counts, picks.texts)
    return table.assign(score=(table["best"] - table["worst"]) / table["shown"])
