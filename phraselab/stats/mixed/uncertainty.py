"""Estimates, tests and intervals for any combination of a fit's coefficients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from phraselab.stats.mixed.structure import Array


class Estimate(dict[str, float]):
    """A coefficient. `estimate`, `se`, `z`, `p`, `low` and `high` are keys and attributes.

    With `df`, which a Gaussian fit adds, `z` is also called `t` and follows that distribution.
    """

    def __getattr__(self, name: str) -> float:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def two_sided_p(ratio: Array | float, df: Array | float | None) -> Array:
    """By the t distribution, or without `df` by the normal one."""
    return 2 * (ndtr(-np.abs(ratio)) if df is None else stdtr(df, -np.abs(ratio)))


def critical_ratio(level: float, df: Array | float | None) -> Array:
    """The ratio whose two-sided p is `level`."""
    return -ndtri(level / 2) if df is None else -stdtrit(df, level / 2)


@dataclass(frozen=True)
class Uncertainty:
    """The coefficients, an ordinal model's threshold parameters first, and their covariance.

    The covariance is `root @ root.T`. `degrees` gives a combination's degrees of freedom.
    """

    coefficients: Array
    root: Array
    degrees: Callable[[Array], Array] | None = None

    def errors(self, combinations: Array) -> Array:
        """The standard error of each row's combination."""
        return np.linalg.norm(combinations @ self.root, axis=1)

    def estimates(self, combinations: Array, shift: Array | float = 0.0) -> list[Estimate]:
        """Each row's combination plus `shift`, with its test against zero and its 95% interval."""
        value, se = combinations @ self.coefficients + shift, self.errors(combinations)
        df = self.degrees(combinations) if self.degrees else None
        ratio, reach = value / se, critical_ratio(0.05, df) * se
        found = {"estimate": value, "se": se, "z": ratio}
        found |= {} if df is None else {"t": ratio, "df": df}
        found |= {"p": two_sided_p(ratio, df), "low": value - reach, "high": value + reach}
        rows = np.array(list(found.values())).T.tolist()
        return [Estimate(zip(found, row, strict=True)) for row in rows]
