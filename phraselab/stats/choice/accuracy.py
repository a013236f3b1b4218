"""Table 3: how often each measure alone picks the phrase that was chosen."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from scipy import optimize, sparse
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from phraselab.stats.choice.calibration import between_annotators, units
from phraselab.stats.choice.layouts import Symmetric
from phraselab.stats.choice.nested import FEWEST_ROWS
from phraselab.stats.choice.results import Accuracy
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.mixed.structure import Array
from phraselab.stats.multiplicity import holm
from phraselab.stats.variance import Variance

LOWER_WINS = ("density_", "surprisal")


def against_majority(study: ChoiceData) -> list[Accuracy]:
    """The paper's exact binomial test against the commoner side, as if answers were independent."""
    table = []
    for row, _ in _measures(study):
        hits = round(row["accuracy"] * row["rows"])
        low, high = map(float, proportion_confint(hits, row["rows"], method="beta"))
        p = float(binomtest(hits, row["rows"], row["majority"]).pvalue)
        table.append(row | {"low": low, "high": high, "chance": row["majority"], "p": p})
    return _corrected(table)


def against_chance(study: ChoiceData) -> list[Accuracy]:
    """A t test against a measure that favours each side as often, but knows nothing of phrases.

    An accuracy is a weighted sum of answers, so its variance follows from how answers covary.
    """
    measures = list(_measures(study))
    if not measures:
        return []
    layout = Symmetric(study, [])
    covariance, table = _Covariance(layout), []
    answers = _without(layout.intercept, layout.y - 0.5)
    for row, picks in measures:
        picks = _without(layout.intercept, picks)
        excess = float(picks @ answers / row["rows"])
        residuals = _without(picks, answers)
        count, coefficients = units(layout, row["measure"], [row["measure"]])
        variance = Variance(
            covariance.of_sum(picks / row["rows"], residuals), max(count - coefficients, 1)
        ) + between_annotators(layout.annotator, picks, residuals, np.ones(len(picks)))
        # No measure is surer than one that was right in every one of so many independent answers.
        test = Variance(max(variance.value, row["rows"] ** -2), variance.df).test(excess)
        chance = row["accuracy"] - excess
        low, high = np.clip([chance + test["low"], chance + test["high"]], 0, 1).tolist()
        table.append(row | {"low": low, "high": high, "chance": chance, "p": test["p"]})
    return _corrected(table)


def _measures(study: ChoiceData) -> Iterator[tuple[dict, Array]]:
    """Each measure's counts, and its picks: 1 for right, -1 for left, 0 for a tie or no value."""
    for measure in study.measures:
        direction = -1 if measure.startswith(LOWER_WINS) else 1
        values = direction * study.values[measure]
        picks = np.nan_to_num(np.sign(values[study.right] - values[study.left]))
        chose_right = study.chose_right[picks != 0]
        if len(chose_right) >= FEWEST_ROWS:
            row = {
                "measure": measure,
                "direction": direction,
                "rows": len(chose_right),
                "accuracy": float(np.mean((picks[picks != 0] > 0) == chose_right)),
                "majority": float(max(chose_right.mean(), 1 - chose_right.mean())),
            }
            yield row, picks


def _corrected(table: list[dict]) -> list[Accuracy]:
    corrected = holm([row["p"] for row in table])
    return [cast(Accuracy, row | {"p_holm": p}) for row, p in zip(table, corrected, strict=True)]


def _without(column: Array | None, values: Array) -> Array:
    """`values`, less their regression on `column`."""
    if column is None or not column.any():
        return values
    return values - column * (column @ values) / (column @ column)


class _Covariance:
    """The answers' covariance, as a sum of v Z Z' over the model's terms and single answers.

    The variances v are those whose sum is nearest to the products of the residuals. Unlike a
    likelihood, this needs no search, and has an answer for any data.
    """

    def __init__(self, layout: Symmetric) -> None:
        self.parts = [term.matrix().T.tocsr() for term in layout.terms() if term.is_estimable]
        self.parts.append(sparse.eye_array(len(layout.y), format="csr"))
        overlap = np.array([[np.sum((a @ b.T).data ** 2) for a in self.parts] for b in self.parts])
        self.root = np.linalg.cholesky(overlap + 1e-9 * np.diag(overlap.diagonal()))

    def _squares(self, values: Array) -> Array:
        return np.array([np.sum((part @ values) ** 2) for part in self.parts])

    def of_sum(self, weights: Array, residuals: Array) -> float:
        """The variance of the answers' weighted sum."""
        target = np.linalg.solve(self.root, self._squares(residuals))
        return float(optimize.nnls(self.root.T, target)[0] @ self._squares(weights))
