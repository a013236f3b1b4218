"""A rank-ordered logit of first and second place, to test whether one measure beats another.

An option's utility u is a sum of effects: one for each measure that chose it (a random control
has none), one for each further measure that shares it, and one for its place on the screen.
The first place is drawn with probability exp(u) / sum(exp(u)), the second likewise from the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from phraselab.design.candidate_sets import CONTROL
from phraselab.stats.multiplicity import holm
from phraselab.stats.rankings import Clusters, Rankings, membership

FEWEST_ANSWERS = 30
FEWEST_CLUSTERS = 3
LAST_POSITION = 10  # later places on the screen share one effect
SHARED = "each further measure"
_RUNAWAY = 12.0  # an effect this large means that the likelihood has no maximum
_MOST_STEPS = 40
_BLOCK = 2048  # answers at a time, to stay in the processor's cache


@dataclass(frozen=True)
class RankedFit:
    estimate: np.ndarray
    loglik: float
    converged: bool
    influence: np.ndarray  # [answer, effect]: each answer's part in the estimate's error
    covariance: np.ndarray  # if answers were independent


def fit_ranked(
    features: np.ndarray,
    size: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    start: np.ndarray | None = None,
) -> RankedFit:
    """Maximum likelihood by Newton's method; `features` is [answer, option, effect]."""
    estimate = np.zeros(features.shape[2]) if start is None else start
    step = np.zeros_like(estimate)
    best, converged = -np.inf, False
    for _ in range(_MOST_STEPS):
        loglik, scores, information = _derivatives(estimate, features, size, first, second)
        if loglik < best - 1e-9:
            step = step / 2
            estimate = estimate - step
            continue
        best = loglik
        inverse = np.linalg.pinv(information, hermitian=True)
        step = inverse @ scores.sum(axis=0)
        converged = bool(np.abs(step).max(initial=0) < 1e-6)
        if converged or np.abs(estimate).max() > _RUNAWAY:
            break
        estimate = estimate + step
    return RankedFit(estimate, best, converged, scores @ inverse, inverse)


