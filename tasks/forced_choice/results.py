"""A forced-choice analysis as the figure and tables of Vecchi et al."""

from common.charts import Spec
from common.templatetags.workbench import fixed, p_value, percent, significant
from modeling.presentation import Effect, ResultTable, Section, interval, interval_chart, notes
from phraselab.semantics.measures import LABELS
from phraselab.stats.choice.results import (
    Accuracy,
    Analysis,
    ChoiceModel,
    Coefficient,
    Comparison,
    Published,
    Ratio,
)

REPLICATION = "A replication only: these p-values do not allow for phrases and annotators."


def effects(analysis: Analysis) -> list[Effect]:
    """The baseline's slopes and each measure's, in log-odds."""
    slopes = _slopes(analysis["baseline"]) if analysis["baseline"] else []
    slopes += [c for comparison in analysis["comparisons"] for c in comparison["effects"]]
    return [_effect(coefficient) for coefficient in slopes]


def sections(analysis: Analysis) -> list[Section]:
    """The default tables, then the paper's own."""
    found = []
    if analysis["distribution"] and analysis["judgments"]:
        found.append(_scores(analysis))
    if (baseline := analysis["baseline"]) and baseline["coefficients"]:
        found.append(_baseline(analysis, baseline))
    if rows := analysis["comparisons"]:
        note = (
            "Each measure is added to the baseline model in turn. Its estimate is the change in "
            "the log-odds of being chosen for one unit of it. Intervals and tests allow for "
            "phrases and annotators, and Holm's p corrects for the table's tests."
        )
        chart = _per_sd([_effect(row["effects"][0], row["spread"]) for row in rows])
        table = _comparisons(rows, "Answers")
        found.append(Section("table-2", "Table 2. What each measure adds", note, chart, table))
    if analysis["accuracy"]:
        note = (
            "How often the phrase with the higher value was chosen (with a minus sign, the lower), "
            "tested against chance. Intervals and tests allow for phrases and annotators."
        )
        table = _accuracy(analysis["accuracy"], "Chance", holm=True)
        found.append(Section("table-3", "Table 3. Accuracy", note, table=table))
    if rows := analysis["score_comparisons"]:
        note = (
            "The change in a phrase's raw score for one unit of each measure, in linear mixed "
            "models with the baseline's predictors and adjective and noun intercepts."
        )
        table = _comparisons(rows, "Phrases")
        found.append(Section("table-d1", "Table D1. Predicting scores", note, table=table))
    return found + _as_published(analysis["as_published"])


def label(name: str) -> str:
    """A predictor's name as the paper writes it."""
    return LABELS.get(name, name)


def _name(coefficient: Coefficient) -> str:
    if coefficient["name"] == "(Intercept)":
        return "Intercept"
    return ", ".join(filter(None, [label(coefficient["predictor"]), coefficient["side"]]))


def _slopes(model: ChoiceModel) -> list[Coefficient]:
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
                "axis": {"format": ".1f", "values": [fifth / 5 for fifth in range(6)]},
            },
            "x2": {"field": "high"},
            "y": {"field": "phrases", "type": "quantitative", "title": "Phrases"},
        },
    }


def _scores(analysis: Analysis) -> Section:
    note = "A phrase's score is the number of times it was chosen over the times it was shown."
    if reliability := analysis["reliability"]:
        note += f" The scores' split-half reliability is {fixed(reliability['value'])}."
    return Section("figure-1", "Figure 1. Scores", note, _distribution(analysis), headline=True)


def _per_sd(scaled: list[Effect]) -> Spec | None:
    """Units differ by orders of magnitude, so charts rescale; tables do not."""
    return interval_chart(scaled, axis="Log-odds per SD, with 95% interval") if scaled else None


def _about(model: ChoiceModel) -> str:
    spreads = ", ".join(f"{group.replace('_', ' ')} {sd:.2f}" for group, sd in model["sd"].items())
    solver = "exact" if model["solver"] == "exact" else f"matrix-free, ± {model['loglik_se']:.2f}"
    return (
        f"for one unit of each predictor, from {model['rows']:,} answers. Random effects (SD): "
        f"{spreads or 'none'}. Log-likelihood {fixed(model['loglik'], 1)} ({solver})."
    )


