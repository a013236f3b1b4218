"""Pooled scores: the share of comparisons that a phrase would win against the study's other
phrases in the long run, which is what its raw share estimates.

`phrases` is indexed by phrase. It may have `adjective` and `noun` (blank for other texts; by
default, the words of two-word phrases), and every numeric column serves as a predictor. The
result has the same index, with `score` and a 95% interval from `low` to `high`.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.pooling.features import Profiles
from phraselab.stats.pooling.model import (
    TYPICAL_VARIANCES,
    Structure,
    own_and_intercept,
    with_words,
)
from phraselab.stats.pooling.posterior import OWN, Likelihood, infer
from phraselab.stats.pooling.terms import Effects, membership

Z95 = 1.96


def pool_counts(
    phrases: pd.DataFrame,
    shown: ArrayLike,
    chosen: ArrayLike,
    profiles: Profiles | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """From how often each phrase was shown and chosen. Rows of the same phrase add up."""
    shown, chosen = np.asarray(shown, float), np.asarray(chosen, float)
    possible = np.isfinite(shown) & (chosen >= 0) & (chosen <= shown)
    if not possible.all():
        row = int(np.argmin(possible))
        raise InputError(
            f"“{phrases.index[row]}” cannot have been chosen {chosen[row]:g} times "
            f"when shown {shown[row]:g} times."
        )
    if not shown.any():
        raise InputError("No phrase has been shown, so there is nothing to pool.")
    codes, _ = pd.factorize(phrases.index)
    distinct = with_words(phrases[~phrases.index.duplicated()])
    count = len(distinct)
    terms = Structure.fit(distinct, profiles).terms(distinct, profiles) | own_and_intercept(count)
    likelihood = binomial(np.bincount(codes, shown), np.bincount(codes, chosen))
    design = membership(np.arange(count), count)
    posterior = infer(terms, TYPICAL_VARIANCES, design, likelihood, progress)
    reach = Z95 * np.sqrt(posterior.variance)
    scores = {
        "score": mean_expit(posterior.mean, posterior.variance),
        "low": expit(posterior.mean - reach),
        "high": expit(posterior.mean + reach),
    }
    return pd.DataFrame({name: values[codes] for name, values in scores.items()}, phrases.index)


def pool_answers(
    judgments: pd.DataFrame,
    phrases: pd.DataFrame,
    profiles: Profiles | None = None,
    progress: Progress = silent,
    *,
    intervals: bool = True,
) -> pd.DataFrame:
    """From single answers (`annotator`, `left`, `right`, `chose_right`), so allowing for each
    opponent's strength and each annotator's bias towards one side. Without `intervals` it is
    twice as fast, and `low` and `high` are only rough."""
    if judgments.empty:
        raise InputError("There are no answers to pool.")
    if not phrases.index.is_unique:
        raise InputError("The table of phrases lists a phrase twice.")
    phrases, count = with_words(phrases), len(phrases)
    left, right = (phrases.index.get_indexer(judgments[side]) for side in ("left", "right"))
    if min(left.min(), right.min()) < 0:
        raise InputError("An answer concerns a phrase that is not in the table of phrases.")
    people, names = pd.factorize(judgments["annotator"])
    # The rows of f are the phrases' strengths, then the annotators' biases.
    design = sparse.hstack(
        [membership(right, count) - membership(left, count), membership(people, len(names))], "csr"
    )
    person = np.arange(-count, len(names))
    terms = Structure.fit(phrases, profiles).terms(phrases, profiles, len(names)) | {
        OWN: Effects(np.where(person < 0, person + count, -1), count),
        "annotator": Effects(person, len(names)),
        "intercept": Effects(np.minimum(person, 0), 1),
    }
    likelihood = binomial(np.ones(len(judgments)), judgments["chose_right"].to_numpy(float))
    posterior = infer(
        terms, TYPICAL_VARIANCES, design, likelihood, progress, intervals=intervals, contrasts=True
    )
    mean, variance = posterior.mean[:count], posterior.variance[:count]
    biases = posterior.mean[count:][people] ** 2 + posterior.variance[count:][people]
    reach, blur = Z95 * np.sqrt(variance), variance.mean() + biases.mean()
    scores = {
        "score": long_run_share(mean, mean, blur + variance),
        "low": long_run_share(mean - reach, mean, blur),
        "high": long_run_share(mean + reach, mean, blur),
    }
    return pd.DataFrame(scores, phrases.index)


def long_run_share(strengths: np.ndarray, opponents: np.ndarray, blur: ArrayLike) -> np.ndarray:
    """The chance of beating a random opponent; `blur` is any further variance of the contest."""
    typical = np.quantile(opponents, (np.arange(64) + 0.5) / 64)
    return mean_expit(strengths - typical[:, None], np.asarray(blur)).mean(axis=0)


def mean_expit(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """E expit(x) for normal x, by MacKay's approximation."""
    return expit(mean * _damping(variance))


def binomial(trials: np.ndarray, wins: np.ndarray) -> Likelihood:
    """Averaged over the posterior, as the curvature at its mode would understate variances."""

    def likelihood(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = mean_expit(mean, variance)
        return wins - trials * chance, trials * chance * (1 - chance) * _damping(variance)

    return likelihood


def _damping(variance: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(1 + np.pi * variance / 8)
