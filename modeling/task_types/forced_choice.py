"""A forced-choice analysis as the figure and tables of Vecchi et al."""

from common.charts import Spec
from common.templatetags.workbench import fixed, p_value, significant
from modeling.presentation import Effect, Section, Table, interval, interval_chart
from modeling.task_types.forced_choice_methods import CITATIONS, describe_analysis, describe_design
from phraselab.semantics.measures import LABELS
from phraselab.stats.choice.results import Analysis, Coefficient, Comparison, Model

__all__ = ["CITATIONS", "describe_analysis", "describe_design", "effects", "sections"]


def effects(analysis: Analysis) -> list[Effect]:
    models = filter(None, [analysis["symmetric"], analysis["baseline"]])
    slopes = [c for model in models for c in _slopes(model)]
    slopes += [c for comparison in analysis["comparisons"] for c in comparison["effects"]]
    return [_effect(coefficient) for coefficient in slopes]


def sections(analysis: Analysis) -> list[Section]:
    found = []
    if analysis["distribution"] and analysis["judgments"]:
        note = "A phrase's score is the number of times it was chosen over the times it was shown."
        chart = _distribution(analysis)
        found.append(Section("figure-1", "Figure 1. Scores", note, chart, headline=True))
    if baseline := analysis["baseline"]:
        title = "Table 1. Baseline model"
        found.append(_model_section("table-1", title, baseline, "choosing the right-hand phrase"))
        found[-1].headline = True
        if analysis["comparisons"]:
            note = (
                "Each measure is added to the baseline for both sides, and tested against the "
                "baseline fitted to the same answers. Holm's p corrects for the table's tests. "
                "The paper's model has no effect for the phrase itself, which makes these p-values "
                "too small where phrases differ beyond their words: confirm them in Table D1."
            )
            table = _comparisons(baseline, analysis["comparisons"], "Answers")
            found.append(Section("table-2", "Table 2. What each measure adds", note, table=table))
    if analysis["accuracy"]:
        found.append(_accuracy(analysis))
    if (scores := analysis["score_baseline"]) and analysis["score_comparisons"]:
        note = "Linear mixed models of each phrase's raw score, with adjective and noun intercepts."
        table = _comparisons(scores, analysis["score_comparisons"], "Phrases")
        found.append(Section("table-d1", "Table D1. Predicting scores", note, table=table))
    if symmetric := analysis["symmetric"]:
        section = _model_section("symmetric", "Symmetric model", symmetric, "being chosen")
        section.note = (
            "Each word has one effect, whichever side it is on, and each annotator a side bias. "
            + section.note
        )
        found.append(section)
    return found


def label(name: str) -> str:
    return LABELS.get(name, name)


def _name(coefficient: Coefficient) -> str:
    if coefficient["name"] == "(Intercept)":
        return "Intercept"
    return ", ".join(filter(None, [label(coefficient["predictor"]), coefficient["side"]]))


def _slopes(model: Model) -> list[Coefficient]:
    return [c for c in model["coefficients"] if c["name"] != "(Intercept)"]


def _effect(coefficient: Coefficient, unit: float = 1) -> Effect:
    return {
        "name": _name(coefficient),
        "estimate": coefficient["estimate"] * unit,
        "low": coefficient["low"] * unit,
        "high": coefficient["high"] * unit,
    }


def _distribution(analysis: Analysis) -> Spec:
    return {
        "data": {"values": analysis["distribution"]},
        "mark": {"type": "bar", "binSpacing": 2},
        "encoding": {
            "x": {
                "field": "low",
                "type": "quantitative",
                "bin": "binned",
                "title": "Score",
                "axis": {"format": ".1f", "values": [tenth / 10 for tenth in range(11)]},
            },
            "x2": {"field": "high"},
            "y": {"field": "phrases", "type": "quantitative", "title": "Phrases"},
        },
    }


def _model_section(key: str, title: str, model: Model, outcome: str) -> Section:
    rows = [
        [
            _name(c),
            significant(c["estimate"]),
            significant(c["se"]),
            interval(c["low"], c["high"]),
            fixed(c["z"]),
            p_value(c["p"]),
            p_value(c["p_holm"]),
        ]
        for c in model["coefficients"]
    ]
    spreads = ", ".join(f"{group.replace('_', ' ')} {sd:.2f}" for group, sd in model["sd"].items())
    solver = "exact" if model["solver"] == "exact" else f"matrix-free, ± {model['loglik_se']:.2f}"
    note = (
        f"Change in the log-odds of {outcome} for one unit of each predictor, from "
        f"{model['rows']:,} answers. Random intercepts (SD): {spreads or 'none'}. "
        f"Log-likelihood {fixed(model['loglik'], 1)} ({solver})."
    )
    # Units differ by orders of magnitude, so the chart rescales; the table does not.
    spread = model["spread"]
    scaled = [_effect(c, spread[c["predictor"]]) for c in _slopes(model)]
    chart = interval_chart(scaled, axis="Log-odds per SD, with 95% interval") if scaled else None
    table = Table(["Predictor", "Estimate", "SE", "95% interval", "z", "p", "Holm p"], rows)
    return Section(key, title, note, chart, table, model["warnings"])


def _comparisons(baseline: Model, comparisons: list[Comparison], unit: str) -> Table:
    def fit(row: Model | Comparison) -> list[str]:
        return [f"{row['rows']:,}", str(row["df"]), fixed(row["aic"], 1), fixed(row["loglik"], 1)]

    rows = [["Baseline", *fit(baseline), "", "", "", ""]]
    rows += [
        [
            label(c["measure"]),
            *fit(c),
            fixed(c["aic_change"], 1),
            fixed(c["chisq"]),
            p_value(c["p"]),
            p_value(c["p_holm"]),
        ]
        for c in comparisons
    ]
    return Table(["Measure", unit, "df", "AIC", "logLik", "ΔAIC", "χ²", "p", "Holm p"], rows)


def _accuracy(analysis: Analysis) -> Section:
    rows = [
        [
            ("−" if row["direction"] < 0 else "") + label(row["measure"]),
            f"{row['rows']:,}",
            fixed(row["accuracy"], 3),
            interval(row["low"], row["high"]),
            fixed(row["majority"], 3),
            p_value(row["p"]),
            p_value(row["p_holm"]),
        ]
        for row in analysis["accuracy"]
    ]
    note = (
        "How often the phrase with the higher value was chosen, against always picking the "
        "commoner side (exact binomial test). With a minus sign, the lower value."
    )
    columns = ["Measure", "Answers", "Accuracy", "95% interval", "Majority", "p", "Holm p"]
    return Section("table-3", "Table 3. Accuracy", note, table=Table(columns, rows))
