"""A space against human judgments: Tables B1 and C1 of Vecchi et al."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import vstack

from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokenizer import normalise
from phraselab.semantics import composition
from phraselab.semantics.evaluation_sets import EvaluationSet, Similarities, WordCategories
from phraselab.semantics.lexicon import SpaceWords, split_phrase
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.space import Space
from phraselab.semantics.vectors import blocks, cosines

# One line of a result: `value` is Spearman's ρ or purity, None if too little is covered.
Figure = dict[str, Any]
_TAGGED = re.compile(r"(.+)-([njvr])")
_BLOCK = 500


def evaluate(space: Space, store: TokenStore, judged: EvaluationSet) -> dict[str, Any]:
    """The kind of set, its headline figure with its coverage, and every figure under `figures`."""
    if isinstance(judged, WordCategories):
        kind, statistic, figures = "categories", "purity", _categories(space, store, judged)
    elif judged.of_phrases:
        kind, statistic, figures = "phrases", "spearman", _phrases(space, store, judged)
    else:
        kind, statistic, figures = "words", "spearman", _words(space, store, judged)
    first = figures[0]
    headline = {statistic: first["value"], "covered": first["covered"], "total": first["total"]}
    return {"kind": kind, **headline, "figures": figures}


def spearman(model: np.ndarray, human: np.ndarray) -> float | None:
    """Spearman's rho over the entries that the model has a value for. Ties share a mean rank."""
    known = ~np.isnan(model)
    if known.sum() < 3 or np.ptp(model[known]) == 0 or np.ptp(human[known]) == 0:
        return None
    return float(np.corrcoef(_ranked(model[known]), _ranked(human[known]))[0, 1])


def _ranked(values: np.ndarray) -> np.ndarray:
    # scipy.stats would take longer to import than a whole evaluation takes.
    ordered = np.sort(values)
    return np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")


def _correlation(label: str, model: np.ndarray, human: np.ndarray, group: str = "") -> Figure:
    covered = int((~np.isnan(model)).sum())
    value = spearman(model, human)
    return {"group": group, "label": label, "value": value, "covered": covered, "total": len(model)}


def _word_spaces(space: Space, store: TokenStore, words: Sequence[str]) -> tuple[dict, np.ndarray]:
    """The words' vectors in each space, and each word's row in them.

    A word counts as a noun unless it is marked `-j` or is more often an adjective.
    """
    texts = [normalise(word).lower() for word in words]
    tagged = [_TAGGED.fullmatch(text) for text in texts]
    marks = [match[2] for match in tagged if match] if all(tagged) else []
    if marks:
        texts = [text[:-2] for text in texts]
        adjectival = np.array(marks) == "j"
    else:
        ids = store.lemmas.ids(texts)
        adjectival = (ids >= 0) & (store.lemmas.tags[ids] == Tag.ADJ)
    adjectives, nouns = (
        SpaceWords(space, store, [texts[at] for at in np.flatnonzero(chosen)], slot)
        for slot, chosen in (("adjective", adjectival), ("noun", ~adjectival))
    )
    entries = np.empty(len(texts), np.int64)
    entries[adjectival] = adjectives.entries
    entries[~adjectival] = len(adjectives.texts) + nouns.entries
    spaces = {"Reduced space": np.vstack([adjectives.vectors, nouns.vectors])}
    if not space.imported:
        spaces["Full space"] = vstack([adjectives.full, nouns.full], format="csr")
    return spaces, entries


def _dense(vectors: Any, rows: np.ndarray) -> np.ndarray:
    return vectors[rows] if isinstance(vectors, np.ndarray) else vectors[rows].toarray()


