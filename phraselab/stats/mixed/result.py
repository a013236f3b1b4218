"""A fitted mixed model."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import pandas as pd

Z_95 = NormalDist().inv_cdf(0.975)


class Estimate(dict[str, float]):
    """A coefficient. `estimate`, `se`, `z`, `p`, `low` and `high` are keys and attributes."""

    @classmethod
    def wald(cls, estimate: float, se: float) -> "Estimate":
        z = estimate / se
        low, high = estimate - Z_95 * se, estimate + Z_95 * se
        return cls(estimate=estimate, se=se, z=z, p=math.erfc(abs(z) / 2**0.5), low=low, high=high)

    def __getattr__(self, name: str) -> float:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class Fit:
    """If `converged` is false, `warnings` says why, and there are no estimates."""

    family: str
    solver: str  # "exact" or "matrix-free"
    rows: int
    df: int
    converged: bool
    warnings: list[str]
    loglik: float = math.nan
    loglik_se: float = math.nan  # of the solver's approximation; 0 when exact
    steps: int = 0
    fixed: dict[str, Estimate] = field(default_factory=dict)
    sd: dict[str, float] = field(default_factory=dict)
    random: dict[str, pd.Series] = field(default_factory=dict, repr=False, compare=False)

    @property
    def aic(self) -> float:
        return 2 * (self.df - self.loglik)

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values, without the random effects themselves."""
        figures = {"loglik": self.loglik, "loglik_se": self.loglik_se, "aic": self.aic}
        return {
            **(figures if self.converged else dict.fromkeys(figures)),
            "converged": self.converged,
            "family": self.family,
            "solver": self.solver,
            "rows": self.rows,
            "df": self.df,
            "fixed": {name: dict(estimate) for name, estimate in self.fixed.items()},
            "sd": self.sd,
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        return summary(self.as_dict())


def summary(fit: dict[str, Any]) -> str:
    """For people, from `Fit.as_dict`."""
    lines = ["{family} mixed model of {rows:,} rows; {solver} solver".format(**fit).capitalize()]
    if fit["converged"]:
        error = f" ± {fit['loglik_se']:.3f}" if fit["loglik_se"] else ""
        lines.append(f"Log-likelihood {fit['loglik']:.3f}{error}, AIC {fit['aic']:.2f}")
        for table in (pd.DataFrame(fit["fixed"]).T, pd.DataFrame({"sd": fit["sd"]})):
            lines += ["", table.to_string(float_format="{:.4g}".format)]
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in fit["warnings"])])
