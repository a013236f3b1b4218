"""A forced-choice analysis as findings, plots and tables, and then as Vecchi et al. publish it."""

from collections.abc import Iterator

from common.charts import Spec, quantity
from common.templatetags.workbench import fixed, percent, significant
from modeling.columns import (
    HOLM_P,
    P,
    TableColumn,
    digits,
    interval,
    number,
    table_of,
    whole,
    words,
)
from modeling.findings import ALPHA, Claim, family_findings
from modeling.presentation import (
    Effect,
    ResultTable,
    Section,
    effect_of,
    filled,
    histogram,
    interval_chart,
    notes,
)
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
MEASURE, ANSWERS = words("Measure", "measure", label), whole("Answers", "rows")
ESTIMATE, SE, INTERVAL = digits("Estimate", "estimate"), digits("SE", "se"), interval(significant)


def effects(analysis: Analysis) -> list[Effect]:
    """The baseline's slopes and each measure's, in log-odds."""
    slopes = _slopes(analysis["baseline"]) if analysis["baseline"] else []
    slopes += [c for comparison in analysis["comparisons"] for c in comparison["effects"]]
    return [effect_of(_name(each), each) for each in slopes]


def sections(analysis: Analysis) -> list[Section]:
    """What predicts the choices, then the scores, then the paper's own tables."""
    parts = (_measures, _baseline, _scores, _alone, _predicted_scores)
    found = filled(part(analysis) for part in parts)
    for section in found[:2]:
        section.headline = True
    return found + _as_published(analysis["as_published"])


def _measures(analysis: Analysis) -> Section:
    rows = analysis["comparisons"]
    note = (
        "Each measure is added in turn to the baseline model, of word length and the like. Its "
        "estimate is the change in the log-odds of being chosen for one unit of it. Intervals and "
        "tests allow for phrases and annotators, and Holm's p corrects for the table's tests."
    )
    claims = largest_first(on_choices(row["measure"], row, row["spread"]) for row in rows)
    findings = family_findings(claims, noun="measure", did="predicted choices beyond the baseline")
    title, table = "Which measures predict choices", _comparisons(rows, "Answers")
    return Section("table-2", title, note, _plot(claims), table, findings=findings)


def _alone(analysis: Analysis) -> Section:
    note = (
        "How often the phrase with the higher value was chosen (with a minus sign, the lower), "
        "tested against chance. Intervals and tests allow for phrases and annotators."
    )
    claims = largest_first(map(on_accuracy, analysis["accuracy"]))
    findings = family_findings(claims, noun="measure", did="differed from chance")
    title, table = (
        "Accuracy of each measure alone",
        _accuracy(analysis["accuracy"], "Chance", HOLM_P),
    )
    return Section("table-3", title, note, table=table, findings=findings)


def _predicted_scores(analysis: Analysis) -> Section:
    rows = analysis["score_comparisons"]
    note = (
        "The change in a phrase's raw score for one unit of each measure, in linear mixed "
        "models with the baseline's predictors and adjective and noun intercepts."
    )
    claims = largest_first(map(on_scores, rows))
    findings = family_findings(claims, noun="measure", did="predicted scores beyond the baseline")
    title, table = "Which measures predict scores", _comparisons(rows, "Phrases")
    return Section("table-d1", title, note, table=table, findings=findings)


def _name(coefficient: Coefficient, intercept: str = "Intercept") -> str:
    if coefficient["name"] == "(Intercept)":
        return intercept
    return ", ".join(filter(None, [label(coefficient["predictor"]), coefficient["side"]]))


def _slopes(model: ChoiceModel) -> list[Coefficient]:
    return [c for c in model["coefficients"] if c["name"] != "(Intercept)"]


