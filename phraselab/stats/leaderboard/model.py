"""Bradley and Terry's model with Rao and Kupper's ties, fitted to all prompts together.

With F the logistic function, η = score(left) - score(right) + effects, and τ the margin of a tie,

    P(left wins) = F(η - τ)        P(right wins) = F(-η - τ)

There is no effect for an output or a person, so a score says how a system does on a prompt drawn
at random, before an annotator drawn at random. `uncertainty` allows for both draws.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from phraselab.stats.comparison_graph import contests
from phraselab.stats.leaderboard.answers import Answers

# A weak normal prior on every parameter keeps a system that always wins, or a crowd that always
# ties, finite. It weighs about as much as half an answer.
PRIOR_PRECISION = 1 / 3.0**2
TOLERANCE = 1e-8  # of the gain in log-likelihood that Newton's next step promises


@dataclass(frozen=True)
class Model:
    """The model at some `parameters`: the scores, then the effects, then τ (0 if nobody tied)."""

    x: sparse.csr_array  # without a column for τ
    outcome: np.ndarray
    weights: np.ndarray
    parameters: np.ndarray

    @property
    def margin(self) -> float:
        """τ."""
        return float(self.parameters[-1])

    @cached_property
    def _lead(self) -> np.ndarray:
        return self.x @ self.parameters[:-1]

    @cached_property
    def log_posterior(self) -> float:
        """A tie's chance is F(τ - η) F(τ + η) (1 - exp(-2τ)), which keeps this concave."""
        total = -PRIOR_PRECISION * (self.parameters @ self.parameters) / 2
        tied = self.outcome == 0
        total += self.weights[~tied] @ log_expit((self.outcome * self._lead)[~tied] - self.margin)
        if tied.any():
            if self.margin <= 0:
                return -np.inf
            lead, gap = self._lead[tied], np.log(-np.expm1(-2 * self.margin))
            each = log_expit(self.margin - lead) + log_expit(self.margin + lead) + gap
            total += self.weights[tied] @ each
        return float(total)

    @cached_property
    def _derivatives(self) -> np.ndarray:
        """Each answer's slopes in η and τ, and its curvatures in ηη, ητ and ττ."""
        y, tau = self.outcome, self.margin
        wins, holds = expit(self._lead - tau), expit(self._lead + tau)  # of the left side
        lower, upper = (y >= 0) * ((y > 0) - wins), (y <= 0) * ((y == 0) - holds)
        below, above = (y >= 0) * wins * (1 - wins), (y <= 0) * holds * (1 - holds)
        found = np.array(
            [lower + upper, upper - lower, below + above, above - below, below + above]
        )
        if tau:
            gap = 2 / np.expm1(2 * tau)
            found[1] += (y == 0) * gap
            found[4] += (y == 0) * gap * (gap + 2)
        else:
            found[[1, 3, 4]] = 0
        return found * self.weights

    def _summed(self, by: sparse.csr_array, in_lead: int, in_margin: int) -> sparse.csr_array:
        rows = self._derivatives
        margin = sparse.csr_array((by @ rows[in_margin])[:, None])
        return sparse.hstack([by.multiply(rows[in_lead]).tocsr() @ self.x, margin], format="csr")

    def slopes(self, by: sparse.csr_array) -> sparse.csr_array:
        """The log-likelihood's gradient, summed over the answers that each row of `by` marks."""
        return self._summed(by, 0, 1)

    def pulls(self, by: sparse.csr_array) -> sparse.csr_array:
        """How the gradient moves when η moves by each row of `by`."""
        return self._summed(by, 2, 3)

    def information(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Minus the Hessian of the log-likelihood of some answers."""
        x, (in_lead, crossed, in_margin) = self.x[rows], self._derivatives[2:, rows]
        weighted = sparse.csr_array(
            (x.data * np.repeat(in_lead, np.diff(x.indptr)), x.indices, x.indptr), x.shape
        )
        found = np.empty((len(self.parameters),) * 2)
        found[:-1, :-1] = (x.T @ weighted).toarray()
        found[-1] = found[:, -1] = np.r_[x.T @ crossed, in_margin.sum()]
        return found

    @cached_property
    def precision(self) -> np.ndarray:
        """Minus the Hessian of the log-posterior."""
        return self.information() + PRIOR_PRECISION * np.eye(len(self.parameters))

    @property
    def gradient(self) -> np.ndarray:
        """Of the log-posterior."""
        in_lead, in_margin = self._derivatives[:2]
        return np.r_[self.x.T @ in_lead, in_margin.sum()] - PRIOR_PRECISION * self.parameters


def fit_model(answers: Answers, effects: list[np.ndarray]) -> Model:
    """The posterior's mode, by Newton's method. Each effect has a value for each answer."""
    columns = [contests(answers.right, answers.left, len(answers.systems))]
    columns += [sparse.csr_array(effect[:, None]) for effect in effects]
    x = sparse.hstack(columns, format="csr", dtype=float)
    ties = np.count_nonzero(answers.outcome == 0) / (len(answers) + 1)
    model = Model(
        x, answers.outcome, answers.weights, np.r_[np.zeros(x.shape[1]), 2 * np.arctanh(ties)]
    )
    while True:
        gradient = model.gradient
        step = np.linalg.solve(model.precision, gradient)
        while gradient @ step > TOLERANCE:
            moved = replace(model, parameters=model.parameters + step)
            if moved.log_posterior > model.log_posterior:
                break
            step /= 2
        else:
            return model
        model = moved


def expected_share(lead: np.ndarray, margin: float) -> np.ndarray:
    """The chance of winning, plus half that of a tie, with this lead in score."""
    return (expit(lead - margin) + expit(lead + margin)) / 2
