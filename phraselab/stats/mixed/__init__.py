"""Logit and Gaussian mixed models with crossed random effects. See docs/mixed-models.md."""

from dataclasses import replace

import pandas as pd

from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.stats.mixed.design import build_design
from phraselab.stats.mixed.estimator import Estimator, Start
from phraselab.stats.mixed.families import FAMILIES
from phraselab.stats.mixed.result import Fit

__all__ = ["Fit", "fit"]


def fit(
    formula: str,
    data: pd.DataFrame,
    family: str = "binomial",
    *,
    exact: bool | None = None,
    start: Fit | None = None,
    na_is_word: bool | None = None,
) -> Fit:
    """Fits a model in lme4's notation by maximum likelihood (Laplace's approximation if binomial).

    `exact` forces the exact (True) or matrix-free (False) solver; by default, size decides.
    `start` is an earlier fit of a similar model or of similar data, and only saves time.
    A formula or table that cannot be fitted raises InputError, which names the cause.
    """
    if family not in FAMILIES:
        raise InputError(f"The family {family!r} is not supported: use binomial or gaussian.")
    design = build_design(parse(formula), data, family, na_is_word)
    estimator = Estimator(design.y, design.terms, family, exact)
    result = estimator.fit(design.x, design.names, Start.of(start) if start else None)
    return replace(result, warnings=design.warnings + result.warnings)
