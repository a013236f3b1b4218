"""Pooled scores: the share of comparisons that a phrase would win against its rivals in the long
run, which is what its raw share estimates.

`phrases` is indexed by phrase. It may have `adjective` and `noun` (blank for other texts; by
default, the words of two-word phrases), and every numeric column serves as a predictor. A column
`embedding` may hold a vector for each phrase. The result has the same index, with `score` and a
95% interval from `low` to `high`. Its `attrs["converged"]` is false, with a warning, if the fit
did not settle.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.comparison_graph import contests, pair_numbers
from phraselab.stats.pooling.features import Profiles
from phraselab.stats.pooling.model import (
    TYPICAL_VARIANCES,
    PhraseStructure,
    own_and_intercept,
    with_words,
)
from phraselab.stats.pooling.posterior import OWN, Likelihood, Posterior, infer
from phraselab.stats.pooling.rivals import Rivals
from phraselab.stats.pooling.terms import LevelWeights, membership

Z95 = 1.96
CACHED_PHRASES = 16_384


def pool_counts(
    phrases: pd.DataFrame,
    shown: ArrayLike,
    chosen: ArrayLike,
    profiles: Profiles | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Pool scores from how often each phrase was shown and chosen. Rows of one phrase add up."""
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
    terms = PhraseStructure.fit(distinct, profiles).terms(distinct, profiles) | own_and_intercept(
        count
    )
    likelihood = binomial(np.bincount(codes, shown), np.bincount(codes, chosen))
    design = membership(np.arange(count), count)
    posterior = infer(terms, TYPICAL_VARIANCES, design, likelihood, progress)
    reach = Z95 * np.sqrt(posterior.variance)
    scores = {
        "score": mean_expit(posterior.mean, posterior.variance),
        "low": expit(posterior.mean - reach),
        "high": expit(posterior.mean + reach),
    }
    return _table({name: values[codes] for name, values in scores.items()}, phrases, posterior)


def pool_answers(
    judgments: pd.DataFrame,
    phrases: pd.DataFrame,
    profiles: Profiles | None = None,
    progress: Progress = silent,
    *,
    intervals: bool = True,
    pairs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """From single answers (`annotator`, `left` and `right` as shown, `chose_right`, optionally
    `prompt`), so allowing for each opponent's strength and each annotator's bias towards one side.

    `pairs` (`left`, `right`) are those still to be answered, whose phrases are rivals too. Without
    `intervals` it is twice as fast, and `low` and `high` are only rough.
    """
    if judgments.empty:
        raise InputError("There are no answers to pool.")
    if not phrases.index.is_unique:
        raise InputError("The table of phrases lists a phrase twice.")
    phrases, count = with_words(phrases), len(phrases)
    left, right = _sides(judgments, phrases)
    linked = (left, right) if pairs is None else np.hstack([(left, right), _sides(pairs, phrases)])
    rivals = Rivals(linked[0], linked[1], count)
    # The rows of f are the phrases' strengths, then whatever else sways an answer.
    people, names = pd.factorize(judgments["annotator"])
    blocks = {OWN: contests(left, right, count), "annotator": membership(people, len(names))}
    if "prompt" in judgments and judgments["prompt"].nunique() > 1:
        pair = pair_numbers(left, right, judgments["prompt"])
        if pair.max() > pair_numbers(left, right, None).max():
            signs = np.sign(right - left).astype(np.float32)
            blocks["prompt"] = (membership(pair, pair.max() + 1) * signs[:, None]).tocsr()
    # In this order, the phrases of neighbouring answers are mostly in the processor's cache.
    order = np.argsort(right // CACHED_PHRASES * count + left, kind="stable")
    design = sparse.hstack(list(blocks.values()), "csr")[order]
    kind = np.repeat(list(blocks), [block.shape[1] for block in blocks.values()])
    terms = PhraseStructure.fit(phrases, profiles).terms(phrases, profiles, len(kind) - count)
    for name, block in blocks.items():
        terms[name] = LevelWeights(
            np.where(kind == name, np.cumsum(kind == name) - 1, -1), block.shape[1]
        )
    terms["side bias"] = LevelWeights(np.where(kind == "annotator", 0, -1), 1)
    # A researcher may have put the better phrases on one side, so that side says something of them.
    lean = blocks[OWN].sum(axis=0) / np.maximum(abs(blocks[OWN]).sum(axis=0), 1)
    own = np.where(kind == OWN, np.arange(len(kind)), -1)
    terms["usual side"] = LevelWeights(own, count, lean[:, None].astype(np.float32))

    chose_right = judgments["chose_right"].to_numpy(np.float32)[order]
    likelihood = binomial(np.ones_like(chose_right), chose_right)
    posterior = infer(
        terms, TYPICAL_VARIANCES, design, likelihood, progress, intervals=intervals, rivals=rivals
    )
    mean, variance = posterior.mean[:count], posterior.variance[:count]
    sway = design[:, count:].power(2) @ (posterior.mean**2 + posterior.variance)[count:]
    blur = sway.mean() + rivals.mean(variance[:, None])[:, 0] * (1 - 1 / rivals.count)
    reach, opponents = Z95 * np.sqrt(variance), rivals.typical(mean)
    scores = {
        "score": _share_won(mean, opponents, blur + variance),
        "low": _share_won(mean - reach, opponents, blur),
        "high": _share_won(mean + reach, opponents, blur),
    }
    return _table(scores, phrases, posterior)


def _share_won(strengths: np.ndarray, opponents: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The mean of `mean_expit` over the rows of `opponents`, by tanh, which is far quicker."""
    scale, total = _damping(variance) / 2, np.zeros(len(strengths))
    for row in opponents:
        total += np.tanh((strengths - row) * scale)
    return 0.5 + total / len(opponents) / 2


def _sides(pairs: pd.DataFrame, phrases: pd.DataFrame) -> list[np.ndarray]:
    codes, named = pd.factorize(pd.concat([pairs["left"], pairs["right"]]), use_na_sentinel=False)
    places = phrases.index.get_indexer(named)
    if places.min(initial=0) < 0:
        raise InputError("An answer concerns a phrase that is not in the table of phrases.")
    return np.split(places[codes], 2)


def _table(scores: dict[str, np.ndarray], phrases: pd.DataFrame, fit: Posterior) -> pd.DataFrame:
    table = pd.DataFrame(scores, phrases.index)
    # Next to 0 or 1, `mean_expit` is coarse enough to fall outside the interval.
    table["score"] = table["score"].clip(table["low"], table["high"])
    table.attrs["converged"] = fit.converged
    return table


def mean_expit(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """E expit(x) for normal x, by MacKay's approximation."""
    return expit(mean * _damping(variance))


def binomial(trials: np.ndarray, wins: np.ndarray) -> Likelihood:
    """The likelihood of so many wins in so many trials, for `infer`.

    It is averaged over the posterior, as the curvature at its mode would understate variances.
    """

    def likelihood(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = mean_expit(mean, variance)
        return wins - trials * chance, trials * chance * (1 - chance) * _damping(variance)

    return likelihood


def _damping(variance: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(1 + np.pi * variance / 8)
