"""The likelihood of binomial rows given their log-odds, and the model without random effects."""

from dataclasses import dataclass

import numpy as np

from phraselab.stats.mixed.fixed import FixedEffects, UnusableColumns
from phraselab.stats.mixed.outcome import Response
from phraselab.stats.mixed.rows import gram, pieces
from phraselab.stats.mixed.structure import Array


@dataclass(frozen=True)
class Gaps:
    """What an ordinal model adds: count * log(1 - exp(-gap)) for each gap between thresholds.

    The gaps are `matrix @ beta`. A binomial model has none.
    """

    matrix: Array
    counts: Array

    def loglik(self, beta: Array) -> float:
        """Minus infinity if the thresholds are out of order."""
        gaps = self.matrix @ beta
        return float(self.counts @ np.log(-np.expm1(-gaps))) if np.all(gaps > 0) else -np.inf

    def derivatives(self, beta: Array) -> tuple[Array, Array]:
        """The gradient, and minus the Hessian."""
        gaps = self.matrix @ beta
        slope = np.exp(-gaps) / -np.expm1(-gaps)
        bend = self.counts * slope * (1 + slope)
        return self.counts * slope @ self.matrix, self.matrix.T * bend @ self.matrix


class LogitRows:
    """The deviance at η, the means μ, the residuals r = m(y - μ) and the weights w = mμ(1 - μ)."""

    def __init__(self, outcome: Response, eta: Array) -> None:
        self.eta, self.deviance = eta, 0.0
        self.mu, self.residuals, self.weights = np.empty((3, len(eta)))
        for piece in pieces(len(eta), 16_384):
            here, y = eta[piece], outcome.y[piece]
            tail = np.exp(-np.abs(here))
            losses = np.log1p(tail) + np.maximum(here, 0) - y * here
            likelier = 1 / (1 + tail)
            mu = np.add(0.5, np.copysign(likelier - 0.5, here), self.mu[piece])
            np.subtract(y, mu, self.residuals[piece])
            np.multiply(tail, likelier * likelier, self.weights[piece])
            if outcome.weights is not None:
                for values in (losses, self.residuals[piece], self.weights[piece]):
                    values *= outcome.weights[piece]
            self.deviance += 2 * float(losses.sum())


def plain_fit(outcome: Response, fixed: FixedEffects, gaps: Gaps, beta: Array) -> Array:
    """The fit without random effects. If there is none, the mixed model has none either."""
    if not len(beta):
        return beta
    rows = LogitRows(outcome, outcome.predictor(fixed.basis @ beta))
    for _ in range(60):
        gradient, information = gaps.derivatives(beta)
        information += gram(fixed.basis, rows.weights)
        step = np.linalg.lstsq(information, gradient + rows.residuals @ fixed.basis)[0]
        change = fixed.basis @ step
        if (reach := np.abs(change).max()) < 0.01:
            return beta + step
        # A direction that helps some rows and harms none can be followed for ever.
        harm = change * ((change > 0) - outcome.y), -gaps.matrix @ step
        if max(one.max(initial=0) for one in harm) < 1e-7 * reach:
            break
        before, eta = rows.deviance - 2 * gaps.loglik(beta), rows.eta
        for share in min(1, 10 / reach) * 0.5 ** np.arange(30):
            rows = LogitRows(outcome, eta + share * change)
            if rows.deviance - 2 * gaps.loglik(beta + share * step) <= before:
                break
        beta = beta + share * step
    influence = np.abs(fixed.to_original @ step) * fixed.spread
    ranked = np.argsort(-influence)
    culprits = [fixed.names[k] for k in ranked if influence[k] >= 0.05 * influence.max()]
    raise UnusableColumns(
        f"Separation: the outcome of some rows is predicted perfectly by {', '.join(culprits)}"
        ", so no finite estimate exists.",
        culprits,
    )
