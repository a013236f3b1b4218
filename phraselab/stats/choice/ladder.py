"""A baseline model, and each measure added to it. Nested models always share their rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from statsmodels.stats.multitest import multipletests

from phraselab.errors import InputError
from phraselab.stats.choice.results import Coefficient, Comparison, Model, Role
from phraselab.stats.choice.views import View
from phraselab.stats.mixed.design import INTERCEPT
from phraselab.stats.mixed.estimator import Estimator, Start
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.structure import Array, make_term

FEWEST_ROWS = 40
ROWS_PER_PARAMETER = 5


def with_holm(rows: list[Any]) -> list[Any]:
    """Gives each row a `p_holm`, corrected over these rows."""
    if rows:
        corrected = multipletests([row["p"] for row in rows], method="holm")[1]
        for row, p in zip(rows, corrected, strict=True):
            row["p_holm"] = float(p)
    return rows


@dataclass
class Footing:
    """A set of rows, with the baseline fitted to them."""

    rows: Array
    estimator: Estimator
    complete: list[str]
    fit: Fit = field(init=False)
    model: Model = field(init=False)


class Ladder:
    """`warm` is the `starts` of an earlier ladder over the same view. Failures raise InputError."""

    def __init__(
        self, view: View, predictors: pd.DataFrame, baseline: Sequence[str], warm: dict[str, Any]
    ) -> None:
        self.view, self.predictors, self.baseline, self.warm = (
            view,
            predictors,
            list(baseline),
            warm,
        )
        self.starts: dict[str, Any] = {}
        self.models: list[Model] = []
        self._footings: dict[bytes, Footing] = {}

    def fit_baseline(self, name: str = "baseline", role: Role = "baseline") -> Model:
        return self._footing(self.baseline, name, role).model

    def compare(self, measure: str) -> Comparison:
        predictors = [*self.baseline, measure]
        footing = self._footing(predictors, f"baseline for {measure}", "baseline")
        _, model = self._fit(footing, measure, "measure", predictors, Start.of(footing.fit))
        base = footing.model
        if not (gained := model["df"] - base["df"]):
            self.models.pop()
            raise InputError("It is constant, or says only what the baseline's predictors say.")
        chisq = max(2 * (model["loglik"] - base["loglik"]), 0)
        p = float(chdtrc(gained, chisq))
        return {
            "measure": measure,
            "baseline": base["name"],
            "rows": model["rows"],
            "df": model["df"],
            "loglik": model["loglik"],
            "aic": model["aic"],
            "aic_change": model["aic"] - base["aic"],
            "chisq": chisq,
            "chisq_df": gained,
            "p": p,
            "p_holm": p,
            "effects": [c for c in model["coefficients"] if c["predictor"] == measure],
        }

    def _columns(self, predictors: Sequence[str]) -> dict[tuple[str, str], Array]:
        return {
            (name, side): column
            for name in predictors
            for side, column in self.view.columns(self.predictors[name].to_numpy()).items()
        }

    def _footing(self, complete: list[str], name: str, role: Role) -> Footing:
        present = np.ones(len(self.view.y), bool)
        columns = self._columns(complete)
        for column in columns.values():
            present &= ~np.isnan(column)
        if (key := np.packbits(present).tobytes()) in self._footings:
            return self._footings[key]
        rows = np.flatnonzero(present)
        needed = max(FEWEST_ROWS, ROWS_PER_PARAMETER * (1 + len(columns) + len(self.view.groups)))
        if len(rows) < needed:
            raise InputError(f"It needs at least {needed} {self.view.unit}, and has {len(rows)}.")
        terms = [
            make_term(
                group, pd.Series(own[rows]), minus=None if other is None else pd.Series(other[rows])
            )
            for group, (own, other) in self.view.groups.items()
        ]
        # One level, or a level for every row, has no variance that could be estimated.
        terms = [
            t for t in terms if 1 < len(t.levels) < len(rows) * len(t.codes) and t.values[0].any()
        ]
        if not terms:
            raise InputError("No word or annotator occurs often enough to have an effect.")
        footing = Footing(rows, Estimator(self.view.y[rows], terms, self.view.family), complete)
        first = next(iter(self._footings.values()), None)
        start = Start.of(first.fit) if first else Start()
        footing.fit, footing.model = self._fit(footing, name, role, self.baseline, start)
        self._footings[key] = footing
        return footing

    def _fit(
        self, footing: Footing, name: str, role: Role, predictors: list[str], nearby: Start
    ) -> tuple[Fit, Model]:
        columns = self._columns(predictors)
        keys = {INTERCEPT: (INTERCEPT, "")} | {":".join(filter(None, key)): key for key in columns}
        x = np.column_stack(
            [np.ones(len(footing.rows)), *(c[footing.rows] for c in columns.values())]
        )
        if name in self.warm:
            start = Start(**self.warm[name])
        else:
            start = (
                Start(dict.fromkeys(keys, 0.0) | {**nearby.fixed}, nearby.sd)
                if nearby.sd
                else nearby
            )
        fit = footing.estimator.fit(x, list(keys), start)
        if not fit.converged and start.sd:  # the start may have been a poor one
            fit = footing.estimator.fit(x, list(keys))
        if not fit.converged:
            raise InputError(fit.warnings[-1])
        self.starts[name] = asdict(Start.of(fit))
        coefficients: list[Any] = [
            {"name": key, "predictor": keys[key][0], "side": keys[key][1], **value, "p_holm": None}
            for key, value in fit.fixed.items()
        ]
        slopes: list[Coefficient] = [c for c in coefficients if c["name"] != INTERCEPT]
        with_holm(slopes)
        model: Model = {
            "name": name,
            "role": role,
            "family": self.view.family,
            "predictors": predictors,
            "complete": sorted({*footing.complete, *predictors}),
            "rows": fit.rows,
            "df": fit.df,
            "loglik": fit.loglik,
            "loglik_se": fit.loglik_se,
            "aic": fit.aic,
            "solver": fit.solver,
            "coefficients": coefficients,
            "sd": fit.sd,
            "spread": {key: float(self.predictors[key].std(ddof=0)) for key in predictors},
            "warnings": fit.warnings,
        }
        self.models.append(model)
        return fit, model
