"""An estimated variance with its degrees of freedom, and the t test that follows."""

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Variance:
    """An estimated variance. Sums get Satterthwaite's degrees of freedom."""

    value: float
    df: float

    def __add__(self, other: "Variance") -> "Variance":
        total = self.value + other.value
        doubt = self.value**2 / self.df + other.value**2 / other.df
        return Variance(total, total**2 / doubt) if doubt else self

    @property
    def reach(self) -> float:
        """Half the width of the 95% interval."""
        return float(np.sqrt(self.value) * special.stdtrit(self.df, 0.975))

    def test(self, estimate: float) -> dict[str, float]:
        """The t test against zero, and the 95% interval, of an estimate with this variance."""
        se = float(np.sqrt(self.value))
        p = float(2 * special.stdtr(self.df, -abs(estimate) / se))
        interval = {"low": estimate - self.reach, "high": estimate + self.reach}
        return {"se": se, **interval, "z": estimate / se, "df": float(self.df), "p": p}
