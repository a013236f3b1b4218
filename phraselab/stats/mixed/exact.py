"""The exact solver: eliminate the block-diagonal part of H, then factorise the dense rest.

With H = [[A, B], [B', C]], T = A⁻¹B and S = C - B'T:
log|H| = log|A| + log|S| and H⁻¹ = [[A⁻¹ + TS⁻¹T', -TS⁻¹], [-S⁻¹T', S⁻¹]].
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, lapack

from phraselab.errors import InputError
from phraselab.stats.mixed.structure import Array, Structure

LARGEST_CORE = 12_000
CELLS_AT_ONCE = 4_000_000


class ExactSolver:
    """Sorts the edges into A, B and C once."""

    name = "exact"
    mode_tolerance = 1e-13
    gain_tolerance = 1e-6
    difference_step = 1e-3
    slack = 1e-6

    def __init__(self, structure: Structure) -> None:
        if structure.core_size > LARGEST_CORE:
            raise InputError(
                f"An exact fit would factorise {structure.core_size:,} crossed effects; the limit "
                f"is {LARGEST_CORE:,}. Use the default solver."
            )
        self.shapes = [block.shape for block in structure.blocks]
        self.lead = np.concatenate([np.empty(0, int), *map(np.ravel, structure.blocks)])
        self.core = np.setdiff1d(np.arange(structure.size), self.lead)
        count = len(self.lead)
        place = np.argsort(np.r_[self.lead, self.core])
        i, j = np.sort([place[structure.low], place[structure.high]], axis=0)
        self.in_a = np.flatnonzero((j < count) & (i != j))
        self.in_c = np.flatnonzero((i >= count) & (i != j))
        self.c_at = i[self.in_c] - count, j[self.in_c] - count
        in_b = np.flatnonzero((i < count) & (j >= count))
        self.b = sparse.csr_array((in_b, (i[in_b], j[in_b] - count)), (count, len(self.core)))
        # A's blocks lie end to end in one vector, which is also the data of a CSR matrix.
        width = np.repeat([size for _, size in self.shapes], [n * size for n, size in self.shapes])
        self.a_starts = np.r_[0, np.cumsum(width)].astype(int)
        within = np.concatenate([[], *(np.tile(np.arange(size), n) for n, size in self.shapes)])
        within = within.astype(int)
        first_column = np.arange(count) - within - self.a_starts[:-1]
        self.a_columns = np.arange(self.a_starts[-1]) + np.repeat(first_column, width.astype(int))
        self.a_rows = np.r_[np.arange(count), i[self.in_a]]  # the diagonal, then the edges
        self.a_partners = np.r_[np.arange(count), j[self.in_a]]
        self.a_upper = self.a_starts[self.a_rows] + within[self.a_partners]
        self.a_lower = self.a_starts[self.a_partners] + within[self.a_rows]

    def __call__(self, excess: Array, edges: Array) -> "ExactCurvature":
        return ExactCurvature(self, excess, edges)


class ExactCurvature:
    def __init__(self, plan: ExactSolver, excess: Array, edges: Array) -> None:
        self.plan, self.edge_count = plan, len(edges)
        self.logdet = 0.0
        self.a_inverse = self._invert_blocks(np.r_[1 + excess[plan.lead], edges[plan.in_a]])
        b = sparse.csr_array((edges[plan.b.data], plan.b.indices, plan.b.indptr), plan.b.shape)
        self.t = self.a_inverse @ b
        schur = (-b.T @ self.t).toarray(order="F")
        schur[plan.c_at] += edges[plan.in_c]
        schur[np.diag_indices_from(schur)] += 1 + excess[plan.core]
        self.factor = cholesky(schur, overwrite_a=True, check_finite=False)
        self.logdet += 2 * np.log(self.factor.diagonal()).sum()

    def _invert_blocks(self, entries: Array) -> sparse.csr_array:
        plan = self.plan
        data = np.zeros(len(plan.a_columns))
        data[plan.a_upper] = data[plan.a_lower] = entries
        start = 0
        for count, size in plan.shapes:
            blocks = data[start : start + count * size**2].reshape(count, size, size)
            self.logdet += np.linalg.slogdet(blocks)[1].sum()
            blocks[:] = np.linalg.inv(blocks)
            start += blocks.size
        return sparse.csr_array((data, plan.a_columns, plan.a_starts), (len(plan.lead),) * 2)

    def solve(self, right: Array) -> Array:
        lead, core = self.plan.lead, self.plan.core
        solution = np.empty_like(right)
        reduced = right[core] - self.t.T @ right[lead]
        solution[core] = cho_solve((self.factor, False), reduced, check_finite=False)
        solution[lead] = self.a_inverse @ right[lead] - self.t @ solution[core]
        return solution

    def inverse(self) -> tuple[Array, Array]:
        plan, count = self.plan, len(self.plan.lead)
        diagonal, edges = np.empty(count + len(plan.core)), np.zeros(self.edge_count)
        in_a = self.a_inverse.data[plan.a_upper]
        if len(plan.core):
            upper = lapack.dpotri(self.factor)[0]
            diagonal[plan.core], edges[plan.in_c] = upper.diagonal(), upper[plan.c_at]
            s_inverse = upper.T + upper
            np.fill_diagonal(s_inverse, upper.diagonal())
            s_inverse = np.ascontiguousarray(s_inverse)
            b, partners = plan.b.tocoo(), self.t[plan.a_partners].tocoo()
            rows = plan.a_rows[partners.row]
            step = max(CELLS_AT_ONCE // len(plan.core), 1)
            for start in range(0, count, step):
                ts = self.t[start : start + step] @ s_inverse
                here = b.row // step == start // step
                edges[b.data[here]] = -ts[b.row[here] - start, b.col[here]]
                here = rows // step == start // step
                terms = partners.data[here] * ts[rows[here] - start, partners.col[here]]
                in_a += np.bincount(partners.row[here], terms, len(in_a))
        diagonal[plan.lead], edges[plan.in_a] = in_a[:count], in_a[count:]
        return 1 - diagonal, edges

    def refine(self) -> tuple[float, float]:
        return self.logdet, 0.0
