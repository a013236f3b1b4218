"""Adjective-noun phrases looked up in a space, ready to be composed."""

from collections.abc import Sequence

import numpy as np

from phraselab.corpus.store import TokenStore
from phraselab.semantics import composition
from phraselab.semantics.lexicon import SpaceWords
from phraselab.semantics.measures import COMPOSITIONS
from phraselab.semantics.neighbours import (
    Neighbourhoods,
    full_neighbourhoods,
    reduced_neighbourhoods,
)
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import unit


class Phrases:
    """Methods take `chosen`, indexes of phrases, so that long lists can be worked in blocks."""

    def __init__(self, space: Space, store: TokenStore, pairs: Sequence[tuple[str, str]]) -> None:
        self.space = space
        self.adjectives = SpaceWords(space, store, [pair[0] for pair in pairs], "adjective")
        self.nouns = SpaceWords(space, store, [pair[1] for pair in pairs], "noun")
        self.known = (
            self.adjectives.known[self.adjectives.entries] & self.nouns.known[self.nouns.entries]
        )
        self.models = [m for m in COMPOSITIONS if m != "mult" or not space.imported]

    def words(self, chosen: np.ndarray, *, full: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The vectors of the adjectives and of the nouns."""
        adjectives, nouns = (
            side.full[side.entries[chosen]].toarray()
            if full
            else side.vectors[side.entries[chosen]]
            for side in (self.adjectives, self.nouns)
        )
        return adjectives, nouns

    def compose(self, model: str, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The composed vectors, zeros where there are none, and the nouns in the same space."""
        settings = self.space.settings
        adjectives, nouns = self.words(chosen, full=model == "mult")
        if model == "add":
            composed = composition.add(adjectives, nouns, settings.adjective_weight)
        elif model == "mult":
            composed = composition.mult(adjectives, nouns)
        elif model == "dil":
            composed = composition.dil(adjectives, nouns, settings.stretch, settings.towards)
        else:
            composed = self._apply_functions(self.adjectives.entries[chosen], nouns)
        composed[~self.known[chosen]] = 0
        return composed, nouns

    def _apply_functions(self, adjectives: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        composed = np.zeros_like(nouns)
        for adjective in np.unique(adjectives):
            examples = self.adjectives.examples(adjective)
            if len(examples[0]) >= self.space.settings.lf_examples:
                own = adjectives == adjective
                composed[own] = composition.LexicalFunction.fit(*examples)(nouns[own])
        return composed

    def neighbourhoods(self, model: str, composed: np.ndarray) -> Neighbourhoods:
        space, count = self.space, self.space.settings.neighbours
        if model == "mult":
            return full_neighbourhoods(unit(composed), space.full, space.full_columns, count)
        return reduced_neighbourhoods(unit(composed), space.vectors, count)

    def observed_rows(self) -> np.ndarray:
        """Each phrase's own row in the space, or -1."""
        words = len(self.space.words)
        own = {(a, n): words + row for row, (a, n) in enumerate(self.space.phrases.tolist())}
        adjectives, nouns = (
            np.r_[side.rows, np.full(len(side.extra_texts), -1)][side.entries].tolist()
            for side in (self.adjectives, self.nouns)
        )
        return np.array([own.get(pair, -1) for pair in zip(adjectives, nouns, strict=True)])
