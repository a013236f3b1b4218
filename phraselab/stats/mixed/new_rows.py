"""From rows that were not fitted to combinations of a fit's coefficients."""

import numpy as np

from phraselab.formula.syntax import Node
from phraselab.stats.mixed.coding import Coding
from phraselab.stats.mixed.columns import Values
from phraselab.stats.mixed.expressions import Evaluator
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.ordinal import threshold_matrix
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.structure import Array


def as_fitted(node: Node, coding: Coding, evaluator: Evaluator) -> Values:
    """A variable on new rows: categories if it was so in the fit, whatever it looks like."""
    if node in coding.factors:
        return evaluator.categories(node)
    return evaluator.values(node) if node.is_call("poly", "I") else evaluator.numbers(node)


def combinations_for(fit: Fit, columns: Array) -> tuple[Array, Array]:
    """For rows of the fixed columns: their combinations, and whether the data determine each.

    An ordinal model's linear predictor is measured from the mean of its thresholds.
    """
    design = fit.source.design
    kept = np.array([name in fit.fixed for name in design.fixed.names], bool)
    combinations = columns[:, kept]
    if fit.thresholds:
        centre = threshold_matrix(len(fit.thresholds), fit.source.thresholds).mean(axis=0)
        combinations, kept[0] = np.c_[-columns[:, :1] * centre, combinations], True
    if kept.all():
        return combinations, np.ones(len(columns), bool)
    # A dropped column is a combination of the kept ones, and must be the same one in these rows.
    x = design.fixed.matrix(design.frame.values, fit.rows)
    fixed = FixedEffects(x[:, kept], [str(k) for k in range(kept.sum())])
    aliases = fixed.to_original @ (fixed.basis.T @ x[:, ~kept] / fit.rows)
    gap = np.abs(columns[:, ~kept] - columns[:, kept] @ aliases)
    return combinations, np.all(gap <= 1e-4 * np.abs(x[:, ~kept]).max(axis=0), axis=1)
