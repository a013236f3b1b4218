"""The pool that sources and candidates come from: short, whole sentences in the register."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from phraselab.corpus.spelling import as_written
from phraselab.corpus.store import Shard, TokenStore
from phraselab.corpus.tags import Tag
from phraselab.design.candidate_sets import LARGEST_POOL, SMALLEST_POOL
from phraselab.design.register import AUXILIARIES
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.index import is_word, wording

FEWEST_WORDS = 3
PADDING = 2  # added to a sentence's length, or the shortest would have the highest shares by luck
WORD_LIMITS = (10, 20, 40)  # a higher limit is used only if the lower gives too few sentences
MOST_ALIKE = 3  # sentences with just the same register lemmas, lest one idiom fill the pool
_LOOKED_AT = 30  # times the pool's size

_QUOTES = "\"'“”‘’«» "
_DEBRIS = re.compile(r"[^\w\s,.!?'’-]|_|--|\.\.|[.!?].|\s['’]|[^s]['’](?!\w)")
_ARTICLES = frozenset(["a", "an", "the"])
_NOT_BEFORE_A_VERB = _ARTICLES | {"to", "of", "and", "or"}
_CANNOT_BEGIN = frozenset(
    [
        "and",
        "or",
        "nor",
        "but",
        "which",
        "because",
        "than",
        "whom",
        "to",
        "of",
        "for",
        "from",
        "see",
    ]
)


@dataclass(frozen=True)
class Pool:
    sentences: list[str]
    min_share: float  # register lemmas over (words + PADDING)
    most_words: int


def distinct(sentences: Iterable[str], without: Iterable[str] = ()) -> list[str]:
    """Each sentence that has words, once. Case and punctuation do not make one different."""
    first: dict[tuple[str, ...], str] = {}
    for sentence in sentences:
        first.setdefault(wording(sentence), sentence)
    excluded = {(), *map(wording, without)}
    return [sentence for words, sentence in first.items() if words not in excluded]


def select_pool(
    store: TokenStore,
    register: Sequence[str],
    size: int = 1000,
    struck: Iterable[str] = (),
    progress: Progress = silent,
) -> Pool:
    """The `size` sentences with the highest share of register lemmas, or as many as there are."""
    if not SMALLEST_POOL <= size <= LARGEST_POOL:
        raise InputError(f"A pool holds from {SMALLEST_POOL} to {LARGEST_POOL:,} sentences.")
    wanted = store.lemmas.matching(lemma.strip().lower() for lemma in register)
    if not len(wanted):
        raise InputError("No lemma of the register occurs in this corpus.")
    traits = _Traits(store, wanted)
    parts = []
    for number, shard in enumerate(store.shards()):
        progress(number / store.shard_count, "Selecting sentences")
        parts.append(traits.of_sentences(shard).assign(shard=number))
    found = pd.concat(parts).sort_values(["share", "words"], ascending=False, kind="stable")

    excluded = set(map(wording, struck))
    for most_words in WORD_LIMITS:
        short = found[found["words"] <= most_words].head(_LOOKED_AT * size)
        chosen = _choose(_whole_sentences(store, short, traits), size, excluded)
        if len(chosen) == size:
            break
    if len(chosen) < SMALLEST_POOL:
        raise InputError(
            f"Only {len(chosen)} whole sentences of this corpus use the register, and "
            f"{SMALLEST_POOL} are needed. Widen the register, or upload a pool of sentences."
        )
    return Pool(list(chosen), min(chosen.values()), most_words)


class _Traits:
    """What each lemma adds to its sentence, in 16-bit fields, so one sum counts them all."""

    FIELDS = ("words", "hits", "verbs", "faults")

    def __init__(self, store: TokenStore, register: np.ndarray) -> None:
        tags = store.lemmas.tags
        fields = np.zeros((len(tags), len(self.FIELDS)), np.uint16)
        fields[:, 0] = tags != Tag.PUNCT
        fields[register, 1] = 1
        fields[:, 2] = tags == Tag.VERB
        fields[store.lemmas.matching(AUXILIARIES), 2] = 1
        fields[store.lemmas.matching(SENSITIVE_WORDS), 3] = 1
        if not fields[:, 2].any():  # the corpus's tagset marks no verbs
            fields[:, 2] = 1
        self.in_register = fields[:, 1] > 0
        self.is_verb = fields[:, 2] > 0
        self._packed = fields.view(np.uint64)[:, 0]

    def of_sentences(self, shard: Shard) -> pd.DataFrame:
        """The shard's sentences that are short enough, have a verb and use the register."""
        if len(shard.starts) < 2:
            return pd.DataFrame()
        sums = np.add.reduceat(self._packed[shard.lemmas], shard.starts[:-1])
        words, hits, verbs, faults = sums.view(np.uint16).reshape(-1, len(self.FIELDS)).T
        short = (words >= FEWEST_WORDS) & (np.diff(shard.starts) <= WORD_LIMITS[-1])
        rows = np.flatnonzero(short & (hits > 0) & (verbs > 0) & (faults == 0))
        return pd.DataFrame(
            {"number": rows, "words": words[rows], "share": hits[rows] / (words[rows] + PADDING)}
        )


