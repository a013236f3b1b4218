"""Tests of a model's terms, and of one fit against another.

Each gives the likelihood-ratio test, as `chisq`, `df` and `p_chisq`. With few groups that test
rejects too often for Gaussian models, so they also get Satterthwaite's F test, as `f` and
`denominator_df`. `p` is the F test's where there is one, and otherwise `p_chisq`.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc

from phraselab.errors import InputError
from phraselab.formula.terms import term_label
from phraselab.progress import Progress, silent, within
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.estimator import Estimator
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.start import Start
from phraselab.stats.mixed.structure import Array, Term

Row = dict[str, Any]


def term_tests(fit: Fit, progress: Progress = silent) -> list[Row]:
    """Tests each fixed term, given all the terms that do not contain it (type II).

    So a main effect is tested without its interactions, and no test depends on the contrasts.
    """
    fit.require_estimates()
    design = fit.source.design
    terms, x, names = design.fixed.part.terms, design.x, design.names
    if len(terms) > limits.MOST_TESTED_TERMS:
        raise InputError(
            f"The model has {len(terms):,} terms; at most {limits.MOST_TESTED_TERMS} are tested."
        )
    estimator, everything = _by_likelihood(fit), tuple(range(len(names)))
    # Probes err alike in models that share a solver, so the whole model is refitted with them.
    fits = {everything: fit} if fit.solver == "exact" and not fit.reml else {}

    def refit(columns: tuple[int, ...], progress: Progress) -> Fit:
        if columns not in fits:
            start, some = Start({}, fit.sd, fit.correlation), [names[k] for k in columns]
            fits[columns] = estimator.fit(
                x[:, columns], some, start, hessian=False, progress=progress
            )
        return fits[columns]

    rows = []
    spans = [[k - design.first for k in span] for span in design.fixed.spans]
    for done, (term, own) in enumerate(zip(terms, spans, strict=True)):
        holders = [span for other, span in zip(terms, spans, strict=True) if {*term} <= {*other}]
        rest = sorted(set(everything).difference(*holders))
        stage = within(progress, done / len(terms), (done + 1) / len(terms))
        smaller = refit(tuple(rest), within(stage, 0, 0.5))
        larger = refit(tuple(sorted(rest + own)), within(stage, 0.5, 1))
        row = {"term": term_label(term), **_likelihood_ratio(smaller, larger)}
        rows.append(_with_p(row, _f_test(fit, x[:, rest], x[:, own]) if row["df"] else {}))
    return rows


def compare(first: Fit, second: Fit, progress: Progress = silent) -> Row:
    """Two fits of the same rows, by maximum likelihood; REML fits are refitted.

    `models` has each one's figures, in the order given. If one is `nested` in the other, there is
    a test, and otherwise its fields are None. A test of random effects errs on the safe side.
    """
    fits = [first, second]
    for fit in fits:
        fit.require_estimates()
    _require_same_outcome(first, second)
    found = []
    for k, fit in enumerate(fits):
        if fit.reml:
            design, stage = fit.source.design, within(progress, k / 2, (k + 1) / 2)
            estimator, start = _by_likelihood(fit), Start.of(fit)
            fit = estimator.fit(design.x, design.names, start, hessian=False, progress=stage)
            fit.require_estimates()
        found.append(fit)
    small, large = sorted(range(2), key=lambda k: fits[k].df)
    nested = fits[small].df < fits[large].df and _is_nested(fits[small], fits[large])
    test, f_test = dict.fromkeys(["chisq", "df", "p_chisq"]), {}
    if nested:
        test = _likelihood_ratio(found[small], found[large])
        designs = fits[small].source.design, fits[large].source.design
        if _terms_within(designs[1].terms, designs[0].terms):
            f_test = _f_test(fits[large], designs[0].x, designs[1].x)
    models = [
        {
            "formula": fit.source.formula,
            "df": one.df,
            "loglik": one.loglik,
            "aic": one.aic,
            "bic": math.log(one.rows) * one.df - 2 * one.loglik,
        }
        for fit, one in zip(fits, found, strict=True)
    ]
    return {"models": models, "rows": first.rows, "nested": nested, **_with_p(test, f_test)}


def _by_likelihood(fit: Fit) -> Estimator:
    source = fit.source
    outcome, terms = source.design.outcome, source.design.terms
    return Estimator(
        outcome, terms, fit.family, fit.solver == "exact", thresholds=source.thresholds
    )


def _likelihood_ratio(smaller: Fit, larger: Fit) -> Row:
    """There is no test if the larger adds only columns that were dropped, or a fit failed."""
    df = larger.df - smaller.df
    if not (df and smaller.converged and larger.converged):
        return {"chisq": None, "df": df, "p_chisq": None}
    chisq = max(2 * (larger.loglik - smaller.loglik), 0.0)
    return {"chisq": chisq, "df": df, "p_chisq": float(chdtrc(df, chisq))}


def _with_p(likelihood_ratio: Row, f_test: Row) -> Row:
    return likelihood_ratio | (f_test or {"p": likelihood_ratio["p_chisq"]})


def _f_test(fit: Fit, given: Array, added: Array) -> Row:
    """Of what the `added` columns explain beyond the `given` ones, as lmerTest works it out."""
    uncertainty, design = fit.require_estimates(), fit.source.design
    if uncertainty.degrees is None:
        return {}
    columns = np.c_[given, added]
    both = FixedEffects(columns, [str(k) for k in range(columns.shape[1])])
    new = np.array(both.kept) >= given.shape[1]
    fitted = design.x[:, [name in fit.fixed for name in design.names]]
    hypothesis = both.basis[:, new].T @ fitted / both.triangle.diagonal()[new, None]
    # As independent t tests, whose degrees of freedom are then combined (Fai and Cornelius 1996).
    parts = np.linalg.svd(hypothesis @ uncertainty.root, full_matrices=False)[0].T @ hypothesis
    f = float(np.mean((parts @ uncertainty.coefficients / uncertainty.errors(parts)) ** 2))
    each = uncertainty.degrees(parts)
    if np.ptp(each) < 1e-8:
        df = float(each[0])
    elif each.min() <= 2:
        df = 2.0
    else:
        mean = np.mean(each / (each - 2))
        df = float(2 * mean / (mean - 1))
    return {"f": f, "denominator_df": df, "p": float(fdtrc(len(parts), df, f))}


def _require_same_outcome(first: Fit, second: Fit) -> None:
    if first.family != second.family:
        raise InputError(
            f"A {first.family} and a {second.family} model have likelihoods of different kinds."
        )
    a, b = first.source.design, second.source.design
    if not np.array_equal(a.frame.rows, b.frame.rows):
        raise InputError(
            f"The models were fitted to different rows ({first.rows:,} and {second.rows:,}), so "
            "their likelihoods cannot be compared. Leave out the rows with missing values first."
        )
    if not all(_same(getattr(a.outcome, k), getattr(b.outcome, k)) for k in ("y", "weights")):
        raise InputError("The models have different outcomes or weights, and cannot be compared.")


def _same(a: Array | None, b: Array | None) -> bool:
    return a is b if a is None or b is None else np.array_equal(a, b)


def _is_nested(smaller: Fit, larger: Fit) -> bool:
    """Whether the larger model can do all that the smaller can."""
    a, b = smaller.source.design, larger.source.design
    inner, outer = (one.fixed.matrix(one.frame.values, smaller.rows) for one in (a, b))
    return (
        _same(a.outcome.offset, b.outcome.offset)
        and (smaller.source.thresholds, larger.source.thresholds) != ("free", "symmetric")
        and _within(inner, outer)
        and _terms_within(a.terms, b.terms)
    )


def _within(inner: Array, outer: Array) -> bool:
    """Whether each of the inner columns is a combination of the outer ones."""
    basis = FixedEffects(outer, [str(k) for k in range(outer.shape[1])]).basis
    rest = inner - basis @ (basis.T @ inner / len(basis))
    return bool(np.all(np.linalg.norm(rest, axis=0) <= 1e-6 * np.linalg.norm(inner, axis=0)))


def _terms_within(inner: Sequence[Term], outer: Sequence[Term]) -> bool:
    return all(
        any(term.groups_as(other) and _within(term.columns.T, other.columns.T) for other in outer)
        for term in inner
    )