def _row_cosines(vectors: Any, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    pieces = blocks(len(left), _BLOCK)
    return np.concatenate(
        [cosines(_dense(vectors, left[b]), _dense(vectors, right[b])) for b in pieces]
    )


def _words(space: Space, store: TokenStore, judged: Similarities) -> list[Figure]:
    spaces, entries = _word_spaces(space, store, judged.left + judged.right)
    left, right = entries.reshape(2, -1)
    return [
        _correlation(label, _row_cosines(vectors, left, right), np.array(judged.ratings))
        for label, vectors in spaces.items()
    ]


def _phrases(space: Space, store: TokenStore, judged: Similarities) -> list[Figure]:
    """Composed phrases (Table C1), then the phrases' own rows (Table B1), for each group."""
    split = [split_phrase(store, text) or ("", "") for text in judged.left + judged.right]
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(split))}
    sides = np.array([numbers[pair] for pair in split]).reshape(2, -1)
    (left, right), rated = np.unique(sides, axis=1, return_inverse=True)
    phrases = Phrases(space, store, list(numbers))

    def composed(model: str, chosen: np.ndarray) -> np.ndarray:
        if model == "even":
            return composition.add(*phrases.words(chosen), 0.5) * phrases.known[chosen, None]
        return phrases.compose(model, chosen)[0]

    labels = {"add": "Weighted add", "even": "Add", "mult": "Mult", "dil": "Dil", "lf": "Lf"}
    found = {
        label: np.concatenate(
            [
                cosines(composed(model, left[block]), composed(model, right[block]))
                for block in blocks(len(left), _BLOCK)
            ]
        )
        for model, label in labels.items()
        if model in (*phrases.models, "even")
    }
    rows = phrases.observed_rows()
    observed = {"reduced": space.vectors} | ({} if space.imported else {"full": space.full})
    for name, vectors in observed.items():
        values = _row_cosines(vectors, rows[left], rows[right])
        values[(rows[left] < 0) | (rows[right] < 0)] = np.nan
        found[f"Observed phrases, {name} space"] = values

    ratings, groups = np.array(judged.ratings), np.array(judged.groups)
    return [
        _correlation(label, values[rated][groups == group], ratings[groups == group], group)
        for group in dict.fromkeys(judged.groups)
        for label, values in found.items()
    ]


def _categories(space: Space, store: TokenStore, judged: WordCategories) -> list[Figure]:
    spaces, entries = _word_spaces(space, store, judged.words)
    known = spaces["Reduced space"].any(axis=1)[entries]
    categories = np.unique(np.array(judged.categories)[known], return_inverse=True)[1]
    coverage = {"covered": int(known.sum()), "total": len(known)}
    return [
        {"group": "", "label": label, "value": _purity(_dense(vectors, entries[known]), categories)}
        | coverage
        for label, vectors in spaces.items()
    ]


def _purity(vectors: np.ndarray, categories: np.ndarray) -> float | None:
    """The share of words in their cluster's commonest category.

    Clusters come from repeated bisection and a global refinement, as CLUTO's do.
    """
    if len(set(categories)) < 2:
        return None
    count = min(int(categories.max()) + 1, len(np.unique(vectors, axis=0)))
    if vectors.shape[1] > len(vectors):  # the same distances in fewer dimensions
        vectors = np.transpose(np.linalg.qr(vectors.T, "r"))
    clusters = _bisect(vectors.astype(float), count)
    shared = np.zeros((count, categories.max() + 1))
    np.add.at(shared, (clusters, categories), 1)
    return float(shared.max(axis=1).sum() / len(categories))


def _bisect(vectors: np.ndarray, count: int) -> np.ndarray:
    """Each row's cluster: split the loosest in two until there are `count`, then refine all."""
    from scipy.cluster.vq import kmeans, vq

    def split(rows: np.ndarray) -> list[np.ndarray]:
        distinct = np.unique(rows, axis=0)
        starts = (chance.choice(distinct, 2, replace=False) for _ in range(10))
        sides = (vq(rows, kmeans(rows, start)[0])[0] == 0 for start in starts)
        return min(([rows[s], rows[~s]] for s in sides), key=lambda two: sum(map(spread, two)))

    def spread(rows: np.ndarray) -> float:
        return float(rows.var(axis=0).sum() * len(rows)) if (rows != rows[:1]).any() else 0.0

    chance, groups = np.random.default_rng(0), [vectors]
    for _ in range(count - 1):
        groups.sort(key=spread)
        if not spread(groups[-1]):
            break
        groups += filter(len, split(groups.pop()))
    centres = kmeans(vectors, np.array([rows.mean(axis=0) for rows in groups]))[0]
    return vq(vectors, centres)[0]
