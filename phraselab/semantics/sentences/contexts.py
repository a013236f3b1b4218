"""The context of a word position: the other tokens of its text, left and right apart."""

from typing import NamedTuple

from phraselab.semantics.sentences.index import UNKNOWN, Text

FURTHEST = 100  # tokens; a weight of 2 ** -100 is far below rounding error


class Context(NamedTuple):
    """The word ids on each side of a position, nearest first."""

    left: tuple[int, ...]
    right: tuple[int, ...]

    def weights(self, base: float) -> tuple[dict[int, float], dict[int, float]]:
        sides: tuple[dict[int, float], dict[int, float]] = ({}, {})
        for words, weight in zip(self, sides, strict=True):
            for distance, word in enumerate(words, 1):
                if word != UNKNOWN:
                    weight[word] = weight.get(word, 0) + base**-distance
        return sides

    def skeleton(self, common: int) -> "Skeleton":
        """Only the `common` commonest words, moved as near as they go, and by how many places."""
        kept = [
            {place: word for place, word in enumerate(side) if UNKNOWN < word < common}
            for side in self
        ]
        moved = min([*kept[0], *kept[1]], default=0)
        sides = (
            tuple(side.get(place, UNKNOWN) for place in range(moved, max(side, default=-1) + 1))
            for side in kept
        )
        return Context(*sides), moved


Skeleton = tuple[Context, int]


def contexts_of(text: Text) -> list[Context]:
    """The context of each word of a text. A lone word gets the positions on either side."""
    ids = tuple(text.ids)
    if len(ids) == 1:
        return [Context((), ids), Context(ids, ())]
    return [
        Context(ids[max(place - FURTHEST, 0) : place][::-1], ids[place + 1 : place + 1 + FURTHEST])
        for place in text.word_places
    ]
