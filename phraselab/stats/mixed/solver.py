"""What the likelihood needs to know of H = Λ'Z'WZΛ + I, whichever way it is worked out."""

from typing import Protocol

from phraselab.stats.mixed.covariance import Covariance
from phraselab.stats.mixed.structure import Array


class Curvature(Protocol):
    """H at one value of the parameters."""

    logdet: float

    def solve(self, right: Array) -> Array:
        """H⁻¹ times each column."""

    def excess_times(self, columns: Array) -> Array:
        """H - I times each column."""

    def explained(self) -> Array:
        """I - H⁻¹ on the pairs of effects within a level."""

    def row_variances(self) -> Array:
        """The diagonal of ZΛH⁻¹Λ'Z'."""

    def refine(self) -> tuple[float, float]:
        """The log-determinant to report, and its standard error."""


class Solver(Protocol):
    """Makes a Curvature for any H of one pattern, and says how closely it can be trusted."""

    name: str
    is_quick: bool  # whether it was asked to spare all work that only adds precision
    mode_tolerance: float  # on the squared gradient at the conditional mode
    gain_tolerance: float  # the search ends when a step promises less log-likelihood than this
    difference_step: float  # for differences of gradients, in standard errors
    slack: float  # a fall in log-likelihood no larger than this may be the solver's own error

    def __call__(self, weights: Array, covariance: Covariance) -> Curvature:
        """H for these weights of the rows, which must not be changed afterwards, and this Σ."""
