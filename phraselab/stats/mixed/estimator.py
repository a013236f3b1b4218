"""Fits models that share an outcome and random effects, and differ in their fixed effects."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.stats.mixed import limits
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.elimination import leading_groups
from phraselab.stats.mixed.exact import ExactSolver
from phraselab.stats.mixed.families import Solution, solve_gaussian, solve_logit
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.gaussian import GaussianModel
from phraselab.stats.mixed.laplace import LogitModel, LogitPoint
from phraselab.stats.mixed.logit import Gaps, LogitRows, plain_fit
from phraselab.stats.mixed.matrix_free import MatrixFreeSolver, target_se
from phraselab.stats.mixed.moments import rough_variances
from phraselab.stats.mixed.ordinal import Thresholds
from phraselab.stats.mixed.outcome import Response
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.result import RESIDUAL, Fit
from phraselab.stats.mixed.search import Runaway
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.start import Start
from phraselab.stats.mixed.structure import Array, Term

__all__ = ["Estimator", "Start"]

SMALL_CORE = 500  # crossed effects that are quicker to factorise than to probe
SMALL_CORE_WITH_SLOPES = 2000  # probes resolve correlations and thresholds more slowly
AFFORDABLE_CORE = 4000
THREADED_CORE = 2000
CACHED_LEVELS = 5000
ROWS_FOR_MOMENTS = 50_000  # with fewer, they are no better a start than a constant


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _distinct(terms: Sequence[Term], has_trials: bool) -> tuple[list[Term], list[str]]:
    """The terms whose variances can be told apart, and a warning about each of the others."""
    kept: list[Term] = []
    warnings = []
    for term in terms:
        if len(term.levels) < 2:
            raise InputError(f"{term.name} has one level; a random effect needs two or more.")
        if not has_trials and not term.is_estimable:
            raise InputError(
                f"{term.name} has a level for every row, so its variance cannot be estimated."
            )
        if twin := next(filter(term.duplicates, kept), None):
            warnings.append(
                f"{term.name} was dropped because it groups the rows as {twin.name} does, whose "
                "variance stands for both."
            )
        else:
            kept.append(term)
    return kept, warnings


def _check_residual(terms: Sequence[Term]) -> None:
    """A Gaussian model's residuals need a name, and rows, of their own."""
    for term in terms:
        if RESIDUAL in term.titles:
            raise InputError(f"The name {RESIDUAL} is taken by the residuals; rename that column.")
        if (effects := len(term.levels) * len(term.titles)) >= sum(map(len, term.codes)):
            raise InputError(
                f"{term.name} has {effects:,} effects for {len(term.codes[0]):,} rows, so they "
                "cannot be told from the residuals. Leave out a slope."
            )


def _cache_order(terms: Sequence[Term]) -> Array | None:
    """Rows in the order of the largest term's levels, if the effects overflow the cache."""
    if sum(len(term.levels) for term in terms) <= CACHED_LEVELS:
        return None
    return max(terms, key=lambda term: len(term.levels)).codes[0].argsort(kind="stable")


