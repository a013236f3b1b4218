"""The Gaussian posterior of a sum of terms whose variances are learnt from the data.

Strengths are f = sum_k Z_k w_k with w_k ~ N(0, v_k I), and observations depend on B f. With
W the likelihood's expected curvature, the weights have precision P = V^-1 + Z' B' W B Z.
P is never formed. Each round, conjugate gradients solve at once for a Newton step of the mean
and for fixed random right-hand sides whose solutions are draws from N(0, P^-1). The draws give
each strength's variance and each term's effective number of parameters g_k, and so MacKay's
update v_k = |w_k|^2 / g_k.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from phraselab.progress import Progress
from phraselab.stats.krylov import OutOfSteps, conjugate_gradients
from phraselab.stats.pooling.rivals import Rivals
from phraselab.stats.pooling.terms import PoolingTerm, TermSum

# (mean, variance of B f) -> the log-likelihood's expected (slope, curvature) there
Likelihood = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

OWN = "phrase"  # the term with one weight for each row of f that is a phrase
PRIOR_PARAMETERS = 3.0  # a starting variance counts for this many, so none collapses to zero
MAX_ROUNDS = 150  # ten are usual, but with two showings a phrase a variance can creep
MAX_STEPS = 200
LARGE_DESIGN = 200_000  # rows
SETTLED = 0.02  # the largest root-mean-square move of strengths, in posterior standard deviations
TOLERANCE = 0.01
MOMENTUM = 0.6
MAX_VARIANCE = 9.0  # unanimous answers would drive a variance to infinity
MAX_MOVE = 3.0  # of any strength in a round, since Newton's method overshoots on such answers
UNSETTLED = "Pooling did not converge, so pooled scores and their intervals are approximate."


class UnsettledWarning(UserWarning):
    """Pooling stopped before it had converged."""


@dataclass
class Posterior:
    mean: np.ndarray
    variance: np.ndarray
    weights: dict[str, np.ndarray]
    term_variances: dict[str, float]
    converged: bool  # if not, the rounds or the solver's steps ran out


class _System(TermSum):
    def __init__(
        self, terms: dict[str, PoolingTerm], start: dict[str, float], design: sparse.csr_array
    ):
        super().__init__(terms, design.shape[1])
        self.design, self.squares = design, design.power(2)
        self.start, self.variances = start, dict(start)
        self.last_moves = dict.fromkeys(terms, 0.0)

    def linearise(self, curvature: np.ndarray) -> None:
        curvature, design = curvature.astype(np.float32), self.design
        entries = design.data * np.repeat(np.sqrt(curvature), np.diff(design.indptr))
        self.root = sparse.csr_array((entries, design.indices, design.indptr), design.shape)  # W^½B
        self.root_transposed = self.root.T
        self.own = self.squares.T @ curvature  # the diagonal of B'WB
        sizes = [term.size for term in self.terms.values()]
        prior = np.repeat([1 / self.variances[name] for name in self.terms], sizes)
        self.prior = prior.astype(np.float32)[:, None]
        self.scaling = (self.prior + self.diagonal(self.own)[:, None]).astype(np.float32) ** -0.5

    def precision(self, weights: np.ndarray) -> np.ndarray:
        product = self.gather(self.root_transposed @ (self.root @ self.apply(weights)))
        product += self.prior * weights
        return product

    def solve(self, target: np.ndarray, solution: np.ndarray, tick: Callable[[], None]) -> bool:
        """Improves each column of `solution` in place, and tells whether they are close enough."""

        def multiply(columns: np.ndarray) -> np.ndarray:
            tick()
            image = self.precision(self.scaling * columns)
            image *= self.scaling
            return image

        residual = self.scaling * (target - self.precision(solution) if solution.any() else target)
        # Measured against a draw, so that the error is small beside the posterior's own spread.
        enough = TOLERANCE**2 * self.size
        try:
            run = conjugate_gradients(multiply, residual, enough, most_steps=MAX_STEPS)
        except OutOfSteps as stopped:
            solution += self.scaling * stopped.solution
            return False
        solution += self.scaling * run.solution
        return True

    def noise(self, random: np.random.Generator, draws: int) -> tuple[np.ndarray, np.ndarray]:
        shapes = (self.size, draws), (self.design.shape[0], draws)
        prior, data = (random.integers(0, 2, s, np.int8) * 2 - 1 for s in shapes)
        return prior, data

    def perturbed(self, prior: np.ndarray, data: np.ndarray) -> np.ndarray:
        """Right-hand sides with covariance P."""
        return np.sqrt(self.prior) * prior + self.gather(self.root_transposed @ data)

    def spread(self, target: np.ndarray, draws: np.ndarray, rivals: Rivals | None) -> np.ndarray:
        """Each strength's variance, from the `draws` that solve `target`. The part due to its own
        weight is known exactly given all the other weights, so only the rest is left to sampling.
        """
        errors, phrases = self.apply(draws), self.terms[OWN].size
        exact = 1 / (1 / self.variances[OWN] + self.own[:phrases])
        if rivals:
            errors[:phrases] -= rivals.mean(errors[:phrases])
        errors[:phrases] -= exact[:, None] * target[self.parts[OWN]]
        spread = np.einsum("ij,ij->i", errors, errors) / draws.shape[1]
        spread[:phrases] += exact
        return spread

    def fresh_spread(
        self, noise: tuple[np.ndarray, np.ndarray], rivals: Rivals | None, tick: Callable[[], None]
    ) -> tuple[np.ndarray, bool]:
        """`spread` from new draws, and whether they were solved closely enough."""
        target = self.perturbed(*noise)
        draws = np.zeros_like(target)
        solved = self.solve(target, draws, tick)
        return self.spread(target, draws, rivals), solved

    def variance_updates(
        self, weights: np.ndarray, draws: np.ndarray, prior_noise: np.ndarray
    ) -> dict[str, float]:
        """The logarithm of the factor by which MacKay's rule changes each term's variance."""
        # What a draw does not recover of its prior noise is what the data have determined.
        missed = prior_noise - np.sqrt(self.prior) * draws
        determined = np.einsum("ij,ij->i", missed, missed) / draws.shape[1]
        updates = {}
        for name, part in self.parts.items():
            energy = float(np.sum(weights[part] ** 2)) + PRIOR_PARAMETERS * self.start[name]
            parameters = float(determined[part].sum()) + PRIOR_PARAMETERS
            updates[name] = math.log(min(energy / parameters, MAX_VARIANCE) / self.variances[name])
        return updates

    def move_variances(self, updates: dict[str, float]) -> None:
        """The rule creeps when answers are few, so a variance that keeps its course speeds up."""
        for name, update in updates.items():
            last = self.last_moves[name]
            self.last_moves[name] = update + (MOMENTUM * last if update * last > 0 else 0)
            factor = math.exp(min(self.last_moves[name], 1))
            self.variances[name] = min(self.variances[name] * factor, MAX_VARIANCE)


def infer(
    terms: dict[str, PoolingTerm],
    start: dict[str, float],
    design: sparse.csr_array,
    likelihood: Likelihood,
    progress: Progress,
    *,
    intervals: bool = True,
    rivals: Rivals | None = None,
) -> Posterior:
    """`start` holds each term's typical variance; `design` is B. With `rivals`, only
    differences between phrases are observed, so a variance is that of the lead over their mean.
    The result is deterministic. If it has not converged, there is an UnsettledWarning."""
    system = _System(terms, start, design)
    random = np.random.default_rng(0)
    draws = int(np.clip(100_000 // system.size, 7, 63))
    noise = system.noise(random, draws)
    solution = np.zeros((system.size, 1 + draws), np.float32)
    weights = np.zeros((system.size, 1), np.float32)
    mean = np.zeros(design.shape[1], np.float32)
    variance = np.zeros_like(mean)
    squares = system.squares
    if rivals:  # two rivals' leads are the same uncertainty, which must not count twice
        overlap = np.pad(1 / (rivals.count + 1), (0, len(mean) - len(rivals.count)))
        squares = squares @ sparse.diags_array(1 - overlap, dtype=np.float32)
    for round_ in range(MAX_ROUNDS):
        tick = partial(progress, 0.8 * (1 - 0.8**round_), "Learning what words have in common")
        expected = design @ mean
        slope, curvature = likelihood(expected, squares @ variance)
        system.linearise(curvature)
        working = design.T @ (slope + curvature * expected).astype(np.float32)
        target = np.hstack([system.gather(working[:, None]), system.perturbed(*noise)])
        solved = system.solve(target, solution, tick)
        step, errors = solution[:, :1] - weights, solution[:, 1:]
        move = system.apply(step)[:, 0]
        damping = MAX_MOVE / max(float(np.abs(move).max()), MAX_MOVE)
        weights += damping * step
        mean += damping * move
        variance = system.spread(target[:, 1:], errors, rivals)
        moved = np.sqrt(np.mean(move**2 / variance))
        updates = system.variance_updates(weights, errors, noise[0])
        converged = solved and moved < SETTLED and abs(updates[OWN]) < SETTLED / 4
        if converged or round_ == MAX_ROUNDS - 1:
            break
        system.move_variances(updates)
    if intervals:
        tick = partial(progress, 0.8, "Working out intervals")
        # A large study's draws come in batches, which bounds their memory.
        wanted = max(48, 2 * draws)
        batch = wanted if design.shape[0] < LARGE_DESIGN else 16
        batches = [
            system.fresh_spread(system.noise(random, batch), rivals, tick)
            for _ in range(0, wanted, batch)
        ]
        variance = np.mean([spread for spread, _ in batches], axis=0)
        converged &= all(solved for _, solved in batches)
    if not converged:
        warnings.warn(UNSETTLED, UnsettledWarning, stacklevel=3)
    fitted = {name: weights[part, 0] for name, part in system.parts.items()}
    return Posterior(
        mean.astype(float), variance.astype(float), fitted, system.variances, bool(converged)
    )