def _scores(analysis: Analysis) -> Section | None:
    if not (analysis["distribution"] and analysis["judgments"]):
        return None
    note = "A phrase's score is the number of times it was chosen over the times it was shown."
    x = quantity("low", "Score", axis={"format": ".1f", "values": [n / 5 for n in range(6)]})
    chart = histogram(analysis["distribution"], x, "high", quantity("phrases", "Phrases"))
    section = Section("figure-1", "How the scores are spread", note, chart)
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
    names = TableColumn("Predictor", lambda each: _name(each, "Side bias (right)"), is_text=True)
    tests = number("t", "z"), whole("df", "df"), P, HOLM_P
    table = table_of(model["coefficients"], names, ESTIMATE, SE, INTERVAL, *tests)
    title, chart = "The baseline: word length and the like", _plot(claims)
    return Section("table-1", title, note, chart, table, model["warnings"], findings=findings)


def _comparisons(rows: list[Comparison], unit: str) -> ResultTable:
    direction = TableColumn("Direction", _direction)
    return table_of(rows, MEASURE, whole(unit, "rows"), ESTIMATE, INTERVAL, direction, P, HOLM_P)


def _direction(row: Comparison) -> str:
    if row["p_holm"] >= ALPHA:
        return "not clear"
    return "higher wins" if row["direction"] > 0 else "lower wins"


def _accuracy(rows: list[Accuracy], against: str, *more: TableColumn) -> ResultTable:
    signed = MEASURE._replace(cell=lambda row: "−" * (row["direction"] < 0) + MEASURE.cell(row))
    figures = number("Accuracy", "accuracy", 3), INTERVAL, number(against, "chance", 3)
    return table_of(rows, signed, ANSWERS, *figures, P, *more)


def _as_published(published: Published) -> list[Section]:
    tables = []
    if model := published["baseline"]:
        note = f"Change in the log-odds of choosing the right-hand phrase {_about(model)}"
        columns = TableColumn("Predictor", _name, is_text=True), ESTIMATE, SE, number("z", "z"), P
        tables.append(_replica("1", note, table_of(model["coefficients"], *columns)))
    tables += _ratios("2", published["comparisons"], "answers", "Left / right")
    if published["accuracy"]:
        note = "Exact binomial tests against always picking the commoner side."
        tables.append(_replica("3", note, _accuracy(published["accuracy"], "Majority")))
    tables += _ratios("D1", published["score_comparisons"], "phrases", "Estimate")
    if not tables:
        return []
    about = (
        "The models and statistics of Vecchi et al., for comparison with their paper. They treat "
        "the answers about one phrase as independent, so their p-values are too small. Draw "
        "conclusions from the tables above."
    )
    return [Section("as-published", "As published", about, warnings=notes(published)), *tables]


def _replica(name: str, note: str, table: ResultTable) -> Section:
    key, title = f"published-{name.lower()}", f"As published: Table {name}"
    return Section(key, title, f"{note} {REPLICATION}", table=table, published=True)


def _ratios(name: str, ratios: list[Ratio], unit: str, heading: str) -> Iterator[Section]:
    """A table for each baseline, since AICs of different rows cannot be compared."""
    baselines = dict.fromkeys(row["baseline"] for row in ratios)
    estimates = TableColumn(heading, lambda row: " / ".join(map(ESTIMATE.cell, row["effects"])))
    fit = whole("df", "df"), number("AIC", "aic", 1), number("logLik", "loglik", 1)
    for place, baseline in enumerate(baselines, 1):
        first, *_ = rows = [row for row in ratios if row["baseline"] == baseline]
        table = table_of(rows, MEASURE, estimates, *fit, number("χ²", "chisq"), P)
        df, aic = first["df"] - first["chisq_df"], first["aic"] - first["aic_change"]
        loglik = first["loglik"] - first["chisq"] / 2
        table.rows.insert(0, ["Baseline", "", str(df), fixed(aic, 1), fixed(loglik, 1), "", ""])
        note = f"Likelihood-ratio tests against the baseline, on the same {first['rows']:,} {unit}."
        yield _replica(f"{name}-{place}" if len(baselines) > 1 else name, note, table)
