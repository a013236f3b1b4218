"""A saved model's fit as figures, tables and sentences, for page, report and command."""

import re
from collections.abc import Iterable
from typing import Any

from common.phrasing import counted, listed
from common.templatetags.workbench import MISSING, fixed, significant
from experiments.models import Study
from modeling.columns import (
    P,
    digits,
    interval,
    number,
    table_of,
    whole,
    words,
)
from modeling.own_models.models import OwnModel
from modeling.own_models.scheduling import result_stamp
from modeling.presentation import (
    Effect,
    ResultTable,
    Row,
    Section,
    interval_chart,
    p_clause,
)

CHARTED = 40  # rows
SCALES = {"binomial": "Log-odds", "ordinal": "Latent scale (logits)", "gaussian": "Estimate"}
_KINDS = {"binomial": "logit", "ordinal": "cumulative-logit", "gaussian": "linear"}
_PARTS = {"means": "marginal means", "comparison": "comparison", "terms": "tests of terms"}


def model_sections(model: OwnModel) -> list[Section]:
    """Nothing until the model has estimates."""
    found = model.fitted or {}
    if "fit" not in found:
        return []
    sections = [_coefficients(model, found)]
    if found.get("means"):
        sections.append(_means(model, found))
    if found.get("terms"):
        sections.append(_terms(found["terms"]))
    if found.get("comparison"):
        sections.append(_comparison(found["comparison"]))
    if found.get("contrasts"):
        scale = "" if model.family == "gaussian" else ", in logits"
        note = (
            f"Differences between the marginal means{scale}. Intervals and p are Tukey-corrected."
        )
        table = _estimates("Contrast", {row["name"]: row for row in found["contrasts"]})
        sections.append(Section("contrasts", "Contrasts", note, table=table))
    return [*sections, _variation(found["fit"])]


def titled_sections(study: Study) -> list[Section]:
    """Every saved model's sections under its name, with a word on any that is missing or behind."""
    sections, stamp = [], result_stamp(study)
    for place, model in enumerate(study.own_models.all(), 1):
        found = model.fitted or {}
        why = found.get("error", "It has not been fitted yet.")
        own = model_sections(model) or [
            Section("none", "No estimates", model.formula, warnings=[why])
        ]
        if "fit" in found and model.fitted_stamp != stamp:
            own[0].warnings.append(
                f"This fit is of an earlier {counted(found['judgments'], 'judgment')}, "
                "not those of the main analysis."
            )
        for section in own:
            section.key = f"model-{place}-{section.key}"
            section.title = f"{model.name}: {section.title[0].lower()}{section.title[1:]}"
        sections += own
    return sections


def describe_models(study: Study) -> str:
    """The methods text's sentences on the saved models that have estimates."""
    sentences = []
    for model in study.own_models.all():
        if "fit" in (found := model.fitted or {}):
            method = "REML" if model.reml else "maximum likelihood"
            tests = "Satterthwaite's t" if model.family == "gaussian" else "Wald"
            sentences.append(
                f"We also fitted the {_KINDS[model.family]} mixed model {_one_line(model.formula)} "
                f"(“{model.name}”) to {counted(found['fit']['rows'], 'row')} by {method}, "
                f"with {tests} tests of its coefficients."
                + " The fit was singular."
                * found["fit"]["singular"]
            )
    return " ".join(sentences)


def _one_line(formula: str) -> str:
    return " ".join(formula.split())


def _coefficients(model: OwnModel, found: dict[str, Any]) -> Section:
    fit = found["fit"]
    figures = f"log-likelihood {fixed(fit['loglik'])}, AIC {fixed(fit['aic'], 1)}"
    note = (
        f"{_one_line(model.formula)}. {model.family.capitalize()}, {counted(fit['rows'], 'row')}, "
        f"{'REML ' * fit['reml']}{figures}."
    )
    warnings = list(fit["warnings"])
    warnings += [f"No {_PARTS[part]}: {why}" for part, why in found.get("problems", {}).items()]
    if unfinished := found.get("unfinished"):
        warnings.append(f"Not all of its means and tests were finished. {unfinished}")
    slopes = {name: row for name, row in fit["fixed"].items() if "Intercept" not in name}
    chart = _chart(slopes or fit["fixed"], SCALES[model.family])
    table = _estimates("Coefficient", fit["fixed"])
    return Section(
        "coefficients", "Coefficients", note, chart, table if table.rows else None, warnings
    )


