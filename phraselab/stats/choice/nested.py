"""A baseline model, and each measure added to it on the same rows."""

from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np
from scipy.special import chdtrc

from phraselab.errors import InputError
from phraselab.progress import Progress
from phraselab.stats.choice.layouts import Layout
from phraselab.stats.choice.results import ChoiceModel, Coefficient, Ratio, Role
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.mixed.design import INTERCEPT
from phraselab.stats.mixed.estimator import Estimator, Start
from phraselab.stats.mixed.fixed import UnusableColumns
from phraselab.stats.mixed.result import Fit
from phraselab.stats.mixed.structure import Array, Term
from phraselab.stats.multiplicity import holm

FEWEST_ROWS = 30
ROWS_PER_PARAMETER = 3
WILD = 10  # an earlier effect this large per SD means that the predictor has changed its units
RESERVED = ("baseline",)


@dataclass(frozen=True)
class Fitted:
    """A model with Wald tests, and what it takes to test it otherwise."""

    model: ChoiceModel
    layout: Layout
    terms: list[Term]
    fit: Fit


class SameRows:
    """Fits models to one layout's rows. A model that cannot be fitted raises InputError."""

    def __init__(self, layout: Layout, warm: dict[str, Any], next_warm: dict[str, Any]) -> None:
        self.layout, self.warm, self.next_warm = layout, warm, next_warm
        rows = len(layout.y)
        self._require(FEWEST_ROWS)
        self.messages: list[str] = []
        self.terms = [term for term in layout.terms() if term.is_estimable]
        if not self.terms:
            raise InputError(f"No word recurs among the {rows:,} {layout.unit}.")
        self.estimator = Estimator(layout.y, self.terms, layout.family, quick=layout.quick)

    def _require(self, needed: int) -> None:
        if (rows := len(self.layout.y)) < needed:
            raise InputError(f"It needs at least {needed} {self.layout.unit}, and has {rows}.")

    def fit_what_it_can(
        self, name: str, role: Role, predictors: list[str], near: ChoiceModel | None = None
    ) -> Fitted:
        """Leaves out any predictor that allows no estimate, and says so in `messages`."""
        try:
            return self.fit(name, role, predictors, near)
        except UnusableColumns as error:
            origins = self._columns(predictors)[1]
            blamed = [origins[label][0] for label in error.columns if label != INTERCEPT]
            if not blamed:
                raise
            culprit = blamed[0]
            rest = [predictor for predictor in predictors if predictor != culprit]
            self.messages.append(f"{culprit} is left out of the model “{name}”. {error}")
        return self.fit_what_it_can(name, role, rest, near)

    def _columns(
        self, predictors: list[str]
    ) -> tuple[dict[str, Array], dict[str, tuple[str, str]]]:
        """Each coefficient's column, and its predictor and side."""
        columns = {} if self.layout.intercept is None else {INTERCEPT: self.layout.intercept}
        origins = {INTERCEPT: (INTERCEPT, "")}
        for predictor in predictors:
            for side, values in self.layout.columns(predictor).items():
                label = f"{predictor}:{side}" if side else predictor
                columns[label], origins[label] = values, (predictor, side)
        return columns, origins

    def _key(self, name: str) -> str:
        return f"{self.layout.key}/{name}"

    def _starts(
        self, name: str, columns: dict[str, Array], near: ChoiceModel | None
    ) -> list[Start | None]:
        """Best first: the model's last fit, moved as `near` has moved since; then `near` itself."""
        last = Start(**self.warm[self._key(name)]) if self._key(name) in self.warm else None
        nearby = None
        if near:
            known = {entry["name"]: entry["estimate"] for entry in near["coefficients"]}
            nearby = Start(dict.fromkeys(columns, 0.0) | known, near["sd"])
            if last and (then := self.warm.get(self._key(near["name"]))):
                last = last.moved(Start(**then), nearby)
        if last and all(abs(last.fixed.get(k, 0)) * x.std() < WILD for k, x in columns.items()):
            return [last, nearby]
        return [nearby]

    def fit(
        self, name: str, role: Role, predictors: list[str], near: ChoiceModel | None = None
    ) -> Fitted:
        layout = self.layout
        columns, origins = self._columns(predictors)
        self._require(ROWS_PER_PARAMETER * (len(columns) + len(self.terms)))
        x = np.reshape(list(columns.values()), (len(columns), len(layout.y))).T
        for start in self._starts(name, columns, near):
            fit = self.estimator.fit(x, list(columns), start, hessian=role != "measure")
            if fit.converged:
                break
        else:
            raise InputError(fit.warnings[-1])
        self.next_warm[self._key(name)] = asdict(Start.of(fit))
        coefficients = [
            cast(
                Coefficient,
                {key: estimate[key] for key in ("estimate", "se", "low", "high", "z", "p")}
                | {"name": label, "predictor": origins[label][0], "side": origins[label][1]},
            )
            for label, estimate in fit.fixed.items()
        ]
        correct_slopes(coefficients)
        values = layout.study.values
        model = ChoiceModel(
            name=name,
            role=role,
            family=layout.family,
            predictors=predictors,
            complete=layout.complete,
            rows=fit.rows,
            df=fit.df,
            loglik=fit.loglik,
            loglik_se=fit.loglik_se,
            aic=fit.aic,
            solver=fit.solver,
            coefficients=coefficients,
            sd=fit.sd,
            spread={one: float(values[one][layout.phrases].std(ddof=1)) for one in predictors},
            warnings=fit.warnings,
        )
        return Fitted(model, layout, self.terms, fit)