class Estimator:
    """`exact` forces a solver; by default, size decides.

    An ordinal model's X has no intercept. A Gaussian model's tests are normal ones, unless
    `satterthwaite` is set. `quick` is for Wald tests of slopes: a matrix-free fit then spends
    nothing on making its log-likelihood precise, nor on the Hessian's rows for the variances.
    """

    def __init__(
        self,
        y: Array | Response,
        terms: Sequence[Term],
        family: str,
        exact: bool | None = None,
        *,
        quick: bool = False,
        reml: bool = False,
        satterthwaite: bool = False,
        thresholds: str = "free",
    ) -> None:
        self.outcome = y if isinstance(y, Response) else Response(np.asarray(y, float))
        self.family, self.exact, self.reml, self.satterthwaite = family, exact, reml, satterthwaite
        self.rows = len(self.outcome.y)
        if self.outcome.y.min() == self.outcome.y.max():
            raise InputError("The outcome is the same in every row, so there is nothing to fit.")
        terms, self.warnings = _distinct(terms, has_trials=self.outcome.constant != 0)
        if family == "gaussian":
            _check_residual(terms)
        self._order = _cache_order(terms)
        if self._order is not None:
            self.outcome = self.outcome.on(self._order)
            terms = [term.on(self._order) for term in terms]
        self.thresholds = Thresholds(self.outcome, thresholds) if family == "ordinal" else None
        if self.thresholds:
            self.outcome = self.thresholds.outcome
            terms = [term.on(self.thresholds.rows) for term in terms]
        self.pattern = Pattern(terms)
        self._groups = leading_groups(self.pattern)
        self.core = int((self._groups < 0).sum())
        if exact is None:
            plain = not (self.pattern.effects.blocks.wide or self.thresholds or reml)
            small = SMALL_CORE if plain else SMALL_CORE_WITH_SLOPES
            exact = self.core <= small or self.core**3 <= 25_000 * self.rows
        self.solver: Solver = (
            ExactSolver(self.pattern, self._groups)
            if exact
            else MatrixFreeSolver(self.pattern, quick)
        )
        self._effects = np.zeros(self.pattern.effects.size)

    def fit(
        self,
        x: Array,
        names: Sequence[str],
        start: Start | None = None,
        *,
        hessian: bool = True,
        progress: Progress = silent,
    ) -> Fit:
        """`hessian` lets an exact fit measure its Hessian, for precise tests."""
        if self.thresholds:
            names = [*self.thresholds.parameters, *names]
            limits.check_cells(self.pattern.rows, len(names))
        with self._threads():
            fixed = FixedEffects(self._columns(np.asarray(x, float)), names)
            del x  # which is as large as anything in the search
            fit = self._fit(fixed, start or Start(), hessian, progress)
        vague = not fit.loglik_se <= 1.5 * target_se(self.rows)
        may_switch = self.exact is None and fit.solver != "exact" and not self.solver.is_quick
        if vague and may_switch and self.core <= AFFORDABLE_CORE:
            self.solver = ExactSolver(self.pattern, self._groups)
            with self._threads():
                return self._fit(fixed, Start.of(fit), hessian, progress)
        return fit

    def _threads(self) -> AbstractContextManager[object]:
        """Small products run faster on one thread, and give the same bits every time."""
        large = self.solver.name == "exact" and self.core > THREADED_CORE
        return _thread_pools().limit(limits=None if large else 1)

    def _fit(self, fixed: FixedEffects, start: Start, hessian: bool, progress: Progress) -> Fit:
        blocks, gaussian = self.pattern.effects.blocks, self.family == "gaussian"
        df = len(fixed.names) + blocks.count + gaussian
        warnings = [*self.warnings, *fixed.dropped.values()]
        fit = Fit(self.family, self.solver.name, self.rows, df, False, warnings, reml=self.reml)
        try:
            if gaussian:
                model = GaussianModel(self.outcome, fixed, self.pattern, self.solver, self.reml)
                covariance = start.covariance(self.pattern.terms, blocks, model.mean_weight)
                with_df = self.satterthwaite and hessian
                solution = solve_gaussian(model, fixed, covariance, with_df, progress)
            else:
                solution = solve_logit(self._logit_start(fixed, start), fixed, hessian, progress)
        except Runaway as runaway:
            why = (
                f"{self.pattern.terms[runaway.term].name} all but determines the outcome "
                "(separation), so its variance has no finite estimate"
            )
        except np.linalg.LinAlgError as error:
            why = str(error)
        else:
            self._effects = solution.effects
            return self._described(fit, fixed.names, solution)
        return replace(fit, warnings=[*warnings, f"The fit did not converge: {why}."])

    def _columns(self, x: Array) -> Array:
        """X for the rows as they are fitted."""
        if self._order is not None:
            x = x.T.take(self._order, axis=1).T
        return self.thresholds.columns(x) if self.thresholds else x

    def _logit_start(self, fixed: FixedEffects, start: Start) -> LogitPoint:
        beta = np.zeros(len(fixed.names))
        gaps = Gaps(np.empty((0, len(beta))), np.empty(0))
        if self.thresholds:
            gaps, cuts = self.thresholds.gaps(fixed.to_original), self.thresholds.start()
            beta = fixed.triangle[:, : len(cuts)] @ cuts
        blocks = self.pattern.effects.blocks
        covariance = start.covariance(self.pattern.terms, blocks, None)
        beta = plain_fit(self.outcome, fixed, gaps, beta)
        if start.fixed and set(fixed.names) <= set(start.fixed):
            beta = fixed.triangle @ [start.fixed[name] for name in fixed.names]
        elif self.rows >= ROWS_FOR_MOMENTS and not (start.sd or blocks.wide or self.thresholds):
            plain = LogitRows(self.outcome, self.outcome.predictor(fixed.basis @ beta))
            variances, steeper = rough_variances(self.pattern, plain)
            beta, covariance = steeper * beta, Covariance.of(blocks, np.diag(variances))
        model = LogitModel(self.outcome, fixed.basis, gaps, self.pattern, self.solver)
        return LogitPoint(model, beta, covariance, self._effects)

    def _described(self, fit: Fit, names: list[str], solution: Solution) -> Fit:
        """Names the solution's values, in the data's units."""
        effects, covariance = self.pattern.effects, solution.covariance
        sigma = covariance.matrix * solution.scale**2
        parts = zip(self.pattern.terms, effects.blocks.slices, effects.spans, strict=True)
        for term, block, span in parts:
            matrix = term.to_original @ sigma[block, block] @ term.to_original.T
            sds, width = np.sqrt(matrix.diagonal().clip(0)).tolist(), len(matrix)
            modes = term.to_original @ solution.effects[span].reshape(width, -1)
            for title, sd, values in zip(term.titles, sds, modes, strict=True):
                fit.sd[title], fit.random[title] = sd, pd.Series(values, term.levels, copy=False)
            for name, (a, b) in term.pairs.items():
                both = sds[a] * sds[b]
                fit.correlation[name] = (
                    max(-1.0, min(matrix.item(a, b) / both, 1.0)) if both else None
                )
            if (rank := covariance.live[block].sum()) == 0:
                fit.warnings.append(
                    f"The variance of {term.name} is estimated as zero (singular fit)."
                )
            elif rank < width:
                fit.warnings.append(
                    f"The {width} effects of {term.name} vary in only {rank} "
                    f"{'direction' if rank == 1 else 'directions'} (singular fit)."
                )
        if solution.residual is not None:
            fit.sd[RESIDUAL] = solution.residual
        each, cuts = np.eye(len(names)), 0
        if self.thresholds:
            cuts = len(self.thresholds.parameters)
            found = solution.uncertainty.estimates(self.thresholds.matrix @ each[:cuts])
            fit.thresholds.update(zip(self.thresholds.names, found, strict=True))
        fit.fixed.update(
            zip(names[cuts:], solution.uncertainty.estimates(each[cuts:]), strict=True)
        )
        return replace(
            fit,
            converged=True,
            singular=not covariance.live.all(),
            loglik=solution.loglik,
            loglik_se=solution.loglik_se,
            steps=solution.steps,
            uncertainty=solution.uncertainty,
        )