class _Sentence(NamedTuple):
    text: str
    share: float
    gist: tuple[str, ...]  # its lemmas but articles: the same for near-duplicates
    register_lemmas: frozenset[int]


def _whole_sentences(
    store: TokenStore, found: pd.DataFrame, traits: _Traits
) -> Iterator[_Sentence]:
    shards = list(store.shards())
    spellings = [store.spelling(index) for index in range(store.shard_count)]
    cased = len(store.forms) > len(store.words)
    stops = store.words.counts[store.words.matching(".!?")].sum()
    punctuated = 4 * stops > store.sentences
    for number, shard, share in found[["number", "shard", "share"]].itertuples(index=False):
        tokens = slice(*shards[shard].starts[number : number + 2])
        ids = shards[shard].lemmas[tokens]
        forms, lemmas = store.forms.texts(shards[shard].forms[tokens]), store.lemmas.texts(ids)
        text = "".join(as_written(forms, tokens.start, spellings[shard])).strip(_QUOTES)
        whole = is_whole(text, cased=cased, punctuated=punctuated)
        if whole and _has_clause(forms, lemmas, traits.is_verb[ids]):
            gist = tuple(lemma for lemma in lemmas if is_word(lemma) and lemma not in _ARTICLES)
            yield _Sentence(text, share, gist, frozenset(ids[traits.in_register[ids]].tolist()))


def is_whole(text: str, *, cased: bool = True, punctuated: bool = True) -> bool:
    """Whether `text` looks like one sentence, not a heading, a caption or part of a quotation."""
    words = wording(text)
    if len(set(words)) < FEWEST_WORDS or _DEBRIS.search(text) or words[0] in _CANNOT_BEGIN:
        return False
    capitals = sum(word[0].isupper() and word != "I" for word in text.split()[1:])
    if cased and (text[0].islower() or 2 * capitals >= len(words) - 1):
        return False
    return not punctuated or text[-1] in ".!?"


def _has_clause(forms: list[str], lemmas: list[str], verbs: np.ndarray) -> bool:
    """Whether some verb could be finite: a bare one first (a command), or one after a subject."""
    words = [
        (f.lower(), lemma, verb)
        for f, lemma, verb in zip(forms, lemmas, verbs, strict=True)
        if is_word(f)
    ]
    form, lemma, verb = words[0]
    if verb and lemma not in AUXILIARIES and not form.endswith("ing"):
        return form == lemma
    return any(
        verb and not form.endswith("ing") and before[0] not in _NOT_BEFORE_A_VERB
        for before, (form, _, verb) in pairwise(words)
    )


def _choose(
    sentences: Iterable[_Sentence], size: int, struck: set[tuple[str, ...]]
) -> dict[str, float]:
    chosen: dict[str, float] = {}
    seen: set[tuple[str, ...]] = set()
    alike: Counter[frozenset[int]] = Counter()
    for text, share, gist, register_lemmas in sentences:
        words = wording(text)
        if words in struck or seen & {words, gist} or alike[register_lemmas] == MOST_ALIKE:
            continue
        seen |= {words, gist}
        alike[register_lemmas] += 1
        chosen[text] = float(share)
        if len(chosen) == size:
            break
    return chosen
