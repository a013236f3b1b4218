"""Fits a formula to a table."""

from dataclasses import replace

import pandas as pd

from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.progress import Progress, silent
from phraselab.stats.mixed.design import build_design
from phraselab.stats.mixed.estimator import Estimator
from phraselab.stats.mixed.ordinal import THRESHOLDS
from phraselab.stats.mixed.outcome import FAMILIES
from phraselab.stats.mixed.result import Fit, Source
from phraselab.stats.mixed.start import Start


def fit(
    formula: str,
    data: pd.DataFrame,
    family: str = "binomial",
    reml: bool = False,
    *,
    weights: str | None = None,
    thresholds: str = "free",
    exact: bool | None = None,
    start: Fit | Start | None = None,
    hessian: bool = True,
    na_is_word: bool | None = None,
    progress: Progress = silent,
) -> Fit:
    """Fits a model in lme4's notation, by maximum likelihood or, if Gaussian, by `reml`.

    `weights` names a column. `thresholds` is free or symmetric, for the ordinal family.
    `exact` forces the exact (True) or matrix-free (False) solver; by default, size decides.
    `start` is an earlier fit of a similar model or of similar data, and only saves time.
    Without `hessian` it is quicker, for a first look: logit standard errors may be a few per cent
    off, and Gaussian tests are normal ones.
    `na_is_word` says whether the text NA is a word; by default it is only in a grouping of words.
    `progress` is called at every step, and may raise to cancel.
    A formula or table that cannot be fitted raises InputError, which names the cause.
    """
    if family not in FAMILIES:
        raise InputError(f"The family {family!r} is not supported: use {', '.join(FAMILIES)}.")
    if reml and family != "gaussian":
        raise InputError("REML is for the gaussian family only.")
    if thresholds not in (THRESHOLDS if family == "ordinal" else THRESHOLDS[:1]):
        raise InputError("Thresholds are free or symmetric, and only the ordinal family has them.")
    if not isinstance(weights, str | None):
        raise InputError("Give the weights as the name of a column.")
    design = build_design(parse(formula), data, family, weights, na_is_word)
    estimator = Estimator(
        design.outcome,
        design.terms,
        family,
        exact,
        reml=reml,
        satterthwaite=True,
        thresholds=thresholds,
    )
    start = Start.of(start) if isinstance(start, Fit) else start
    found = estimator.fit(design.x, design.names, start, hessian=hessian, progress=progress)
    source = Source(formula, design, weights, thresholds)
    return replace(found, warnings=design.frame.warnings + found.warnings, _source=source)
