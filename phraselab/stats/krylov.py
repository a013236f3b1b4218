"""Conjugate gradients for many vectors at once, and the quadrature that comes with it.

Every matrix is given with its diagonal scaled to 1, as I + E. This is plain NumPy, so that
pooling a small table does not wait for numba to load.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MOST_STEPS = 1000
EXHAUSTED = 1e-16  # a squared residual this far below its start holds only rounding error


def dots(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The dot product of each column of x with the same column of y."""
    return np.einsum("ij,ij->j", x, y).astype(float)


@dataclass
class Descent:
    """A solution, and the steps that led to it."""

    solution: np.ndarray
    squares: np.ndarray  # of the right-hand sides
    alphas: list[np.ndarray]  # for each step, a value for each vector
    betas: list[np.ndarray]

    def log_remainder(self) -> np.ndarray:
        """z'(log(I + E) - E)z for each right-hand side Ez, by Gauss quadrature.

        The steps of conjugate gradients give the Lanczos tridiagonal matrix, whose eigenvalues
        are the nodes (Ubaru, Chen and Saad 2017).
        """
        alphas, betas = np.transpose(self.alphas), np.transpose(self.betas)
        count, steps = alphas.shape
        inverse = 1 / np.where(alphas > 0, alphas, 1)
        lanczos, k = np.zeros((count, steps, steps)), np.arange(steps)
        lanczos[:, k, k] = inverse
        lanczos[:, k[1:], k[1:]] += (betas * inverse)[:, :-1]
        lanczos[:, k[1:], k[:-1]] = (np.sqrt(betas) * inverse)[:, :-1]
        nodes, vectors = np.linalg.eigh(lanczos)
        e = np.maximum(nodes, 1e-9) - 1
        e[np.abs(e) < 1e-6] = 1e-6
        return self.squares * (vectors[:, 0] ** 2 * (np.log1p(e) - e) / e**2).sum(axis=1)


class OutOfSteps(np.linalg.LinAlgError):
    """The steps ran out, at `solution`."""

    def __init__(self, solution: np.ndarray) -> None:
        super().__init__("conjugate gradients did not converge")
        self.solution = solution


def conjugate_gradients(
    multiply: Callable[[np.ndarray], np.ndarray],
    right: np.ndarray,
    tolerance: float,
    weights: np.ndarray | None = None,
    *,
    most_steps: int = MOST_STEPS,
    copy: Callable[[np.ndarray], np.ndarray] = np.copy,
) -> Descent:
    """(I + E)⁻¹ right, until each column's squared residual is within `tolerance`.

    `multiply(x)` gives (I + E)x, which is then overwritten; `copy` makes the x that it is given.
    `weights`, of 1 or more, weigh the residuals' rows. The precision is that of `right`.
    """
    kind, norms = right.dtype, dots(right, right)
    run = Descent(np.zeros(right.shape, kind), norms, [], [])
    residual, direction, floor = right.copy(), copy(right), EXHAUSTED * norms + 1e-30
    for _ in range(most_steps):
        image = multiply(direction)
        bend = dots(direction, image)
        moving = (bend > 0) & (norms > floor)  # a vector that is exhausted stays put
        alpha = norms / np.where(moving, bend, np.inf)
        length = alpha.astype(kind)
        residual -= np.multiply(image, length, image)
        run.solution += np.multiply(direction, length, image)
        before, norms = norms, dots(residual, residual) * moving
        run.alphas.append(alpha)
        run.betas.append(norms / np.where(moving, before, 1))
        if norms.max() <= tolerance and (
            weights is None
            or (weights.astype(kind) @ np.square(residual, image) * moving).max() <= tolerance
        ):
            return run
        direction *= run.betas[-1].astype(kind)
        direction += residual
    raise OutOfSteps(run.solution)