def _baseline(analysis: Analysis, model: ChoiceModel) -> Section:
    rows = [
        [
            "Side bias (right)" if c["name"] == "(Intercept)" else _name(c),
            significant(c["estimate"]),
            significant(c["se"]),
            interval(c["low"], c["high"]),
            fixed(c["z"]),
            fixed(c["df"], 0),
            p_value(c["p"]),
            p_value(c["p_holm"]),
        ]
        for c in model["coefficients"]
    ]
    note = f"Change in the log-odds of being chosen {_about(model)}"
    if bias := analysis["side_bias"]:
        note += (
            f" Of two equally good phrases, the right-hand one wins {percent(bias['share'], 1)} "
            f"of the time (95% interval {percent(bias['low'], 1)} to {percent(bias['high'], 1)})."
        )
    chart = _per_sd([_effect(c, model["spread"][c["predictor"]]) for c in _slopes(model)])
    table = ResultTable(
        ["Predictor", "Estimate", "SE", "95% interval", "t", "df", "p", "Holm p"], rows
    )
    title = "Table 1. Baseline model"
    return Section("table-1", title, note, chart, table, model["warnings"], headline=True)


def _comparisons(comparisons: list[Comparison], unit: str) -> ResultTable:
    rows = [
        [
            label(row["measure"]),
            f"{row['rows']:,}",
            significant(row["estimate"]),
            interval(row["low"], row["high"]),
            "higher wins" if row["direction"] > 0 else "lower wins",
            p_value(row["p"]),
            p_value(row["p_holm"]),
        ]
        for row in comparisons
    ]
    return ResultTable(
        ["Measure", unit, "Estimate", "95% interval", "Direction", "p", "Holm p"], rows
    )


def _accuracy(accuracies: list[Accuracy], against: str, *, holm: bool) -> ResultTable:
    rows = [
        [
            ("−" if row["direction"] < 0 else "") + label(row["measure"]),
            f"{row['rows']:,}",
            fixed(row["accuracy"], 3),
            interval(row["low"], row["high"]),
            fixed(row["chance"], 3),
            p_value(row["p"]),
            *[p_value(row["p_holm"])] * holm,
        ]
        for row in accuracies
    ]
    columns = ["Measure", "Answers", "Accuracy", "95% interval", against, "p", *["Holm p"] * holm]
    return ResultTable(columns, rows)


def _as_published(published: Published) -> list[Section]:
    tables = []  # (name, note, table)
    if model := published["baseline"]:
        rows = [
            [
                _name(c),
                significant(c["estimate"]),
                significant(c["se"]),
                fixed(c["z"]),
                p_value(c["p"]),
            ]
            for c in model["coefficients"]
        ]
        note = f"Change in the log-odds of choosing the right-hand phrase {_about(model)}"
        tables.append(("1", note, ResultTable(["Predictor", "Estimate", "SE", "z", "p"], rows)))
    tables += _ratios("2", published["comparisons"], "answers")
    if published["accuracy"]:
        note = "Exact binomial tests against always picking the commoner side."
        tables.append(("3", note, _accuracy(published["accuracy"], "Majority", holm=False)))
    tables += _ratios("D1", published["score_comparisons"], "phrases")
    if not tables:
        return []
    about = (
        "The models and statistics of Vecchi et al., for comparison with their paper. They treat "
        "the answers about one phrase as independent, so their p-values are too small. Draw "
        "conclusions from the tables above."
    )
    return [
        Section("as-published", "As published", about, warnings=notes(published)),
        *(
            Section(
                f"published-{name.lower()}",
                f"As published: Table {name}",
                f"{note} {REPLICATION}",
                table=table,
                published=True,
            )
            for name, note, table in tables
        ),
    ]


def _ratios(name: str, ratios: list[Ratio], unit: str) -> list[tuple[str, str, ResultTable]]:
    """A table for each baseline, since AICs of different rows cannot be compared."""
    by_baseline: dict[str, list[Ratio]] = {}
    for row in ratios:
        by_baseline.setdefault(row["baseline"], []).append(row)
    tables = []
    for number, group in enumerate(by_baseline.values(), 1):
        first = group[0]
        aic, loglik = first["aic"] - first["aic_change"], first["loglik"] - first["chisq"] / 2
        rows = [
            [
                "Baseline",
                "",
                str(first["df"] - first["chisq_df"]),
                fixed(aic, 1),
                fixed(loglik, 1),
                "",
                "",
            ]
        ]
        rows += [
            [
                label(row["measure"]),
                " / ".join(significant(effect["estimate"]) for effect in row["effects"]),
                str(row["df"]),
                fixed(row["aic"], 1),
                fixed(row["loglik"], 1),
                fixed(row["chisq"]),
                p_value(row["p"]),
            ]
            for row in group
        ]
        estimate = "Left / right" if unit == "answers" else "Estimate"
        table = ResultTable(["Measure", estimate, "df", "AIC", "logLik", "χ²", "p"], rows)
        note = f"Likelihood-ratio tests against the baseline, on the same {first['rows']:,} {unit}."
        tables.append((f"{name}-{number}" if len(by_baseline) > 1 else name, note, table))
    return tables
