"""Appendix C of Vecchi et al.: the composition settings that best rebuild held-out phrases."""

from dataclasses import replace
from typing import Any

import numpy as np

from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.semantics import composition
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.settings import DIRECTIONS, SpaceSettings
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import cosines

HELD_OUT = 0.03
ADJECTIVE_WEIGHTS = (0.3, 0.4, 0.5, 0.6, 0.7)
STRETCHES = (2.2, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 16.7, 18.0, 20.0)


def training_phrases(count: int, settings: SpaceSettings) -> np.ndarray:
    """Which phrase rows train the lexical functions: all but those held out for tuning."""
    training = np.ones(count, bool)
    if settings.tune:
        if count == 0:
            raise InputError("Tuning needs phrase rows, and this space would have none.")
        training[np.random.default_rng(0).permutation(count)[: max(1, round(HELD_OUT * count))]] = 0
    return training


def tune(space: Space, store: TokenStore) -> tuple[SpaceSettings, list[dict[str, Any]]]:
    """The best settings, and each trial's mean cosine between composed and observed phrases."""
    held_out = np.flatnonzero(~space.trains_lf)
    pairs = [(space.words[a], space.words[n]) for a, n in space.phrases[held_out]]
    phrases, everything = Phrases(space, store, pairs), np.arange(len(pairs))
    adjectives, nouns = phrases.words(everything)
    rows = len(space.words) + held_out

    def trial(model: str, composed: np.ndarray, **settings: Any) -> dict[str, Any]:
        observed = space.full[rows].toarray() if model == "mult" else space.vectors[rows]
        fit = cosines(composed, observed)
        fit = fit[~np.isnan(fit)]
        mean = float(fit.mean()) if len(fit) else None
        return {"model": model, "settings": settings, "cosine": mean, "phrases": len(fit)}

    additions = [
        trial("add", composition.add(adjectives, nouns, weight), adjective_weight=weight)
        for weight in ADJECTIVE_WEIGHTS
    ]
    dilations = [
        trial("dil", composition.dil(adjectives, nouns, by, towards), stretch=by, towards=towards)
        for towards in DIRECTIONS
        for by in STRETCHES
    ]
    fixed = [
        trial(m, phrases.compose(m, everything)[0]) for m in ("mult", "lf") if m in phrases.models
    ]
    best = [max(trials, key=lambda one: one["cosine"] or 0) for trials in (additions, dilations)]
    trials = [one | {"chosen": one in best} for one in additions + dilations + fixed]
    return replace(space.settings, **best[0]["settings"], **best[1]["settings"]), trials
