"""A fitted mixed model."""

import math
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from phraselab.errors import InputError
from phraselab.stats.mixed.design import Design
from phraselab.stats.mixed.uncertainty import Estimate, Uncertainty

RESIDUAL = "residual"


@dataclass(frozen=True)
class Source:
    """What a fit was asked for, which tests, means and predictions return to."""

    formula: str
    design: Design
    weights: str | None
    thresholds: str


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
    reml: bool = False
    singular: bool = False
    correlation: dict[str, float | None] = field(default_factory=dict)  # None if an sd is 0
    thresholds: dict[str, Estimate] = field(default_factory=dict)
    uncertainty: Uncertainty | None = field(default=None, repr=False, compare=False)
    _source: Source | None = field(default=None, repr=False, compare=False)

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * (self.df - self.loglik)

    @property
    def source(self) -> Source:
        """Its formula and data. Only a fit of a formula has them."""
        if self._source is None:
            raise InputError("This needs a fit of a formula.")
        return self._source

    def require_estimates(self) -> Uncertainty:
        """The coefficients and their covariance, or an error if the fit did not converge."""
        if self.uncertainty is None:
            raise InputError(self.warnings[-1])
        return self.uncertainty

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values, without the random effects themselves."""
        figures = {"loglik": self.loglik, "loglik_se": self.loglik_se, "aic": self.aic}
        return {
            **(figures if self.converged else dict.fromkeys(figures)),
            "converged": self.converged,
            "singular": self.singular,
            "family": self.family,
            "reml": self.reml,
            "solver": self.solver,
            "rows": self.rows,
            "df": self.df,
            "fixed": {name: dict(estimate) for name, estimate in self.fixed.items()},
            "thresholds": {name: dict(estimate) for name, estimate in self.thresholds.items()},
            "sd": self.sd,
            "correlation": self.correlation,
            "warnings": self.warnings,
        }

    def __str__(self) -> str:
        return summary(self.as_dict())


def summary(fit: dict[str, Any]) -> str:
    """For people, from `Fit.as_dict` and any `terms`, `means` and `contrasts` added to it."""
    lines = ["{family} mixed model of {rows:,} rows; {solver} solver".format(**fit).capitalize()]
    if fit["converged"]:
        error = f" ± {fit['loglik_se']:.3f}" if fit["loglik_se"] else ""
        kind = "REML log-likelihood" if fit["reml"] else "Log-likelihood"
        lines.append(f"{kind} {fit['loglik']:.3f}{error}, AIC {fit['aic']:.2f}")
        tables = [
            pd.DataFrame(fit["fixed"]).T,
            pd.DataFrame(fit["thresholds"]).T.drop(columns=["z", "p"], errors="ignore"),
            *(pd.DataFrame({key: fit[key]}, dtype=float) for key in ("sd", "correlation")),
            *(_listed(fit.get(key, [])) for key in ("terms", "means", "contrasts")),
        ]
        for table in tables:
            if len(table):
                table = table.drop(columns=["z"] if "t" in table else [])
                lines += ["", table.to_string(float_format="{:.4g}".format, na_rep="-")]
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in fit["warnings"])])


def _listed(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Rows that start with their name, without the parts that only a program wants."""
    plain = [{k: v for k, v in row.items() if not isinstance(v, dict)} for row in rows]
    table = pd.DataFrame(plain)
    return table.set_index(table.columns[0]).rename_axis(None) if rows else table
