"""The acceptability predictors of Vecchi et al., section 4.1."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from phraselab.corpus.store import TokenStore
from phraselab.parallel import in_threads
from phraselab.progress import Progress, silent
from phraselab.semantics.lexicon import split_phrase
from phraselab.semantics.measures import PREDICTORS, WHOLE_NUMBERS, letters
from phraselab.semantics.neighbours import Neighbourhoods
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import blocks, cosines, lengths

if TYPE_CHECKING:
    import pandas as pd

NOT_A_PHRASE = "Not two words, an adjective and a noun."
NO_FULL_SPACE = "No mult: it needs the unreduced counts, which an imported space lacks."
NO_PHRASE_ROWS = "No lf: it is learnt from phrase rows, and this space has none."
_BLOCK = 256


def score_phrases(
    space: Space,
    store: TokenStore,
    phrases: Sequence[str],
    progress: Progress = silent,
    neighbourhoods: bool = True,
) -> "pd.DataFrame":
    """One row for each phrase: `phrase`, every predictor, and `notes` on whatever is empty.

    `neighbourhoods=False` leaves out DENSITY and isolation, which take most of the time.
    """
    import pandas as pd  # building a space scores phrases too, and does without it

    progress(0, "Looking up words")
    texts = list(phrases)
    split = [split_phrase(store, text) for text in texts]
    pairs = {pair: number for number, pair in enumerate(dict.fromkeys(filter(None, split)))}
    scores = PredictorValues(Phrases(space, store, list(pairs)), progress, neighbourhoods)
    table = pd.DataFrame(scores.values | {"notes": [scores.notes(n) for n in pairs.values()]})
    table = table.reindex([pairs[pair] if pair else -1 for pair in split]).reset_index(drop=True)
    table["notes"] = table["notes"].astype(object).fillna(NOT_A_PHRASE)
    table.insert(0, "phrase", texts)
    return table.astype(dict.fromkeys(WHOLE_NUMBERS, "Int64"))


class PredictorValues:
    """`values` holds an array for each predictor, with NaN for what cannot be computed."""

    def __init__(
        self, phrases: Phrases, progress: Progress = silent, neighbourhoods: bool = True
    ) -> None:
        self.phrases = phrases
        self.values = {name: np.full(len(phrases.known), np.nan) for name in PREDICTORS}
        self.nearest: dict[str, Neighbourhoods] = {}  # kept when there is a single phrase
        self._neighbourhoods = neighbourhoods
        self._score_words()
        # In order of adjective, each lexical function is fitted about once.
        order = np.argsort(phrases.adjectives.entries, kind="stable")
        order = order[phrases.known[order]]
        pieces = [order[block] for block in blocks(len(order), _BLOCK)]
        for done, _ in enumerate(in_threads(self._score_vectors, pieces), 1):
            progress(done / len(pieces), "Composing phrases")

    def _score_words(self) -> None:
        adjectives, nouns = self.phrases.adjectives, self.phrases.nouns
        for side in (adjectives, nouns):
            sizes = np.array([letters(text) for text in side.texts])
            self.values[f"{side.slot}_length"][:] = sizes[side.entries]
            self.values[f"{side.slot}_family"][:] = side.family[side.entries]
        clusters = adjectives.clusters[adjectives.entries], nouns.clusters[nouns.entries]
        self.values["langmod"][:] = self.phrases.space.langmod[clusters]
        self.values["langmod"][~self.phrases.known] = np.nan
        for side, other in ((adjectives, nouns), (nouns, adjectives)):
            for block in blocks(len(side.entries), 16 * _BLOCK):
                self.values[f"themefit_{side.slot}"][block] = cosines(
                    side.vectors[side.entries[block]], other.typical_partners[other.entries[block]]
                )

    def _score_vectors(self, chosen: np.ndarray) -> None:
        for model in self.phrases.models:
            composed, nouns = self.phrases.compose(model, chosen)
            length = lengths(composed)
            real = length > 0
            # Words with no context in common have a product of length 0: a value, not a gap.
            self.values[f"vlength_{model}"][chosen] = np.where(
                real | (model != "lf"), length, np.nan
            )
            self.values[f"cosine_{model}"][chosen] = cosines(composed, nouns)
            if self._neighbourhoods and real.any():
                found = self.phrases.neighbourhoods(model, composed[real])
                self.values[f"density_{model}"][chosen[real]] = found.density
                self.values[f"isolation_{model}"][chosen[real]] = found.isolation
                if len(self.phrases.known) == 1:
                    self.nearest[model] = found

    def notes(self, number: int) -> str:
        """Why some of a phrase's predictors are empty."""
        phrases, space = self.phrases, self.phrases.space
        sides = [(side, side.entries[number]) for side in (phrases.adjectives, phrases.nouns)]
        if not phrases.known[number]:
            return " ".join(side.why_unknown(at) for side, at in sides if not side.known[at])
        adjective, noun = (side.texts[at] for side, at in sides)
        lf = (
            f"No lf: the lexical function needs {space.settings.lf_examples} frequent phrases "
            f"with '{adjective}' to learn from."
            if len(space.phrases)
            else NO_PHRASE_ROWS
        )
        mult = NO_FULL_SPACE if space.imported else "No mult: the words share no context."
        reasons = {
            "langmod": f"No LANGMOD: no adjective like '{adjective}' occurs with a noun.",
            "themefit_adjective": f"No THEMEFIT adjective: '{noun}' occurs with no adjective row.",
            "themefit_noun": f"No THEMEFIT noun: '{adjective}' occurs with no noun row.",
            "cosine_mult": mult,
            "cosine_lf": lf,
        }
        return " ".join(why for name, why in reasons.items() if np.isnan(self.values[name][number]))
