"""Candidate sets as Washtell made them: each measure's nearest sentences, and random controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phraselab.design.candidate_sets import (
    CONTROL,
    LARGEST_POOL,
    MOST_OPTIONS,
    SMALLEST_POOL,
    CandidateSet,
    agreement,
)
from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.index import wording
from phraselab.semantics.sentences.measure import Measure, stages
from phraselab.semantics.sentences.uploaded import OwnMethod

PICKS = 2  # by each method, for each source


@dataclass(frozen=True)
class MethodPicks:
    """One method's candidates for each source, best first, and the best one's score or NaN."""

    candidates: list[list[str]]
    top_score: np.ndarray


@dataclass(frozen=True)
class Selection:
    sets: list[CandidateSet]  # those kept, the most confident first
    agreement: list[dict[str, Any]]  # first, second (methods), before, after (shares of picks)
    notes: list[str]


def choose_candidates(
    pool: Sequence[str],
    measures: Sequence[Measure],
    own_methods: Sequence[OwnMethod] = (),
    keep: float = 0.5,
    seed: int = 0,
    progress: Progress = silent,
) -> Selection:
    """Every sentence of `pool`, which holds no repeats, is a source; the best `keep` are kept."""
    names = [*(measure.name for measure in measures), *(method.name for method in own_methods)]
    _check(pool, names, keep, seed)
    own = {method.name: _own_picks(method, pool) for method in own_methods}
    picks = {
        measure.name: nearest(measure.matrix(pool, stage), pool)
        for measure, stage in stages(measures, progress)
    }
    picks |= own | {CONTROL: _controls(pool, seed)}
    sets = [
        CandidateSet.merge(
            source,
            ((text, [name]) for name, each in picks.items() for text in each.candidates[row]),
        )
        for row, source in enumerate(pool)
    ]
    order = by_confidence([each.top_score for each in picks.values()])
    kept = [sets[row] for row in order[: max(round(keep * len(pool)), 1)]]
    after = agreement(kept)
    return Selection(
        sets=kept,
        agreement=[
            {"first": pair[0], "second": pair[1], "before": share, "after": after.get(pair)}
            for pair, share in agreement(sets).items()
        ],
        notes=[
            f"{name} has no candidate for {missing:,} of the {len(pool):,} sentences."
            for name, each in picks.items()
            if (missing := each.candidates.count([]))
        ],
    )


def _check(pool: Sequence[str], names: list[str], keep: float, seed: int) -> None:
    if not SMALLEST_POOL <= len(pool) <= LARGEST_POOL:
        raise InputError(
            f"A pool needs from {SMALLEST_POOL} to {LARGEST_POOL:,} different sentences, "
            f"not {len(pool):,}."
        )
    if not 0 < keep <= 1:
        raise InputError("The share of sources to keep must be above 0 and at most 1.")
    if seed < 0:
        raise InputError("The seed cannot be negative.")
    if len(set(names)) < len(names):
        raise InputError(f"Two methods are named “{max(names, key=names.count)}”.")
    if PICKS * (len(names) + 1) > MOST_OPTIONS:
        raise InputError(f"A study can compare {MOST_OPTIONS // PICKS - 1} methods at most.")


def nearest(similarity: np.ndarray, pool: Sequence[str]) -> MethodPicks:
    """Uses up `similarity`. A tie goes to the earlier sentence, and NaN is never picked."""
    np.nan_to_num(similarity, copy=False, nan=-np.inf)
    np.fill_diagonal(similarity, -np.inf)
    rows = np.arange(len(pool))
    top = similarity.max(axis=1)
    candidates: list[list[str]] = [[] for _ in pool]
    for _ in range(PICKS):
        best = similarity.argmax(axis=1)
        for row in np.flatnonzero(similarity[rows, best] > -np.inf):
            candidates[row].append(pool[best[row]])
        similarity[rows, best] = -np.inf
    return MethodPicks(candidates, np.where(top > -np.inf, top, np.nan))


def _own_picks(method: OwnMethod, pool: Sequence[str]) -> MethodPicks:
    """Texts are matched whatever their case and punctuation.

    Scores choose within the pool, as the measures do. Choices may name any sentence.
    """
    by_words = {wording(text): text for text in pool}
    named = {text for source, row in method.scores.items() for text in (source, *row)}
    in_pool = {text: by_words.get(wording(text)) for text in named}
    scores: dict[str, dict[str, float]] = {source: {} for source in pool}
    for written, row in method.scores.items():
        if source := in_pool[written]:
            for text, score in row.items():
                if in_pool[text] != source and (in_pool[text] or not method.graded):
                    scores[source].setdefault(in_pool[text] or text, score)
    if not any(scores.values()):
        raise InputError(f"The method “{method.name}” has nothing for the sentences of the pool.")
    rows = scores.values()
    top = [max(row.values()) if row and method.graded else np.nan for row in rows]
    return MethodPicks(
        [sorted(row, key=row.__getitem__, reverse=True)[:PICKS] for row in rows], np.array(top)
    )


def _controls(pool: Sequence[str], seed: int) -> MethodPicks:
    chance = np.random.default_rng(seed)
    steps = (1 + chance.choice(len(pool) - 1, PICKS, replace=False) for _ in pool)
    candidates = [[pool[other] for other in (row + s) % len(pool)] for row, s in enumerate(steps)]
    return MethodPicks(candidates, np.full(len(pool), np.nan))


def by_confidence(top_scores: Sequence[np.ndarray]) -> list[int]:
    """Sources by the best rank that any method's top score has among that method's top scores."""
    ranks = pd.DataFrame(np.column_stack(top_scores)).rank(ascending=False, method="min")
    return np.lexsort((ranks.mean(axis=1), ranks.min(axis=1))).tolist()
