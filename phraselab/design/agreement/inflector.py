"""From an adjective's and a noun's lemmas to the phrase that people are shown."""

from collections.abc import Collection, Hashable, Sequence

import numpy as np
from scipy import sparse

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.design.agreement.by_company import by_company
from phraselab.design.agreement.by_features import by_features, shared_features
from phraselab.design.agreement.observed import Paradigms, seen_nouns, seen_phrases

FEWEST_INFLECTED = 0.1  # of the adjectives in phrases, in a language where they agree
_NOTES = {
    "features": "Phrases are in the corpus's word order, in forms that agree by its features.",
    "company": "The corpus has no features such as gender, so an adjective's form was matched to "
    "the endings that its noun is seen with. That is less sure: read the phrases.",
    "": "The corpus shows no inflected adjectives, so phrases are made of its lemmas. If they "
    "should agree, add it again with lemmas and features, as CoNLL-U or through spaCy.",
}


class Inflector:
    """Writes phrases from lists of lemmas, with their capitals, and with no `banned` word.

    `basis` is what forms are matched by: "features", "company", or "" if lemmas serve as they are.
    """

    def __init__(
        self,
        store: TokenStore,
        adjectives: Sequence[str],
        nouns: Sequence[str],
        banned: Collection[str] = (),
    ) -> None:
        self.grammar, self.adjectives, self.nouns = grammar_of(store), adjectives, nouns
        self.basis, found = _paradigms(store, [noun.lower() for noun in nouns])
        self.has_cases, reader = found.has_cases, self.grammar.reader
        # A form that is clipped, or would be read back as another word's, is of no use.
        self.adjective_forms, self.noun_forms = (
            {
                listed: {
                    slot: _cased(form, listed)
                    for slot, form in paradigms.get(listed.lower(), {}).items()
                    if entries.get(form, [""])[0] == listed.lower()
                    if form not in banned and not form.endswith(("'", ".", "-"))
                }
                for listed in words
            }
            for words, paradigms, entries in (
                (adjectives, found.adjectives, reader.adjectives),
                (nouns, found.nouns, reader.nouns),
            )
        )

    def known(self) -> np.ndarray:
        """Whether `phrase` can write each adjective (rows) with each noun."""
        known = np.ones((len(self.adjectives), len(self.nouns)), bool)
        if not self.basis:
            return known
        slots = {slot for forms in self.noun_forms.values() for slot in forms}
        column = {slot: number for number, slot in enumerate(slots)}
        left, right = (_incidence(f, column) for f in (self.adjective_forms, self.noun_forms))
        known = (left @ right.T).toarray() > 0
        # Only words that can each be the other's part of speech may be read the wrong way round.
        reader = self.grammar.reader
        rows, columns = (
            [
                at
                for at, forms in enumerate(side.values())
                if any(f.lower() in other for f in forms.values())
            ]
            for side, other in (
                (self.adjective_forms, reader.nouns),
                (self.noun_forms, reader.adjectives),
            )
        )
        for row, at in np.argwhere(known[np.ix_(rows, columns)]).tolist():
            text = self.phrase(self.adjectives[rows[row]], self.nouns[columns[at]])
            known[rows[row], columns[at]] = bool(text)
        return known

    def phrase(self, adjective: str, noun: str, noun_form: str = "") -> str:
        """The phrase as it is cited, with `noun_form` if that fits; empty if no forms are known."""
        if not self.basis:
            return self._joined(adjective, adjective, noun)
        forms = self.adjective_forms[adjective]
        fitting = [(forms[s], form) for s, form in self.noun_forms[noun].items() if s in forms]
        if not fitting:
            return ""
        text = self._joined(adjective, *max(fitting, key=lambda two: two[1].lower() == noun_form))
        return text if self.grammar.reader.split(text) == (adjective.lower(), noun.lower()) else ""

    def attested(self, adjective: str, noun: str, usual: tuple[str, str]) -> str:
        """A phrase that occurs, as near to its `usual` forms as a phrase on its own can be."""
        if self.basis == "features" or self.has_cases:
            return self.phrase(adjective, noun, usual[1])
        return self._joined(adjective, _cased(usual[0], adjective), _cased(usual[1], noun))

    def notes(self, left_out: int) -> list[str]:
        """What the researcher should know about how the phrases were written."""
        notes = [] if self.grammar.english else [_NOTES[self.basis]]
        if self.has_cases:
            notes.append(
                "This language seems to have cases, so many of these phrases may not agree. "
                "Add the corpus again with features, as CoNLL-U or through spaCy."
            )
        if left_out:
            pairs = "1 pair was" if left_out == 1 else f"{left_out:,} pairs were"
            notes.append(f"{pairs} left out, since the corpus shows no forms that agree.")
        return notes

    def _joined(self, lemma: str, adjective: str, noun: str) -> str:
        return " ".join(self.grammar.order.arrange(lemma, adjective, noun))


def _paradigms(store: TokenStore, nouns: list[str]) -> tuple[str, Paradigms]:
    grammar = grammar_of(store)
    if grammar.english:
        return "", Paradigms({}, {})
    if len(store.feature_sets) > 1 and shared_features(seen := seen_phrases(store, featured=True)):
        return "features", by_features(seen, seen_nouns(store, nouns), grammar.order)
    seen = seen_phrases(store, featured=False)
    inflected = sum(phrase.times for phrase in seen if phrase.form != phrase.lemma)
    if inflected > FEWEST_INFLECTED * sum(phrase.times for phrase in seen):
        return "company", by_company(seen, nouns, grammar.reader.nouns)
    return "", Paradigms({}, {})


def _cased(form: str, listed: str) -> str:
    return form.capitalize() if listed[0].isupper() else form


def _incidence(
    words: dict[str, dict[Hashable, str]], column: dict[Hashable, int]
) -> sparse.csr_array:
    own = [[column[slot] for slot in forms if slot in column] for forms in words.values()]
    starts = np.cumsum([0, *map(len, own)])
    columns = np.array([at for row in own for at in row], np.int64)
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(own), len(column)))
