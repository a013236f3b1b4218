"""The matrix-free solver: H is only ever multiplied by vectors, never factorised.

With D its diagonal, H = D^½(I + E)D^½. Whatever is of first or second order in E is computed
exactly, and fixed random probes estimate only the small remainder.
"""

import numpy as np

from phraselab.stats.krylov import dots
from phraselab.stats.mixed import probe_kernels as kernels
from phraselab.stats.mixed.coupling import WIDTH, Coupling, as_block
from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.pattern import Pattern
from phraselab.stats.mixed.rows import pieces
from phraselab.stats.mixed.structure import Array

SEED = 2016
FEWEST_PROBES, MOST_PROBES = 128, 2048
LOOSE_TARGET = 0.5  # for log|H|, which one block of probes may well meet
PROBE_TOLERANCE = 0.01  # a squared residual, which bounds the error in each probe's quadrature


def target_se(rows: int) -> float:
    """For the log-likelihood: a quarter of 0.1 up to 10,000 rows, and of 0.5 at 115,000."""
    return 0.025 * max(rows / 10_000, 1) ** 0.66


def probes(size: int, number: int) -> Array:
    """A block of random signs, always the same for the same arguments."""
    bits = np.frombuffer(np.random.default_rng([SEED, number]).bytes(size * WIDTH // 8), np.uint8)
    return as_block(np.unpackbits(bits).view(np.int8).reshape(size, WIDTH) * 2 - 1)


def _mean_products(x: Array, y: Array) -> Array:
    return np.einsum("ij,ij->i", x, y) / WIDTH


class MatrixFreeSolver:
    """For one pattern, whose models all share the probes, so their errors mostly cancel.

    The first model's log-determinant is refined with many probes. It then anchors the later
    ones, which need only estimate how far they lie from it.
    """

    name = "matrix-free"
    difference_step = 0.1
    slack = 1.0

    def __init__(self, pattern: Pattern, quick: bool = False) -> None:
        self.pattern, self.is_quick = pattern, quick
        # Past the size of a large study, each row is allowed the same share of every error.
        self.size = max(pattern.rows / 115_000, 1)
        self.mode_tolerance = 1e-4 * self.size
        self.gain_tolerance = (0.2 if quick else 0.02) * self.size
        self.probes = probes(pattern.effects.size, 0)
        self.anchor: tuple[float, float, Array] | None = None

    def __call__(self, weights: Array, covariance: Covariance) -> "MatrixFreeCurvature":
        return MatrixFreeCurvature(self, Coupling(self.pattern, weights, covariance))


class MatrixFreeCurvature:
    """For the probes z, it holds y = Ez and t = (I + E)⁻¹y.

    (I + E)⁻¹ = I - E + E(I + E)⁻¹E, and the last term is the expectation of yt'.
    """

    def __init__(self, solver: MatrixFreeSolver, e: Coupling) -> None:
        self.solver, self.e, self.excess, self.root = solver, e, e.excess, np.sqrt(1 + e.excess)
        self.y = self.e @ solver.probes
        run = self.e.solve(self.y, PROBE_TOLERANCE * solver.size)
        self.t = run.solution
        second_order = (run.squares - self.e.squares.sum()) / 2
        self.samples = np.log1p(self.excess).sum() + run.log_remainder() + second_order
        self.logdet = float(self.samples.mean())

    def solve(self, right: Array) -> Array:
        right = right / self.root[:, None]
        norms = np.linalg.norm(right, axis=0) + 1e-100
        # H ≥ I, so this holds the error in right'H⁻¹right under a tenth of one row's share.
        tolerance = min(0.1 * self.solver.size / self.solver.pattern.rows, 1e-5)
        blocks = [
            self.e.solve(part.astype(np.float32, "C"), tolerance, 1 + self.excess).solution
            for part in np.split(right / norms, range(WIDTH, len(norms), WIDTH), axis=1)
        ]
        return np.hstack(blocks) * norms / self.root[:, None]

    def excess_times(self, columns: Array) -> Array:
        e, out = self.e, np.zeros(columns.shape)
        effects = e.theta[:, None] * columns
        for piece in pieces(len(e.weights)):
            e.z.collect_columns(e.z.times(effects, piece), e.weights, piece, out)
        return e.theta[:, None] * out

    def explained(self) -> Array:
        pattern, y, t = self.solver.pattern, self.y, self.t
        low, high = pattern.effects.low, pattern.effects.high
        explained, apart = -self.e.within, np.flatnonzero(low != high)
        low, high = low[apart], high[apart]
        explained[apart] -= _mean_products(y[low], t[high]) / (self.root[low] * self.root[high])
        third_order = _mean_products(y, t - y)
        explained[pattern.diagonal] = (self.excess - self.e.squares - third_order) / self.root**2
        return explained

    def row_variances(self) -> Array:
        e, scale = self.e, self.e.theta / self.root
        # On the diagonal, the sample of E² makes way for its exact value.
        diagonal = 1 + e.squares - _mean_products(self.y, self.y)
        variances = e.z.squared.times(scale**2 * diagonal)
        variances += e.first_order
        lanes = as_block(self.y[:1])
        kernels.add_row_products(e.z.places, e.z.values, scale, self.y, self.t, lanes, variances)
        return variances

    def refine(self) -> tuple[float, float]:
        target = 2 * target_se(self.solver.pattern.rows)
        own_se = float(self.samples.std(ddof=1) / np.sqrt(WIDTH))
        if self.solver.is_quick:
            return self.logdet, own_se
        if self.solver.anchor:
            logdet, se, samples = self.solver.anchor
            change = self.samples - samples
            change_se = change.std(ddof=1) / np.sqrt(WIDTH)
            # Twice the log-likelihood ratio is wanted to 0.2, and `change_se` is its error.
            if change_se < max(0.05, target / 2):
                return logdet + change.mean(), float(np.hypot(se, change_se))
        enough = target >= max(LOOSE_TARGET, own_se)
        logdet, se = (self.logdet, own_se) if enough else self._precise_logdet(target)
        self.solver.anchor = self.solver.anchor or (logdet, se, self.samples)
        return logdet, se

    def _precise_logdet(self, target: float) -> tuple[float, float]:
        """Exact on E's outlying directions; elsewhere by probes, controlled by z'Ez and |Ez|²."""
        basis = self._outlying_directions()
        image = self.e @ basis
        known = np.log1p(self.excess).sum()
        known += self.e.solve(image, PROBE_TOLERANCE / WIDTH).log_remainder().sum()
        expected = [-dots(basis, image).sum(), self.e.squares.sum() - dots(image, image).sum()]
        remainders: list[float] = []
        controls: list[Array] = []
        wanted = FEWEST_PROBES if target < LOOSE_TARGET else WIDTH
        while True:
            while len(remainders) < wanted:
                z = probes(len(basis), 1 + len(controls))
                z -= basis @ (basis.T @ z)
                y = self.e @ z
                run = self.e.solve(y, min(target, 1) / 2)
                remainders.extend(run.log_remainder())
                controls.append(np.c_[dots(z, y), run.squares] - expected)
            design = np.c_[np.ones(wanted), np.vstack(controls)]
            weights = np.linalg.lstsq(design, remainders)[0]
            se = float((remainders - design @ weights).std(ddof=3) / np.sqrt(wanted))
            if se <= target or wanted >= MOST_PROBES:
                return known + weights[0], se
            wanted *= 2

    def _outlying_directions(self) -> Array:
        """An orthonormal block near E's extreme eigenvectors.

        Raising all of one term's effects and lowering all of another's changes no prediction,
        so those directions are extreme; a few powers of E sharpen them and find any others.
        """
        effects = self.solver.pattern.effects
        runs = np.arange(min(effects.blocks.size, WIDTH))
        shifts = (effects.each(np.arange(effects.blocks.size))[:, None] == runs) * self.root[
            :, None
        ]
        block = as_block(self.solver.probes)
        block[:, : shifts.shape[1]] = shifts
        for _ in range(4):
            block = self.e @ block
            block /= np.sqrt(dots(block, block)).astype(np.float32) + np.float32(1e-30)
        return as_block(np.linalg.qr(block)[0])
