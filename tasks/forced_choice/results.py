"""A forced-choice analysis as findings, plots and tables, and then as Vecchi et al. publish it."""

from common.charts import Spec
from common.templatetags.workbench import fixed, p_value, percent, significant
from modeling.findings import ALPHA, Claim, family_findings
from modeling.presentation import Effect, ResultTable, Section, interval, interval_chart, notes
from phraselab.stats.choice.results import (
    Accuracy,
    Analysis,
    ChoiceModel,
    Coefficient,
    Comparison,
    Published,
    Ratio,
)
from tasks.forced_choice.findings import label, largest_first, on_accuracy, on_choices, on_scores

REPLICATION = "A replication only: these p-values do not allow for phrases and annotators."
WINS = "% chosen when one SD higher (95% interval)"


def effects(analysis: Analysis) -> list[Effect]:
    """The baseline's slopes and each measure's, in log-odds."""
    slopes = _slopes(analysis["baseline"]) if analysis["baseline"] else []
    slopes += [c for comparison in analysis["comparisons"] for c in comparison["effects"]]
    return [_effect(coefficient) for coefficient in slopes]


def sections(analysis: Analysis) -> list[Section]:
    """What predicts the choices, then the scores, then the paper's own tables."""
    parts = (_measures, _baseline, _scores, _alone, _predicted_scores)
    found = [section for part in parts if (section := part(analysis))]
    for section in found[:2]:
        section.headline = True
    return found + _as_published(analysis["as_published"])


def _measures(analysis: Analysis) -> Section | None:
    if not (rows := analysis["comparisons"]):
        return None
    note = (
        "Each measure is added in turn to the baseline model, of word length and the like. Its "
        "estimate is the change in the log-odds of being chosen for one unit of it. Intervals and "
        "tests allow for phrases and annotators, and Holm's p corrects for the table's tests."
    )
    claims = largest_first(on_choices(row["measure"], row, row["spread"]) for row in rows)
    did = "predicted choices beyond the baseline"
    return Section(
        "table-2",
        "Which measures predict choices",
        note,
        _plot(claims),
        _comparisons(rows, "Answers"),
        findings=family_findings(claims, noun="measure", did=did),
    )


def _alone(analysis: Analysis) -> Section | None:
    if not (rows := analysis["accuracy"]):
        return None
    note = (
        "How often the phrase with the higher value was chosen (with a minus sign, the lower), "
        "tested against chance. Intervals and tests allow for phrases and annotators."
    )
    claims = largest_first(map(on_accuracy, rows))
    return Section(
        "table-3",
        "Accuracy of each measure alone",
        note,
        table=_accuracy(rows, "Chance", holm=True),
        findings=family_findings(claims, noun="measure", did="differed from chance"),
    )


def _predicted_scores(analysis: Analysis) -> Section | None:
    if not (rows := analysis["score_comparisons"]):
        return None
    note = (
        "The change in a phrase's raw score for one unit of each measure, in linear mixed "
        "models with the baseline's predictors and adjective and noun intercepts."
    )
    claims, did = largest_first(map(on_scores, rows)), "predicted scores beyond the baseline"
    return Section(
        "table-d1",
        "Which measures predict scores",
        note,
        table=_comparisons(rows, "Phrases"),
        findings=family_findings(claims, noun="measure", did=did),
    )


def _name(coefficient: Coefficient) -> str:
    if coefficient["name"] == "(Intercept)":
        return "Intercept"
    return ", ".join(filter(None, [label(coefficient["predictor"]), coefficient["side"]]))


def _slopes(model: ChoiceModel) -> list[Coefficient]:
    return [c for c in model["coefficients"] if c["name"] != "(Intercept)"]


def _effect(coefficient: Coefficient) -> Effect:
    return {
        "name": _name(coefficient),
        "estimate": coefficient["estimate"],
        "low": coefficient["low"],
        "high": coefficient["high"],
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


def _scores(analysis: Analysis) -> Section | None:
    if not (analysis["distribution"] and analysis["judgments"]):
        return None
    note = "A phrase's score is the number of times it was chosen over the times it was shown."
    section = Section("figure-1", "How the scores are spread", note, _distribution(analysis))
    if reliability := analysis["reliability"]:
        section.findings = [
            f"The scores of the {analysis['phrases']:,} phrases have a split-half reliability of "
            f"{fixed(reliability['value'])}, where 0 is noise and 1 is perfect."
        ]
    return section


def _plot(claims: list[Claim]) -> Spec | None:
    effects = [claim.effect for claim in claims]
    return interval_chart(effects, axis=WINS, reference=50) if claims else None


def _about(model: ChoiceModel) -> str:
    spreads = ", ".join(f"{group.replace('_', ' ')} {sd:.2f}" for group, sd in model["sd"].items())
    solver = "exact" if model["solver"] == "exact" else f"matrix-free, ± {model['loglik_se']:.2f}"
    return (
        f"for one unit of each predictor, from {model['rows']:,} answers. Random effects (SD): "
        f"{spreads or 'none'}. Log-likelihood {fixed(model['loglik'], 1)} ({solver})."
    )


def _baseline(analysis: Analysis) -> Section | None:
    if not ((model := analysis["baseline"]) and model["coefficients"]):
        return None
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
    claims = largest_first(
        on_choices(c["predictor"], c, model["spread"][c["predictor"]]) for c in _slopes(model)
    )
    findings = family_findings(claims, noun="baseline predictor", did="predicted choices")
    table = ResultTable(
        ["Predictor", "Estimate", "SE", "95% interval", "t", "df", "p", "Holm p"], rows
    )
    title, chart = "The baseline: word length and the like", _plot(claims)
    return Section("table-1", title, note, chart, table, model["warnings"], findings=findings)


def _comparisons(comparisons: list[Comparison], unit: str) -> ResultTable:
    rows = [
        [
            label(row["measure"]),
            f"{row['rows']:,}",
            significant(row["estimate"]),
            interval(row["low"], row["high"]),
            _direction(row),
            p_value(row["p"]),
            p_value(row["p_holm"]),
        ]
        for row in comparisons
    ]
    return ResultTable(
        ["Measure", unit, "Estimate", "95% interval", "Direction", "p", "Holm p"], rows
    )


def _direction(row: Comparison) -> str:
    if row["p_holm"] >= ALPHA:
        return "not clear"
    return "higher wins" if row["direction"] > 0 else "lower wins"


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