def correct_slopes(coefficients: list[Coefficient]) -> None:
    """Gives each coefficient its `p_holm`, corrected over all but the intercept."""
    corrected = iter(holm([entry["p"] for entry in coefficients if entry["name"] != INTERCEPT]))
    for entry in coefficients:
        entry["p_holm"] = None if entry["name"] == INTERCEPT else next(corrected)


class NestedModels:
    """`fits` starts with the baseline, and is empty if that cannot be fitted. `comparisons` are
    likelihood-ratio tests."""

    def __init__(
        self, study: ChoiceData, layout: type[Layout], warm: dict[str, Any], progress: Progress
    ) -> None:
        self.study, self.layout, self.warm, self.progress = study, layout, warm, progress
        self.fits: list[Fitted] = []
        self.comparisons: list[Ratio] = []
        self.fit_of: dict[str, Fitted] = {}  # by measure
        self.messages: list[str] = []
        self.next_warm: dict[str, Any] = {}
        # Measures that are known for the same phrases share a baseline.
        groups: dict[bytes, list[str]] = {study.phrases_with(study.baseline).tobytes(): []}
        for measure in study.measures:
            known = study.phrases_with([*study.baseline, measure])
            groups.setdefault(known.tobytes(), []).append(measure)
        for measures in groups.values():
            self._fit_group(measures)
            if not self.models:
                return
        self.comparisons.sort(key=lambda row: study.measures.index(row["measure"]))
        for row, p in zip(self.comparisons, holm([c["p"] for c in self.comparisons]), strict=True):
            row["p_holm"] = p

    @property
    def models(self) -> list[ChoiceModel]:
        return [fitted.model for fitted in self.fits]

    def _fit_group(self, measures: list[str]) -> None:
        predictors, unit = self.study.baseline, self.layout.unit
        main = self.models[0] if self.models else None
        name = f"baseline for {measures[0]}" if main else "baseline"
        layout = self.layout(self.study, [*predictors, *measures[:1]] if main else predictors)
        usable = main["predictors"] if main else predictors
        self._report(name)
        try:
            rows = SameRows(layout, self.warm, self.next_warm)
            fitted = rows.fit_what_it_can(name, "baseline", usable, main)
        except InputError as error:
            subject = f" with {', '.join(measures)}" if main else ""
            self.messages.append(f"There is no model of {unit}{subject}. {error}")
            return
        self.fits.append(fitted)
        baseline = fitted.model
        self.messages += rows.messages
        if main and baseline["rows"] < main["rows"]:
            self.messages.append(
                f"{', '.join(measures)}: known for {baseline['rows']:,} of {main['rows']:,} "
                f"{unit}, and tested against a baseline refitted to those."
            )
        for measure in measures:
            self._report(measure)
            label = f"{measure} (measure)" if measure in RESERVED else measure
            try:
                fitted = rows.fit(label, "measure", [*baseline["predictors"], measure], baseline)
                self.comparisons.append(_compare(measure, fitted.model, baseline))
                self.fits.append(fitted)
                self.fit_of[measure] = fitted
            except InputError as error:
                self.messages.append(f"There is no model of {unit} with {measure}. {error}")

    def _report(self, name: str) -> None:
        done = len(self.comparisons) + bool(self.models)
        self.progress(done / (len(self.study.measures) + 1), f"Fitting {name}")


def _compare(measure: str, model: ChoiceModel, baseline: ChoiceModel) -> Ratio:
    df = model["df"] - baseline["df"]
    if df <= 0:
        raise InputError("It is constant there, or collinear with the baseline's predictors.")
    chisq = max(2 * (model["loglik"] - baseline["loglik"]), 0.0)
    p = float(chdtrc(df, chisq))
    return Ratio(
        measure=measure,
        baseline=baseline["name"],
        rows=model["rows"],
        df=model["df"],
        loglik=model["loglik"],
        aic=model["aic"],
        aic_change=model["aic"] - baseline["aic"],
        chisq=chisq,
        chisq_df=df,
        p=p,
        p_holm=p,
        effects=[entry for entry in model["coefficients"] if entry["predictor"] == measure],
        spread=model["spread"][measure],
    )
