"""What the likelihood needs to know of H = ΛZ'WZΛ + I, whichever way it is worked out."""

from typing import Protocol

from phraselab.stats.mixed.structure import Array


class Curvature(Protocol):
    """H at one value of the parameters."""

    logdet: float

    def solve(self, right: Array) -> Array:
        """H⁻¹ times each column."""

    def inverse(self) -> tuple[Array, Array]:
        """The diagonal of I - H⁻¹, and H⁻¹ on the structure's edges."""

    def refine(self) -> tuple[float, float]:
        """The log-determinant to report, and its standard error."""


class Solver(Protocol):
    name: str
    mode_tolerance: float  # on the squared gradient at the conditional mode
    gain_tolerance: float  # the search ends when a step promises less log-likelihood than this
    difference_step: float  # for differences of gradients, in standard errors
    slack: float  # a fall in log-likelihood no larger than this may be the solver's own error

    def __call__(self, excess: Array, edges: Array) -> Curvature:
        """From the diagonal of H - I, and H on the structure's edges."""