def _derivatives(
    estimate: np.ndarray,
    features: np.ndarray,
    size: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    answers, width, effects = features.shape
    loglik, scores, information = 0.0, np.zeros((answers, effects)), np.zeros((effects, effects))
    for start in range(0, answers, _BLOCK):
        block = slice(start, start + _BLOCK)
        x = features[block].astype(float)
        flat, rows = x.reshape(len(x) * width, effects), np.arange(len(x))
        utility = (flat @ estimate).reshape(-1, width)
        weight = np.exp(utility) * (np.arange(width) < size[block, None])
        exposure = np.zeros_like(weight)
        for chosen in (first[block], second[block]):
            probability = weight / weight.sum(axis=1, keepdims=True)
            mean = (probability[:, None, :] @ x)[:, 0]
            loglik += np.log(probability[rows, chosen]).sum()
            scores[block] += x[rows, chosen] - mean
            information -= mean.T @ mean
            exposure += probability
            weight[rows, chosen] = 0
        information += (flat * exposure.reshape(-1, 1)).T @ flat
    return float(loglik), scores, information


def _by_candidate(fit: RankedFit, features: np.ndarray, rankings: Rankings) -> np.ndarray:
    """[source, option, effect]: each candidate's part in the estimate's error."""
    width, effects = features.shape[1], len(fit.estimate)
    scores = np.zeros((len(rankings.sets), width * effects))
    sources = membership(rankings.source).tocsc()
    for start in range(0, len(rankings), _BLOCK):
        block = slice(start, start + _BLOCK)
        x = features[block, :, :effects].astype(float)
        weight = np.exp(x @ fit.estimate) * (rankings.sentence[rankings.source[block]] >= 0)
        rows = np.arange(len(x))
        for chosen in (rankings.first[block], rankings.second[block]):
            probability = weight / weight.sum(axis=1, keepdims=True)
            surprise = (np.arange(width) == chosen[:, None]) - probability
            parts = (x - probability[:, None, :] @ x) * surprise[:, :, None]
            scores += sources[:, block] @ parts.reshape(len(x), -1)
            weight[rows, chosen] = 0
    return scores.reshape(-1, width, effects) @ fit.covariance


def _effects(rankings: Rankings) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The [answer, option] columns for position and for the measures, by name."""
    place = np.minimum(rankings.position + 1, LAST_POSITION)
    position = {
        f"position {number}" + (" or later" if number == LAST_POSITION else ""): place == number
        for number in range(2, place.max() + 1)
    }
    measures = {
        name: rankings.chose[:, :, column][rankings.source]
        for column, name in enumerate(rankings.methods)
        if name != CONTROL
    }
    if measures:
        measures[SHARED] = np.maximum(np.sum(list(measures.values()), axis=0, dtype=np.int8) - 1, 0)
    return position, measures


def _identified(features: np.ndarray, rankings: Rankings) -> list[int]:
    """The effects that vary within sets in a way that earlier ones do not."""
    size, zero = rankings.size[rankings.source], np.zeros(features.shape[2])
    information = _derivatives(zero, features, size, rankings.first, rankings.second)[2]
    kept: list[int] = []
    for effect in range(len(information)):
        trial = np.ix_([*kept, effect], [*kept, effect])
        if np.linalg.eigvalsh(information[trial])[0] > 1e-9 * len(rankings):
            kept.append(effect)
    return kept


def compare_measures(rankings: Rankings) -> dict[str, Any]:
    """Nested models, the fullest one's effects, and a test for every two measures."""
    size = rankings.size[rankings.source]
    chance = _model("chance", float(-np.log(size * (size - 1.0)).sum()), 0)
    result: dict[str, Any] = {"models": [chance], "effects": [], "contrasts": [], "message": ""}
    clusters = Clusters(rankings.annotator, rankings.source)
    if len(rankings) < FEWEST_ANSWERS or clusters.fewest < FEWEST_CLUSTERS:
        return result | {
            "message": f"The model needs {FEWEST_ANSWERS} answers, from {FEWEST_CLUSTERS} "
            f"annotators and on {FEWEST_CLUSTERS} sources."
        }
    position, measures = _effects(rankings)
    columns = position | measures
    if not columns:
        return result | {"message": "Neither measures nor screen positions are recorded."}
    features = np.stack(list(columns.values()), axis=2, dtype=np.int8)
    kept = _identified(features, rankings)
    names, features = [list(columns)[effect] for effect in kept], features[:, :, kept]

    stages = {
        "position": sum(name in position for name in names),
        "measures": sum(name != SHARED for name in names),
        "sharing": len(names),
    }
    fit, terms = None, []
    for term, count in stages.items():
        start = fit.estimate if fit else np.zeros(0)
        if count == len(start):
            continue
        start = np.pad(start, (0, count - len(start)))
        fuller = fit_ranked(features[:, :, :count], size, rankings.first, rankings.second, start)
        if not fuller.converged:
            result["message"] = (
                f"The effects of {term} cannot be estimated yet: some kind of candidate has "
                "always, or never, been chosen."
            )
            break
        fit = fuller
        terms.append(term)
        result["models"].append(_model(" + ".join(terms), fit.loglik, count))
    if fit:
        names = names[: len(fit.estimate)]
        test_of = partial(_tests, fit, _by_candidate(fit, features, rankings), rankings, clusters)
        tests = test_of(np.eye(len(names)))
        result["effects"] = [{"name": n} | test for n, test in zip(names, tests, strict=True)]
        if "measures" in terms:
            result["contrasts"] = _contrasts(fit, names, rankings, test_of)
    return result


def _model(name: str, loglik: float, parameters: int) -> dict[str, Any]:
    aic = 2 * parameters - 2 * loglik
    return {"name": name, "loglik": loglik, "aic": aic, "parameters": parameters}


def _tests(
    fit: RankedFit,
    by_candidate: np.ndarray,
    rankings: Rankings,
    clusters: Clusters,
    weights: np.ndarray,
) -> list[dict[str, float]]:
    """A t test of each row of `weights` times the estimate."""
    variances = clusters.variance(fit.influence @ weights.T)
    errors = np.sqrt(variances + rankings.across_sets(by_candidate @ weights.T))
    return [
        {
            "estimate": estimate,
            "se": se,
            "low": estimate - clusters.critical * se,
            "high": estimate + clusters.critical * se,
            "p": float(2 * special.stdtr(clusters.fewest - 1, -abs(estimate) / se)) if se else 1.0,
        }
        for estimate, se in zip((weights @ fit.estimate).tolist(), errors.tolist(), strict=True)
    ]


def _contrasts(
    fit: RankedFit,
    names: list[str],
    rankings: Rankings,
    test_of: Callable[[np.ndarray], list[dict[str, float]]],
) -> list[dict[str, Any]]:
    # A method without an effect of its own is the baseline if it is the control, or if it ever
    # chose alone (as in a study without controls). Otherwise it cannot be told from the others.
    alone = rankings.chose[rankings.chose.sum(axis=2) == 1].any(axis=0)
    weights = {
        method: np.array([name == method for name in names], dtype=float)
        for method, chose_alone in zip(rankings.methods, alone, strict=True)
        if chose_alone
    }
    pairs = [
        (a, b) if weights[a] @ fit.estimate >= weights[b] @ fit.estimate else (b, a)
        for a, b in combinations(weights, 2)
        if (weights[a] != weights[b]).any()
    ]
    if not pairs:
        return []
    tests = test_of(np.array([weights[a] - weights[b] for a, b in pairs]))
    adjusted = holm([test["p"] for test in tests])
    return [
        {"better": a, "worse": b, "odds": float(np.exp(test["estimate"])), "p_holm": p} | test
        for (a, b), test, p in zip(pairs, tests, adjusted, strict=True)
    ]
