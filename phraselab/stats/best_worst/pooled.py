"""Pooled scores: the counted score that each text would get in the long run, in any company.

Texts have strengths u, and an answer names b best and w worst with a chance proportional
to exp(u_b - u_w): the maxdiff model of Marley and Louviere (2005). Answers to one tuple, and one
person's answers about one text, resemble each other more than that allows. Both likenesses are
measured, and an answer counts for as much less as they make it redundant.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from phraselab.progress import Progress, silent
from phraselab.stats.best_worst.picks import EMPTY, Picks
from phraselab.stats.comparison_graph import contests
from phraselab.stats.pooling.posterior import OWN, infer
from phraselab.stats.pooling.rivals import Rivals
from phraselab.stats.pooling.scores import Z95
from phraselab.stats.pooling.terms import LevelWeights

TYPICAL_VARIANCE = 1.0  # of strengths, where learning starts
COMPANIES = 1_000  # random tuples over which a strength's long-run score is averaged
GRID = 128
BUMPS, BUMP_WIDTH = 33, 0.5  # the mixture's normals, and their spread beside that of all strengths
MIXTURE_ROUNDS = 100
NORMAL_TEXTS = 50  # the normal shape counts for so many texts, so a small study keeps it
DOUBTFUL_PAIRS = 50  # a likeness seen in few pairs of answers is shrunk by this many without it


def pooled_scores(picks: Picks, progress: Progress = silent) -> pd.DataFrame:
    """By text: `pooled`, from -1 to 1, with its 95% interval from `low` to `high`.

    `attrs` has `converged`; `groups`, the number of sets of texts that no tuple links to each
    other; and the correlations between answers that share a `tuple` or an `annotator`.
    """
    count, model = len(picks.texts), _MaxDiff(picks)
    rivals = Rivals(model.first, model.second, count)
    posterior = infer(
        {OWN: LevelWeights(np.arange(count), count)},
        {OWN: TYPICAL_VARIANCE},
        contests(model.second, model.first, count),
        model.likelihood,
        lambda fraction, _: progress(fraction, "Pooling the scores"),
        rivals=rivals,
    )
    # From the variance of a text's lead over the others to that of its lead over all.
    mean, variance = posterior.mean, posterior.variance * (rivals.count / (rivals.count + 1)) ** 2
    if len(rivals.sizes) > 1:  # nothing says how one group compares with another
        sizes = rivals.sizes[rivals.group]
        variance = variance + posterior.term_variances[OWN] * (1 / sizes - 1 / count)
    mean, variance = _reshaped(mean, variance, posterior.term_variances[OWN])
    size = int(np.median(model.sizes[picks.asked]))
    score = partial(np.interp, **_long_run_curve(mean, variance, size))
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    spread = np.sqrt(variance)
    scores = {
        "pooled": score(mean[:, None] + spread[:, None] * nodes) @ (weights / weights.sum()),
        "low": score(mean - Z95 * spread),
        "high": score(mean + Z95 * spread),
    }
    table = pd.DataFrame(scores, picks.texts)
    table.attrs = {"converged": posterior.converged, "groups": len(rivals.sizes), **model.likeness}
    return table


def _reshaped(mean: np.ndarray, variance: np.ndarray, prior: float) -> tuple[np.ndarray, ...]:
    """Each strength's mean and variance once the normal `prior` has given way to a mixture of
    narrower normals, fitted by EM. Real scores are often skewed, and a normal prior pulls their
    long tail in too far."""
    width, reach = BUMP_WIDTH**2 * prior, 4 * np.sqrt(prior)
    centres = np.linspace(min(mean.min(), -reach), max(mean.max(), reach), BUMPS)
    normal = softmax(-(centres**2) / (2 * (prior - width)))
    precision = (np.maximum(1 / variance - 1 / prior, 0) + 1 / width)[:, None]
    means = ((mean / np.minimum(variance, prior))[:, None] + centres / width) / precision
    evidence = softmax((precision * means**2 - centres**2 / width) / 2, axis=1) + 1e-30
    shares = normal
    for _ in range(MIXTURE_ROUNDS):
        found = shares * (evidence.T @ (1 / (evidence @ shares)))
        shares = (found + NORMAL_TEXTS * normal) / (len(mean) + NORMAL_TEXTS)
    chances = evidence * shares / (evidence @ shares)[:, None]
    mean = (chances * means).sum(axis=1)
    return mean, (chances * (means - mean[:, None]) ** 2).sum(axis=1) + 1 / precision[:, 0]


def _chances(strengths: np.ndarray, filled: np.ndarray) -> tuple[np.ndarray, ...]:
    """For [place, tuple] strengths: factors whose product is the chance that one place is best
    and another worst, and each place's expected mark."""
    raised = np.exp(strengths)
    up, down = raised * filled, filled / raised
    up /= up.sum(axis=0) * down.sum(axis=0) - filled.sum(axis=0)
    return up, down, up * down.sum(axis=0) - down * up.sum(axis=0)


