"""The exact solver: eliminate the block-diagonal part of H, then factorise the dense core.

With H = [[A, B], [B', C]], T = A⁻¹B and S = C - B'T:
log|H| = log|A| + log|S| and H⁻¹ = [[A⁻¹ + TS⁻¹T', -TS⁻¹], [-S⁻¹T', S⁻¹]].
"""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from phraselab.errors import InputError
from phraselab.stats.mixed import kernels, limits
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.panels import FullPanels, SparsePanels
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.structure import Array

FULL_SHARE = 0.35  # of B's entries, from which it is quicker to work on its zeros too
FEW_PRODUCTS = 2_000_000  # of B'B, which take no time either way


class ExactSolver:
    """Finds once where each entry of H goes: to the panel of a block of A, or to the core.

    `groups` comes from `leading_groups`.
    """

    name = "exact"
    is_quick = False
    mode_tolerance = 1e-13
    gain_tolerance = 1e-6
    difference_step = 1e-3
    slack = 1e-6

    def __init__(self, pattern: Pattern, groups: Array) -> None:
        self.pattern, self.core = pattern, np.flatnonzero(groups < 0)
        if (core := len(self.core)) > limits.LARGEST_CORE:
            raise InputError(
                f"An exact fit would factorise {core:,} crossed effects; the limit "
                f"is {limits.LARGEST_CORE:,}. Use the default solver."
            )
        lead = groups.argsort(kind="stable")[core:]
        heights = np.bincount(groups[lead])
        heights = heights[heights > 0]
        # With A's effects first, each entry is taken in the upper triangle: i <= j.
        place = np.empty(len(groups), np.int64)
        place[np.concatenate([lead, self.core])] = np.arange(len(groups))
        ends = place.take(pattern.low), place.take(pattern.high)
        i, j = np.minimum(*ends), np.maximum(*ends)
        leading = np.flatnonzero(i < len(lead))
        filled = len(leading) >= FULL_SHARE * len(lead) * core or len(lead) * core**2 < FEW_PRODUCTS
        kind = FullPanels if core and filled and len(np.unique(heights)) == 1 else SparsePanels
        self.panels = kind(lead, heights, core, i[leading], j[leading])
        limits.check_cells(1, self.panels.cells)
        self.targets = self.panels.cells + (i - len(lead)) * core + j - len(lead)
        self.targets[leading] = self.panels.targets
        self.diagonal = self.targets[pattern.diagonal]
        self._weights, self._crossproducts = np.empty(0), np.empty(len(pattern.low))

    def __call__(self, weights: Array, covariance: Covariance) -> "ExactCurvature":
        pattern, entries = self.pattern, np.empty(len(self._crossproducts))
        if weights is not self._weights:  # a Gaussian model's never change
            self._weights, self._crossproducts[:] = weights, 0
            for link in pattern.links:
                pattern.crossproducts(link, weights, link.of(self._crossproducts))
        for link in pattern.links:
            pattern.congruent(
                link, covariance.factor, link.of(self._crossproducts), link.of(entries)
            )
        return ExactCurvature(self, entries, covariance.factor)


class ExactCurvature:
    """From the entries of H - I. `work` holds the panels [A⁻¹, T], then S's Cholesky factor."""

    def __init__(self, solver: ExactSolver, entries: Array, factor: Array) -> None:
        self.solver, self.entries, self.factor = solver, entries, factor
        self.work = np.zeros(solver.panels.cells + len(solver.core) ** 2)
        self.work[solver.targets] = entries
        self.work[solver.diagonal] += 1
        core = self._core(self.work)
        self.logdet = solver.panels.eliminate(self.work, core)
        failed = not np.isfinite(self.logdet)
        if len(core) and not failed:
            failed = lapack.dpotrf(core.T, lower=True, clean=False, overwrite_a=True)[1]
            self.logdet += 2 * np.log(np.abs(core.diagonal())).sum()
        if failed:
            raise np.linalg.LinAlgError("the variances grew too large to work with")

    def _core(self, work: Array) -> Array:
        return work[self.solver.panels.cells :].reshape((len(self.solver.core),) * 2)

    def solve(self, right: Array) -> Array:
        solver, solution = self.solver, np.zeros(right.shape)
        in_core = right[solver.core]
        if len(in_core):
            solver.panels.reduce(self.work, right, in_core)
            found = lapack.dpotrs(self._core(self.work).T, in_core, lower=True)[0]
            solution[solver.core] = in_core[:] = found
        solver.panels.substitute(self.work, right, in_core, solution)
        return solution

    def excess_times(self, columns: Array) -> Array:
        pattern, out = self.solver.pattern, np.zeros(columns.shape)
        kernels.symmetric_product(
            pattern.low, pattern.high, pattern.own, self.entries, columns, out
        )
        return out

    @cached_property
    def _inverse(self) -> Array:
        """H⁻¹ on the pattern's entries."""
        solver, inverse = self.solver, self.work
        if len(solver.core):
            inverse = inverse.copy()
            core = self._core(inverse)
            lapack.dpotri(core.T, lower=True, overwrite_c=True)
            solver.panels.invert(inverse, core)
        return inverse.take(solver.targets)

    def explained(self) -> Array:
        pattern = self.solver.pattern
        explained = -self._inverse[: pattern.own]
        explained[pattern.diagonal] += 1
        return explained

    def row_variances(self) -> Array:
        pattern = self.solver.pattern
        variances = np.zeros(pattern.rows)
        for link in pattern.links:
            covariances = np.empty(link.shape)
            pattern.congruent(link, self.factor.T, link.of(self._inverse), covariances)
            pattern.add_forms(link, covariances, variances)
        return variances

    def refine(self) -> tuple[float, float]:
        return self.logdet, 0.0
