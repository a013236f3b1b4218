"""Fits models that share an outcome and random effects, and differ in their fixed effects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from phraselab.errors import InputError
from phraselab.stats.mixed.exact import ExactSolver
from phraselab.stats.mixed.families import FAMILIES
from phraselab.stats.mixed.fixed import FixedEffects
from phraselab.stats.mixed.laplace import ZERO_VARIANCE, Model
from phraselab.stats.mixed.matrix_free import MatrixFreeSolver, target_se
from phraselab.stats.mixed.result import Estimate, Fit
from phraselab.stats.mixed.search import maximise
from phraselab.stats.mixed.solver import Solver
from phraselab.stats.mixed.structure import Array, Structure, Term
from phraselab.stats.mixed.uncertainty import coefficient_covariance

SMALL_CORE = 500  # crossed effects that are quicker to factorise than to probe
AFFORDABLE_CORE = 4000
STARTING_VARIANCE = 0.15
RESIDUAL = "residual"

Values = Mapping[str, float]


@dataclass(frozen=True)
class Start:
    """An earlier fit's values, by name. Whatever is absent starts from its usual place."""

    fixed: Values = field(default_factory=dict)
    sd: Values = field(default_factory=dict)

    @classmethod
    def of(cls, fit: Fit) -> "Start":
        return cls({name: value["estimate"] for name, value in fit.fixed.items()}, fit.sd)

    def moved(self, old: "Start", new: "Start") -> "Start":
        """Shifted as a similar model's values were, from `old` to `new`."""

        def shift(values: Values, before: Values, after: Values) -> dict[str, float]:
            shared = before.keys() & after.keys()
            return {k: v + after[k] - before[k] if k in shared else v for k, v in values.items()}

        return Start(shift(self.fixed, old.fixed, new.fixed), shift(self.sd, old.sd, new.sd))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _distinct(terms: Sequence[Term]) -> tuple[list[Term], list[str]]:
    """The terms whose variances can be told apart, and a warning about each of the others."""
    kept: list[Term] = []
    warnings = []
    for term in terms:
        if len(term.levels) < 2:
            raise InputError(f"{term.name} has one level; a random effect needs two or more.")
        if not term.is_estimable:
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


class Estimator:
    """`exact` forces a solver; by default, size decides."""

    def __init__(
        self, y: Array, terms: Sequence[Term], family: str, exact: bool | None = None
    ) -> None:
        self.y, self.family, self.exact = y, FAMILIES[family], exact
        if np.ptp(y) == 0:
            raise InputError("The outcome is the same in every row, so there is nothing to fit.")
        if self.family.has_dispersion and RESIDUAL in [term.name for term in terms]:
            raise InputError(f"The name {RESIDUAL} is taken by the residuals; rename that column.")
        terms, self.warnings = _distinct(terms)
        self.structure = Structure(terms, len(y))
        if exact is None:
            core = self.structure.core_size
            exact = core <= SMALL_CORE or core**3 <= 25_000 * len(y)
        self.solver: Solver = (ExactSolver if exact else MatrixFreeSolver)(self.structure)
        self._effects = np.zeros(self.structure.size)

    def fit(
        self, x: Array, names: Sequence[str], start: Start | None = None, *, hessian: bool = True
    ) -> Fit:
        """`hessian` lets an exact logit fit spend a gradient per parameter on standard errors."""
        # Products this small run faster on one thread, and give the same bits every time.
        large = self.solver.name == "exact" and self.structure.core_size > 2000
        with _thread_pools().limit(limits=None if large else 1, user_api="blas"):
            fit = self._fit(FixedEffects(x, names), start or Start(), hessian)
        vague = not fit.loglik_se <= 1.5 * target_se(len(self.y))
        may_switch = self.exact is None and fit.solver != "exact"
        if vague and may_switch and self.structure.core_size <= AFFORDABLE_CORE:
            self.solver = ExactSolver(self.structure)
            return self.fit(x, names, Start.of(fit), hessian=hessian)
        return fit

    def _fit(self, fixed: FixedEffects, start: Start, hessian: bool) -> Fit:
        terms, rows, basis = self.structure.terms, len(self.y), fixed.basis
        if self.family.has_dispersion:
            # Fitting the scaled least-squares residuals makes the outcome's units irrelevant.
            shift = self.y @ basis / rows
            y = self.y - basis @ shift
            unit = float(np.sqrt(np.mean(y**2)))
            if unit <= 1e-12 * np.abs(self.y).max():
                raise InputError("The fixed effects predict the outcome exactly.")
            y, beta = y / unit, np.zeros_like(shift)
        else:
            y, beta = self.y, fixed.logit_start(self.y)
            shift, unit = np.zeros_like(beta), 1.0
        if start.fixed and set(fixed.names) <= set(start.fixed):
            beta = (fixed.triangle @ [start.fixed[name] for name in fixed.names] - shift) / unit
        residual = start.sd.get(RESIDUAL, 1.0) if self.family.has_dispersion else 1.0
        variances = [
            max((start.sd[term.name] * term.scale / residual) ** 2, ZERO_VARIANCE)
            if term.name in start.sd
            else STARTING_VARIANCE
            for term in terms
        ]
        model = Model(y, basis, self.structure, self.family, self.solver)
        df = len(beta) + len(terms) + self.family.has_dispersion
        outline = self.family.name, self.solver.name, rows, df
        warnings = [*self.warnings, *fixed.dropped.values()]
        try:
            optimum = maximise(model, np.r_[beta, variances], self._effects)
            logdet, logdet_se = optimum.point.curvature.refine()
            covariance = coefficient_covariance(
                optimum, every_parameter=hessian and self.solver.name == "exact"
            )
        except np.linalg.LinAlgError as error:
            return Fit(*outline, False, [*warnings, f"The fit did not converge: {error}."])

        self._effects = optimum.effects
        beta, relative = np.split(optimum.parameters, [len(beta)])
        estimates = fixed.to_original @ (shift + unit * beta)
        errors = unit * np.sqrt((fixed.to_original @ covariance @ fixed.to_original.T).diagonal())
        residual = unit * np.sqrt(optimum.point.dispersion)
        sd, random = {}, {}
        for k, term in enumerate(terms):
            present = relative[k] > 2 * ZERO_VARIANCE
            sd[term.name] = float(present * residual * np.sqrt(relative[k]) / term.scale)
            effects = self._effects[self.structure.term_of == k] * present * unit / term.scale
            random[term.name] = pd.Series(effects, term.levels)
            if not present:
                warnings.append(f"The variance of {term.name} is estimated as zero (singular fit).")
        if self.family.has_dispersion:
            sd[RESIDUAL] = float(residual)
        return Fit(
            *outline,
            converged=True,
            warnings=warnings,
            loglik=float(optimum.point.fit_term - logdet / 2 + optimum.gain - rows * np.log(unit)),
            loglik_se=logdet_se / 2,
            steps=optimum.steps,
            fixed={
                name: Estimate.wald(float(estimate), float(se))
                for name, estimate, se in zip(fixed.names, estimates, errors, strict=True)
            },
            sd=sd,
            random=random,
        )