def _damping(variance: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """How much doubt about strengths flattens the chances. The model's own noise is like a
    normal one whose standard deviation is the expected largest of `size` standard normals."""
    return 1 / np.sqrt(1 + variance / ndtri((size - 0.375) / (size + 0.25)) ** 2)


def _long_run_curve(mean: np.ndarray, variance: np.ndarray, size: int) -> dict[str, np.ndarray]:
    """The expected mark (`fp`) at each strength (`xp`), in the company of random texts."""
    random, reach = np.random.default_rng(0), 5 * np.sqrt(variance.max())
    grid = np.linspace(mean.min() - reach, mean.max() + reach, GRID)
    many = max(len(mean), 10 * COMPANIES)
    drawn = np.resize(mean, many) + np.resize(np.sqrt(variance), many) * random.normal(size=many)
    typical = np.quantile(drawn, (np.arange(COMPANIES) + 0.5) / COMPANIES)
    strengths = np.empty((size, len(grid), COMPANIES))
    strengths[0] = grid[:, None]
    strengths[1:] = random.permuted(np.tile(typical, (size - 1, 1)), axis=1)[:, None]
    marks = _chances(strengths, np.ones_like(strengths))[2][0].mean(axis=1)
    # A text is never in its own company, which leaves the strongest with weaker rivals.
    return {"xp": grid, "fp": np.clip(marks * len(mean) / max(len(mean) - 1, 1), -1, 1)}


@dataclass
class _Clusters:
    """Showings of a text that have something in common."""

    codes: np.ndarray

    def __post_init__(self) -> None:
        self.codes = pd.factorize(self.codes)[0]
        self.sizes = np.bincount(self.codes)
        self.others = self.sizes[self.codes] - 1

    def differences(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Over the weighted pairs within clusters: half their squared differences, and their
        number. All of a cluster has one weight."""
        weighted = weights * self.others
        products = (np.bincount(self.codes, values)[self.codes] - values) * values
        return np.array([weighted @ values**2 - weights @ products, weighted.sum()]) / 2


class _MaxDiff:
    """The likelihood, as a function of the differences between each two texts of a tuple."""

    def __init__(self, picks: Picks) -> None:
        self.picks, tuples = picks, picks.tuples.T
        self.filled = tuples != EMPTY
        self.sizes = self.filled.sum(axis=0)
        self.one, self.other = np.triu_indices(len(tuples), 1)
        self.paired = self.filled[self.one] & self.filled[self.other]
        self.first, self.second = tuples[self.one][self.paired], tuples[self.other][self.paired]

        self.answer, self.place = np.nonzero(picks.shown != EMPTY)
        self.asked = picks.asked[self.answer]
        texts, count = picks.shown[self.answer, self.place], len(picks.texts)
        self.marks = picks.marks[self.answer, self.place]
        self.by_text = _Clusters(texts)
        self.clusters = {
            "tuple": _Clusters(self.asked * count + texts),
            "annotator": _Clusters(picks.annotator[self.answer] * count + texts),
        }
        self.likeness: dict[str, float] = {}

    def likelihood(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature along each difference, averaged over the doubt about it."""
        leads, doubts = np.zeros((2, *self.paired.shape))
        leads[self.paired], doubts[self.paired] = mean, variance
        damping = _damping(doubts.sum(axis=0) / (self.sizes * (self.sizes - 1)), self.sizes)
        strengths = np.vstack([np.zeros(len(self.sizes)), -leads[: len(self.filled) - 1]])
        up, down, expected = _chances(strengths * damping, self.filled)
        residuals = self.marks - expected[self.place, self.asked]
        weights = self._weights(residuals)
        answers = np.bincount(self.picks.asked, weights)
        cells = self.place * len(answers) + self.asked
        surplus = np.bincount(cells, weights[self.answer] * residuals, expected.size)
        surplus = surplus.reshape(expected.shape)
        one, other = self.one, self.other
        slope = (surplus[one] - surplus[other]) / self.sizes
        # The marks of a tuple add up to zero, so minus their covariances are the curvatures.
        curvature = up[one] * down[other] + up[other] * down[one] + expected[one] * expected[other]
        return slope[self.paired], (np.maximum(curvature, 1e-9) * answers * damping)[self.paired]

    def _weights(self, residuals: np.ndarray) -> np.ndarray:
        """What each answer is worth: one over its design effect.

        Likeness is read from differences between showings of the same text, from which the error
        in that text's strength cancels.
        """
        even = 1 / np.maximum(self.by_text.others, 1)  # so that no much-shown text decides alone
        within = {name: each.differences(residuals, even) for name, each in self.clusters.items()}
        apart, pairs = self.by_text.differences(residuals, even) - sum(within.values())
        redundancy = np.ones(len(residuals))
        for name, (near, near_pairs) in within.items():
            likeness = 0.0
            if min(apart, pairs, near_pairs) > 1e-6:
                seen = self.clusters[name].others.sum() / 2
                likeness = 1 - near / near_pairs / (apart / pairs)
                likeness *= seen / (seen + DOUBTFUL_PAIRS)
            self.likeness[name] = max(0.0, float(likeness))
            redundancy += self.likeness[name] * self.clusters[name].others
        return np.bincount(self.answer, 1 / redundancy) / self.sizes[self.picks.asked]
