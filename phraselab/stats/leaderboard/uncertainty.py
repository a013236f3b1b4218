"""How far a fit would move with new prompts and new annotators.

Answers to one prompt are not independent: a system that wrote one good haiku wins every comparison
of that haiku. So the variance over prompts comes from a jackknife, which leaves out each prompt in
turn and assumes nothing about what happens within one.

With few prompts, one system's jackknife is mostly noise. It is therefore moderated, as limma does
for genes: averaged with what it would be if all systems' outputs varied alike, which counts as
`MODERATION` more prompts. Annotators add whatever their answers share across prompts, moderated
in the same way.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from phraselab.stats.leaderboard.answers import Answers
from phraselab.stats.leaderboard.model import Model

MOST_FOLDS = 100  # more prompts than this are left out in groups
MODERATION = 6.0


@dataclass(frozen=True)
class Spread:
    """Variances and degrees of freedom. [i, j] is parameter i less j, and [i, -1] is i alone."""

    variance: np.ndarray
    df: np.ndarray

    def __add__(self, other: "Spread") -> "Spread":
        total = self.variance + other.variance
        doubt = self.variance**2 / self.df + other.variance**2 / other.df  # Satterthwaite's
        return Spread(total, np.divide(total**2, doubt, out=self.df.copy(), where=doubt > 0))

    def reach(self, alpha: float = 0.05) -> np.ndarray:
        """Half the width of each interval, by Student's t."""
        return np.sqrt(self.variance) * special.stdtrit(self.df, 1 - alpha / 2)


def spread(model: Model, answers: Answers, varying: list[int]) -> Spread:
    """The uncertainty of scores, centred on their mean, and effects. It takes two prompts.

    `varying` lists the effects that may themselves differ from prompt to prompt.
    """
    sources = _Sources(model, answers)
    prompts = sources.prompts(varying)
    return prompts + sources.annotators(prompts) if answers.annotator.any() else prompts


class _Sources:
    """The two draws that a fit depends on."""

    def __init__(self, model: Model, answers: Answers) -> None:
        self.model, self.answers, self.systems = model, answers, len(answers.systems)
        self.inverse, self.fold = np.linalg.inv(model.precision), answers.prompt % MOST_FOLDS
        self.scores = np.s_[: self.systems, -1]
        # What a contrast of scores borrows from the other systems. Two systems have no others.
        self.borrowed = np.zeros((len(self.inverse) + 1,) * 2)
        self.borrowed[: self.systems] = MODERATION * (1 - 1 / (self.systems - 1))

    def prompts(self, varying: list[int]) -> Spread:
        """The variance over prompts, which includes that of single answers."""
        df = _prompts_worth(self.fold, self.answers, len(self.inverse))
        jackknife = _contrasts(_jackknife(self.model, self.fold), self.systems) * df / (df + 1)
        # Were all outputs to vary alike, it would be that of answers plus a multiple of theirs.
        noise = replace(self.model, weights=self.model.weights**2).precision
        of_answers = self._sandwich(noise)
        pulls = self.model.pulls(_outputs(self.answers))
        of_outputs = self._sandwich((pulls.T @ pulls).toarray())
        weights = df[self.scores] / of_answers[self.scores]
        excess = max(weights @ (jackknife - of_answers)[self.scores], 0)
        alike = of_answers + (excess and of_outputs * excess / (weights @ of_outputs[self.scores]))
        borrowed = self.borrowed.copy()
        borrowed[self.systems :] = MODERATION
        borrowed[varying] = 0
        # A sliver of `alike` remains even where nothing is borrowed, so that no variance is zero.
        weight = np.maximum(borrowed, 0.5)
        return Spread(
            (df * jackknife + weight * alike) / (df + weight), np.maximum(df + borrowed, 1)
        )

    def annotators(self, prompts: Spread) -> Spread:
        """What a person's answers to different prompts share, such as a taste for one system."""
        person = self.answers.annotator
        visit = pd.factorize(person * MOST_FOLDS + self.fold)[0]
        whole, within = (self._sandwich(self._scatter(by)) for by in (person, visit))
        df = max(float(_effective(np.bincount(person, self.answers.weights))) - 1, 1)
        # Residuals sum to zero, which hides one annotator's worth of the whole variance.
        own = ((whole - within) * (df + 1) + prompts.variance) / df
        alike = _contrasts(np.eye(len(self.inverse)), self.systems)
        alike *= own[self.scores].sum() / alike[self.scores].sum()
        variance = (df * own + self.borrowed * alike) / (df + self.borrowed)
        return Spread(np.maximum(variance, 0), df + self.borrowed)

    def _scatter(self, cluster: np.ndarray) -> np.ndarray:
        """The squares and products of the clusters' slopes, each less its share of their total.

        The total is the prior's pull, which is all there is when the answers are unanimous.
        """
        slopes = self.model.slopes(_marks(cluster))
        share = np.bincount(cluster, self.answers.weights) / len(cluster)
        total = slopes.sum(axis=0)
        crossed = np.outer(share @ slopes - share @ share * total / 2, total)
        return (slopes.T @ slopes).toarray() - crossed - crossed.T

    def _sandwich(self, filling: np.ndarray) -> np.ndarray:
        return _contrasts(self.inverse @ filling @ self.inverse, self.systems)


def _jackknife(model: Model, fold: np.ndarray) -> np.ndarray:
    """The sum of squares and products of the moves, each one Newton step, as folds are left out."""
    members = _marks(fold)
    moves = model.slopes(members).toarray()
    for move, rows in zip(moves, np.split(members.indices, members.indptr[1:-1]), strict=True):
        move[:] = np.linalg.solve(model.precision - model.information(rows), move)
    moves -= moves.mean(axis=0)
    return moves.T @ moves


def _contrasts(covariance: np.ndarray, systems: int) -> np.ndarray:
    """From the parameters' covariance to the layout of `Spread`."""
    centred = np.pad(covariance, (0, 1))
    centred[:systems] -= centred[:systems].mean(axis=0)
    centred[:, :systems] -= centred[:, :systems].mean(axis=1, keepdims=True)
    own = np.diag(centred)
    return np.maximum(own[:, None] + own - 2 * centred, 0)


def _prompts_worth(fold: np.ndarray, answers: Answers, parameters: int) -> np.ndarray:
    """The jackknife's degrees of freedom: the prompts that bear on each contrast, less one."""
    shown = np.zeros((MOST_FOLDS, len(answers.systems)))
    np.add.at(
        shown, (np.tile(fold, 2), np.r_[answers.left, answers.right]), np.tile(answers.weights, 2)
    )
    counts = np.full(parameters + 1, _effective(np.bincount(fold, answers.weights)))
    counts[: len(answers.systems)], counts[-1] = _effective(shown), np.inf
    counts = np.minimum.outer(counts, counts)
    counts[-1, -1] = 1
    return np.maximum(counts - 1, 0)


def _effective(sizes: np.ndarray) -> np.ndarray:
    """How many equal clusters would be worth as much as those of each column (Kish)."""
    return sizes.sum(axis=0) ** 2 / (sizes**2).sum(axis=0)


def _marks(cluster: np.ndarray) -> sparse.csr_array:
    """A row for each cluster, with 1 for each of its answers."""
    return sparse.csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster)))))


def _outputs(answers: Answers) -> sparse.csr_array:
    """A row for each output, with 1 where it was on the left and -1 where on the right."""
    both = _marks(answers.outputs.ravel())
    return both[:, : len(answers)] - both[:, len(answers) :]
