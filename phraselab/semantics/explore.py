"""Everything that a space and its corpus say about one phrase, as plain values."""

import math
from bisect import bisect_left, bisect_right
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from phraselab.corpus.concordance import concordance
from phraselab.corpus.store import TokenStore
from phraselab.errors import InputError
from phraselab.semantics.lexicon import SpaceWords, split_phrase
from phraselab.semantics.measures import PREDICTORS
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.predictors import PredictorValues
from phraselab.semantics.space import Space

LINES = 10


def describe_phrase(space: Space, store: TokenStore, text: str) -> dict[str, Any]:
    """A phrase's words, predictors with percentiles, neighbours and lines from the corpus."""
    if not (pair := split_phrase(store, text)):
        roles = ["an adjective", "a noun"][:: -1 if space.order.after else 1]
        raise InputError(f"Type two words: {' followed by '.join(roles)}.")
    with ThreadPoolExecutor(1) as pool:
        lines = pool.submit(concordance, store, text, LINES)
        scores = PredictorValues(Phrases(space, store, [pair]))
    return {
        "phrase": " ".join(text.split()),
        "adjective": _word(scores.phrases.adjectives),
        "noun": _word(scores.phrases.nouns),
        "predictors": [_placed(space, name, float(scores.values[name][0])) for name in PREDICTORS],
        "neighbours": {
            model: [
                {"text": space.label(row), "cosine": cosine}
                for row, cosine in zip(found.rows[0], found.cosines[0].tolist(), strict=True)
            ]
            for model, found in scores.nearest.items()
        },
        "lines": lines.result(),
        "notes": scores.notes(0),
    }


def _word(lexicon: SpaceWords) -> dict[str, Any]:
    has_row = len(lexicon.rows) > 0
    return {
        "lemma": lexicon.space.words[lexicon.rows[0]] if has_row else lexicon.texts[0],
        "occurrences": lexicon.occurrences(0),
        "any_tag": not has_row,
    }


def _placed(space: Space, name: str, value: float) -> dict[str, Any]:
    """`percentile` is the share of reference phrases below the value; ties count half."""
    if math.isnan(value):
        return {"name": name, "value": None, "percentile": None}
    others, rounded = space.reference[name], float(f"{value:.4g}")
    below = (bisect_left(others, rounded) + bisect_right(others, rounded)) / 2
    return {"name": name, "value": value, "percentile": below / len(others) if others else None}
