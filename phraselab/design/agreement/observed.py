"""The forms in which a corpus's adjectives and nouns are seen, alone and together."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tags import Tag

MOST_ADJECTIVES = 5000  # the commonest show which endings there are
_DETERMINER = re.compile(r"(?!.*Definite=Ind).*\b(PronType|Definite|Poss|Case|Gender)=")
_INSIDE_A_PHRASE = (Tag.ADJ, Tag.ADV, Tag.NUM, Tag.PUNCT)  # "der sehr große, alte Mann"
_LOOK_BACK = 4
Ending = tuple[str, str]  # what a form takes off its lemma, and what it adds


@dataclass(frozen=True)
class Paradigms:
    """Each lemma's forms by slot. An adjective and a noun agree in a slot that both have.

    A noun's slots are in order of preference.
    """

    adjectives: dict[str, dict[Hashable, str]]
    nouns: dict[str, dict[Hashable, str]]
    has_cases: bool = False  # so it seems, though no features say which form is in which


class SeenPhrase(NamedTuple):
    """An adjective's form beside nouns of one kind. Words are in lower case."""

    lemma: str
    form: str
    features: str
    noun: str  # its first letter where the corpus has features, else its whole form
    noun_features: str
    plain: bool  # no determiner came before, or an indefinite one
    times: int

    @property
    def ending(self) -> Ending:
        return ending_of(self.lemma, self.form)


def ending_of(lemma: str, form: str) -> Ending:
    """How a form differs from its lemma: "nativa" has ("o", "a")."""
    differing = (at for at, (a, b) in enumerate(zip(lemma, form, strict=False)) if a != b)
    shared = next(differing, min(len(lemma), len(form)))
    return lemma[shared:], form[shared:]


def initial(word: str) -> str:
    """A word's first letter, without its accents."""
    return unicodedata.normalize("NFD", word[:1])[:1]


def seen_phrases(store: TokenStore, *, featured: bool) -> list[SeenPhrase]:
    """The phrases in the sampled shards: with their features, or else with their nouns."""
    grammar, tables = grammar_of(store), []
    rarest = store.lemmas.with_tag(Tag.ADJ)[:MOST_ADJECTIVES].max(initial=0)
    determiners = np.array([not featured or bool(_DETERMINER.match(s)) for s in store.feature_sets])
    for index in grammar.sample():
        shard, features = store.shard(index), store.features(index) if featured else None
        if features is None:
            features = np.zeros(0 if featured else len(shard.forms), np.uint8)
        adjectives, nouns = grammar.phrases_in(shard)
        kept = (shard.lemmas[adjectives] <= rarest) & (len(features) > 0)
        adjectives, nouns = adjectives[kept], nouns[kept]
        words, noun_ids = np.unique(store.word_of_form[shard.forms[nouns]], return_inverse=True)
        texts = store.words.texts(words)
        before, tags = _word_before(store, shard, np.minimum(adjectives, nouns))
        columns = [
            shard.lemmas[adjectives],
            store.word_of_form[shard.forms[adjectives]],
            features[adjectives],
            np.array([*map(initial, texts)] if featured else texts, object)[noun_ids],
            features[nouns],
            (tags != Tag.OTHER) | ~determiners[features[before]],
        ]
        tables.append(columns)
    lemmas, forms, own, nouns, others, plain, times = _counted(tables)
    sets = np.array(store.feature_sets, object)
    rows = (store.lemmas.texts(lemmas), store.words.texts(forms), sets[own], nouns, sets[others])
    return list(map(SeenPhrase, *rows, plain.tolist(), times.tolist()))


def _word_before(store: TokenStore, shard: Shard, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position and tag of what opens each phrase. A sentence's start counts as punctuation."""
    starts = shard.starts[np.searchsorted(shard.starts, at, "right") - 1]
    tags = np.full(len(at), Tag.ADJ)
    for _ in range(_LOOK_BACK):
        at = at - np.isin(tags, _INSIDE_A_PHRASE)
        found = store.lemmas.tags[shard.lemmas.take(at, mode="clip")]
        tags = np.where(at >= starts, found, Tag.PUNCT)
    return np.maximum(at, 0), tags


def seen_nouns(store: TokenStore, lemmas: Sequence[str]) -> list[tuple[str, str, str, int]]:
    """(lemma, form in lower case, features, times) for these nouns, the commonest first."""
    wanted = np.zeros(len(store.lemmas) + 1, bool)
    wanted[store.lemmas.ids(lemmas, Tag.NOUN)] = True
    tables = []
    for index in grammar_of(store).sample():
        if (features := store.features(index)) is not None:
            shard = store.shard(index)
            at = np.flatnonzero(wanted.take(shard.lemmas))
            tables.append([shard.lemmas[at], store.word_of_form[shard.forms[at]], features[at]])
    ids, words, sets, times = _counted(tables)
    texts = store.lemmas.texts(ids), store.words.texts(words)
    return list(zip(*texts, [store.feature_sets[at] for at in sets], times.tolist(), strict=True))


class UsualForms:
    """For some pairs of lemmas, the two lower-case forms that they most often have together."""

    def __init__(self, store: TokenStore, pairs: Sequence[tuple[str, str]]) -> None:
        self.store, self.number = store, {pair: number for number, pair in enumerate(pairs)}
        adjectives, nouns = (
            store.lemmas.ids([pair[side].lower() for pair in pairs], tag)
            for side, tag in enumerate((Tag.ADJ, Tag.NOUN))
        )
        keys = pd.Index(adjectives * len(store.lemmas) + nouns)

        def forms_in(shard: Shard) -> list[np.ndarray]:
            places = np.stack(grammar_of(store).phrases_in(shard))
            first, second = shard.lemmas[places].astype(np.int64)
            numbers = keys.get_indexer(pd.Index(first * len(store.lemmas) + second))
            kept = numbers >= 0
            return [numbers[kept], *store.word_of_form[shard.forms[places[:, kept]]]]

        numbers, *words, _ = _counted(map(forms_in, store.shards()))
        self.words = np.zeros((len(pairs), 2), np.int64)
        self.words[numbers[::-1]] = np.stack(words, axis=1)[::-1]  # the commonest comes last

    def __getitem__(self, pair: tuple[str, str]) -> tuple[str, str]:
        adjective, noun = self.store.words.texts(self.words[self.number[pair]])
        return adjective, noun


def _counted(tables: Iterable[list[np.ndarray]]) -> list[np.ndarray]:
    """The columns of the tables' distinct rows and last their counts, the commonest first."""
    counts = pd.concat([pd.DataFrame(dict(enumerate(t))).value_counts(sort=False) for t in tables])
    totals = counts.groupby(level=list(range(counts.index.nlevels))).sum()
    rows = totals.sort_values(ascending=False, kind="stable").reset_index()
    return [column.to_numpy() for _, column in rows.items()]
