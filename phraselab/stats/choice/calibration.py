"""Tests of a model's coefficients that hold their level.

The random effects already allow for words and phrases. Two things remain. Variances that were
estimated from few phrases or words are too small and uncertain, so a test gets the degrees of
freedom of the units that its predictor varies among. And annotators may differ in how much a
predictor sways them, which adds to its variance. docs/methods.md has the formulas.
"""

from typing import cast

import numpy as np
from scipy import special

from phraselab.stats.choice.layouts import Layout, Symmetric
from phraselab.stats.choice.nested import Fitted, NestedModels, correct_slopes
from phraselab.stats.choice.results import ChoiceModel, Coefficient, Comparison, SideBias
from phraselab.stats.mixed.design import INTERCEPT
from phraselab.stats.mixed.structure import Array
from phraselab.stats.multiplicity import holm
from phraselab.stats.variance import Variance


def between_annotators(annotator: Array, x: Array, residuals: Array, weights: Array) -> Variance:
    """What annotators' own slopes on `x` add to the variance of their common slope.

    Their spread is estimated as in a meta-analysis, by DerSimonian and Laird's moments.
    """
    information, score = (np.bincount(annotator, part) for part in (weights * x**2, x * residuals))
    informative = information > 1e-9 * information.sum()
    if informative.sum() < 2:
        return Variance(0, 1)
    information, score = information[informative], score[informative]
    total = information.sum()
    concentration = np.sum((information / total) ** 2)
    observed = np.sum(score**2 / information) - score.sum() ** 2 / total
    expected = (len(score) - 1) * (residuals @ residuals) / weights.sum()
    spread = max(observed - expected, 0) / (total * (1 - concentration))
    return Variance(spread * concentration, max(1 / concentration - 1, 1))


def units(layout: Layout, predictor: str, predictors: list[str]) -> tuple[int, int]:
    """How many words or phrases a predictor varies among, and how many coefficients they bear."""
    study, used = layout.study, layout.phrases
    for codes in study.words.values():
        _, first, word = np.unique(codes[used], return_index=True, return_inverse=True)
        values = {name: study.values[name][used] for name in predictors}
        of_word = [name for name, own in values.items() if np.array_equal(own, own[first][word])]
        if predictor in of_word and len(first) < len(word):
            return len(first), 1 + len(of_word)
    count = layout.contrasts + 1 if isinstance(layout, Symmetric) else int(used.sum())
    return count, 1 + len(predictors)


def calibrated(nested: NestedModels) -> tuple[list[ChoiceModel], list[Comparison]]:
    """The models and their comparisons, with every test and interval replaced."""
    models = {fitted.model["name"]: _calibrate(fitted) for fitted in nested.fits}
    comparisons = []
    for ratio in nested.comparisons:
        effect = models[nested.fit_of[ratio["measure"]].model["name"]]["coefficients"][-1]
        test = {
            key: value
            for key, value in effect.items()
            if key in ("estimate", "se", "low", "high", "p")
        }
        direction = 1 if effect["estimate"] >= 0 else -1
        comparisons.append(
            cast(Comparison, ratio | test | {"effects": [effect], "direction": direction})
        )
    for row, p in zip(comparisons, holm([row["p"] for row in comparisons]), strict=True):
        row["p_holm"] = p
    return list(models.values()), comparisons


def side_bias(baseline: ChoiceModel) -> SideBias | None:
    """The symmetric model's intercept, as a share of answers."""
    for entry in baseline["coefficients"]:
        if entry["name"] == INTERCEPT:
            share, low, high = special.expit(
                [entry["estimate"], entry["low"], entry["high"]]
            ).tolist()
            return SideBias(share=share, low=low, high=high, p=entry["p"])
    return None


def _calibrate(fitted: Fitted) -> ChoiceModel:
    model, layout = fitted.model, fitted.layout
    names = [entry["name"] for entry in model["coefficients"]]
    if not names:
        return model
    x = np.column_stack(
        [cast(Array, layout.intercept) if n == INTERCEPT else layout.columns(n)[""] for n in names]
    )
    # Column k is what the other columns leave unexplained of the k-th.
    basis, triangle = np.linalg.qr(x)
    dual = basis @ np.linalg.inv(triangle).T
    own = dual / np.sum(dual**2, axis=0)
    evidence = _Answers(fitted, x) if model["family"] == "binomial" else _Scores(layout)
    slopes = [name for name in names if name != INTERCEPT]
    coefficients = []
    for entry, column in zip(model["coefficients"], own.T, strict=True):
        if entry["name"] == INTERCEPT:
            variance = _from_few(entry["se"] ** 2, evidence.behind_intercept, 1)
        else:
            modelled = entry["se"] ** 2 * evidence.design_effect(column)
            variance = _from_few(modelled, *units(layout, entry["name"], slopes))
            variance += evidence.between_annotators(column)
        coefficients.append(cast(Coefficient, entry | variance.test(entry["estimate"])))
    correct_slopes(coefficients)
    return model | {"coefficients": coefficients}


def _from_few(variance: float, count: int, coefficients: int) -> Variance:
    """Maximum likelihood divides by the number of units, where it should by those left free."""
    df = max(count - coefficients, 1)
    return Variance(variance * count / df, df)


class _Answers:
    """What a logit model leaves unexplained of each answer."""

    def __init__(self, fitted: Fitted, x: Array) -> None:
        layout, random = fitted.layout, fitted.fit.random
        log_odds = x @ [entry["estimate"] for entry in fitted.model["coefficients"]]
        for term in fitted.terms:
            if term.name in random:
                log_odds += term.matrix() @ random[term.name].to_numpy()
        chance = special.expit(log_odds)
        self.residuals, self.weights = layout.y - chance, chance * (1 - chance)
        self.annotator = layout.annotator
        self.behind_intercept = len(random.get("annotator", layout.y))

    def design_effect(self, column: Array) -> float:
        return 1.0

    def between_annotators(self, column: Array) -> Variance:
        return between_annotators(self.annotator, column, self.residuals, self.weights)


class _Scores:
    """The answers behind the phrases' scores, which a model of those scores does not see."""

    def __init__(self, layout: Layout) -> None:
        self.study, self.used = layout.study, layout.phrases
        words = self.study.words.values()
        self.behind_intercept = min(len(np.unique(codes[self.used])) for codes in words)

    def _by_side(self, values: Array) -> tuple[Array, Array]:
        everywhere = np.zeros(len(self.used))
        everywhere[self.used] = values
        return everywhere[self.study.left], everywhere[self.study.right]

    def design_effect(self, column: Array) -> float:
        """One phrase's wins are another's losses. With few opponents each, that doubles errors."""
        study = self.study
        left, right = self._by_side(column / study.shown[self.used])
        sign = np.sign(study.right - study.left)
        together = np.sum(np.bincount(study.pair, sign * (right - left)) ** 2)
        apart = np.bincount(study.pair)[study.pair] @ (left**2 + right**2)
        return max(float(together / apart), 1.0)

    def between_annotators(self, column: Array) -> Variance:
        left, right = self._by_side(column)
        lead, residuals = right - left, self.study.chose_right - self.study.chose_right.mean()
        return between_annotators(self.study.annotator, lead, residuals, np.ones(len(lead)))
