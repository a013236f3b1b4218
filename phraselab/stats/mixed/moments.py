"""Rough variances of a logit model's terms, from how the residuals without them go together.

A large model's search starts here, which spares it its first and dearest step.
"""

import numpy as np

from phraselab.stats.mixed.logit import LogitRows
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.structure import Array

FLATTENING = 0.46  # it falls from 1/2 for small effects to π/8 for huge ones
MOST_FLATTENING = 4.0  # past this, the approximation says little


def rough_variances(pattern: Pattern, plain: LogitRows) -> tuple[Array, float]:
    """Each term's variance, and by how much the plain fit's coefficients are too small.

    Every term must have one effect for each level. With S the variances as the plain fit sees
    them, two different rows' residuals have the covariance W Z S Z' W; S is fitted to their
    products by least squares. Effects of total variance V divide the slope of the
    logistic curve by √(1 + FLATTENING V).
    """
    lengths = np.array([len(term.codes) * term.columns[0] ** 2 for term in pattern.terms])
    seen = pattern.effects.sum_by_run(pattern.z.collect(plain.residuals) ** 2)
    seen -= lengths @ plain.residuals**2
    overlap = -(lengths * plain.weights**2) @ lengths.T
    for link in pattern.links:
        pattern.crossproducts(link, plain.weights, entries := np.zeros(link.shape))
        squares = np.vdot(entries, entries)
        overlap[link.first, link.second] += squares
        if link.span.start >= pattern.own:
            overlap[link.second, link.first] += squares
    flattened = np.linalg.lstsq(overlap, seen)[0].clip(0)
    factor = 1 / max(1 - FLATTENING * flattened @ lengths.mean(axis=1), 1 / MOST_FLATTENING)
    return flattened * factor, float(np.sqrt(factor))