def _chart(rows: dict[str, Any], axis: str, reference: float | None = 0) -> Any:
    effects = [
        Effect(
            name=re.sub(r"\[T\.(.*?)\]", r" [\1]", name),
            estimate=row["estimate"],
            low=row["low"],
            high=row["high"],
        )
        for name, row in rows.items()
        if row["estimate"] is not None
    ]
    shown = 0 < len(effects) <= CHARTED
    return interval_chart(effects, axis=axis, reference=reference) if shown else None


def _estimates(heading: str, rows: dict[str, Any]) -> ResultTable:
    has_df = any("df" in row for row in rows.values())
    tests = [number("t", "z"), number("df", "df", 1)] if has_df else [number("z", "z")]
    figures = digits("Estimate", "estimate"), digits("SE", "se"), interval(significant)
    return table_of(_named(rows.items()), words(heading, "name"), *figures, *tests, P)


def _named(rows: Iterable[tuple[str, Row]]) -> list[Row]:
    return [{**row, "name": name} for name, row in rows]


def _means(model: OwnModel, found: dict[str, Any]) -> Section:
    rows, scale = {row["name"]: row for row in found["means"]}, SCALES[model.family]
    if model.family == "binomial":
        ends = {"estimate": "probability", "low": "probability_low", "high": "probability_high"}
        rows = {name: {end: row[key] for end, key in ends.items()} for name, row in rows.items()}
        scale = "Probability"
    note = (
        "For a typical annotator and item, averaged equally over other categories, with other "
        "numbers at their mean."
    )
    if numbers := found["at_quartiles"]:
        note += f" Shown at the quartiles of {listed(numbers)}."
    names, means = words(", ".join(found["means_of"]), "name"), digits(scale, "estimate")
    table = table_of(_named(rows.items()), names, means, interval(significant))
    return Section("means", "Marginal means", note, _chart(rows, scale, None), table)


def _terms(rows: list[dict[str, Any]]) -> Section:
    by_f = any("f" in row for row in rows)
    columns = [number("F", "f") if by_f else number("χ²", "chisq"), whole("df", "df")]
    columns += [number("Denominator df", "denominator_df", 1)] * by_f
    test = "Satterthwaite's F tests" if by_f else "Likelihood-ratio tests"
    note = f"{test} of each term, given the terms that do not contain it."
    return Section(
        "terms", "Tests of terms", note, table=table_of(rows, words("Term", "term"), *columns, P)
    )


def _comparison(found: dict[str, Any]) -> Section:
    which = "that both can use" if found["narrowed"] else "of both"
    note = f"By maximum likelihood, on the {counted(found['rows'], 'row')} {which}. "
    if found["p"] is None:
        note += "Neither model contains the other, so there is no test; the lower AIC is better."
    else:
        test = f"χ²({found['df']}) = {fixed(found['chisq'])}"
        if "f" in found:
            test = f"F({found['df']}, {fixed(found['denominator_df'], 1)}) = {fixed(found['f'])}"
        note += f"What the larger adds: {test}, {p_clause(found['p'])}."
    table = table_of(
        _named(zip(found["names"], found["models"], strict=True)),
        *(words("Model", "name"), whole("Parameters", "df"), number("Log-likelihood", "loglik")),
        *(number("AIC", "aic", 1), number("BIC", "bic", 1)),
    )
    return Section("comparison", f"Comparison with {found['names'][0]}", note, table=table)


def _variation(fit: dict[str, Any]) -> Section:
    rows = [[name, "Standard deviation", significant(sd)] for name, sd in fit["sd"].items()]
    rows += [
        [name, "Correlation", MISSING if r is None else fixed(r)]
        for name, r in fit["correlation"].items()
    ]
    rows += [
        [name, "Threshold", significant(row["estimate"])] for name, row in fit["thresholds"].items()
    ]
    title = "Random effects" + " and thresholds" * bool(fit["thresholds"])
    note = "A name alone is that grouping's intercept; x|g is the slope of x by g."
    return Section("random", title, note, table=ResultTable(["Name", "Kind", "Estimate"], rows, 2))
