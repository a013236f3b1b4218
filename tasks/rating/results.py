"""A rating analysis as findings, figures and tables."""

from collections.abc import Sequence
from typing import Any

from common.phrasing import counted
from common.templatetags.workbench import MISSING
from modeling.columns import P, TableColumn, interval, number, table_of, whole, words
from modeling.presentation import (
    Effect,
    ResultTable,
    Row,
    Section,
    effect_of,
    filled,
    has_intervals,
    interval_chart,
    with_interval,
)
from phraselab.design.rating.sets import natural
from tasks.rating import charts
from tasks.rating.findings import findings

Analysis = dict[str, Any]
HEADLINES = 2
MOST_CONTRASTS = 28  # of an experiment: those of eight conditions
TERM = words("Term", "term")
ESTIMATES = (
    *(number("Estimate", "estimate"), number("SE", "se"), interval()),
    *(number("t", "t"), whole("df", "df"), P),
)
FAMILIES = {
    "ordinal": "cumulative logit mixed model",
    "binomial": "logit mixed model",
    "gaussian": "linear mixed model",
}


def effects(analysis: Analysis) -> list[Effect]:
    """Every coefficient of every experiment."""
    rows = analysis.get("effects", [])
    return list(map(effect_of, _names(rows, "term"), rows))


def sections(analysis: Analysis) -> list[Section]:
    """Each experiment's findings, or the normed items; then the tables of all sets together."""
    if not analysis["judgments"]:
        return []
    experiments = [each for each in analysis["sets"] if each["experiment"]]
    parts = [_conditions, _distribution, _effects, _tests, _contrasts, _random, _reliability]
    found = [
        *(_findings(analysis, each, place) for place, each in enumerate(experiments)),
        None if experiments else _norms(analysis),
        *(part(analysis) for part in parts),
        _by_item(analysis),
        _script(analysis),
    ]
    return filled(found)


def rows_of(columns: dict[str, list]) -> list[dict[str, Any]]:
    """A table that is stored as a list for each column, as rows."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _of(analysis: Analysis, key: str, name: str) -> list[Row]:
    return [row for row in analysis[key] if row["set"] == name]


def _names(rows: Sequence[Row], key: str) -> list[str]:
    """Each row's name, after that of its set if there are several."""
    if len({row["set"] for row in rows}) == 1:
        return [row[key] or row["set"] for row in rows]
    return [": ".join(filter(None, (row["set"], row[key]))) for row in rows]


def _table(rows: Sequence[Row], *columns: TableColumn) -> ResultTable:
    """A column of sets leads, if there are several."""
    several = len({row["set"] for row in rows}) > 1
    return table_of(rows, *[words("Set", "set")] * several, *columns)


def _findings(analysis: Analysis, each: Row, place: int) -> Section:
    name, scale = each["set"], analysis["scale"]
    rows, models = _of(analysis, "conditions", name), _of(analysis, "models", name)
    factors = models[0]["factors"] if models else {}
    axis, keys = charts.rating_axis(scale), ("mean", "low", "high")
    note = (
        f"{counted(each['answers'], 'rating')} of {counted(each['items'], 'item')} by "
        f"{counted(each['participants'], 'participant')}. The plot has each condition's mean"
        f"{', with a 95% interval that allows for participants and items' * has_intervals(rows)}."
    )
    return Section(
        f"findings-{place + 1}",
        f"Findings: {name}",
        note,
        charts.interaction_plot(rows, factors, axis, keys) if rows else None,
        headline=place < HEADLINES,
        findings=findings(_of(analysis, "tests", name), models[0], scale) if models else [],
    )


def _norms(analysis: Analysis) -> Section | None:
    if not (rows := analysis["extremes"]):
        return None
    top, bottom = (
        f"“{row['text'][:80]}”, at {with_interval(row, 'pooled')}" for row in (rows[0], rows[-1])
    )
    scores = [effect_of(f"{row['text'][:40]} ({row['item']})", row, "pooled") for row in rows]
    note = (
        "A pooled score takes out each rater's leniency, and draws a text with few ratings "
        "towards the mean. The highest and lowest are shown here; scores.csv has them all."
    )
    chart = interval_chart(scores, axis="Pooled score (95% interval)", reference=analysis["mean"])
    sentences = [f"The highest score is that of {top}.", f"The lowest is that of {bottom}."]
    return Section("norms", "Pooled scores", note, chart, headline=True, findings=sentences)


def _conditions(analysis: Analysis) -> Section | None:
    if not (rows := analysis["conditions"]):
        return None
    table = _table(
        rows,
        *(
            words("Condition", "condition", lambda name: name or MISSING),
            whole("Answers", "answers"),
        ),
        *(number("Mean", "mean"), interval(), number("SD", "sd")),
        *(number("Mean z", "z"), interval(prefix="z_", heading="Its interval")),
    )
    scores: list[Effect] = [
        {"name": name, "estimate": row["z"], "low": row["z_low"], "high": row["z_high"]}
        for name, row in zip(_names(rows, "condition"), rows, strict=True)
    ]
    chart = interval_chart(scores, axis="Mean z-score (95% interval)") if rows[1:] else None
    note = (
        "A z-score sets a rating against the mean and SD of all that its participant gave, in "
        "every set. Intervals come from variances clustered by participant and by item."
    )
    return Section("means", "Means, raw and z-scored", note, chart, table)


def _distribution(analysis: Analysis) -> Section | None:
    if not (rows := analysis["conditions"]):
        return None
    chart = charts.distribution_chart(rows, _names(rows, "condition"), analysis["scale"])
    note = "A mean can hide a split, where some people accept what others reject."
    return Section("distribution", "Distribution of the ratings", note, chart)


def _effects(analysis: Analysis) -> Section | None:
    if not (rows := analysis["effects"]):
        return None
    families = dict.fromkeys(model["family"] for model in analysis["models"])
    note = (
        f"A {' or '.join(FAMILIES[family] for family in families)}, in "
        f"{'points' if 'gaussian' in families else 'log-odds'}. Factors are sum-coded: the level "
        "that comes first by name is +1 and the last is −1, so a main effect of two levels is "
        "half their difference. Tests have the degrees of freedom of the smaller sample, "
        "participants or items."
    )
    table = _table(rows, TERM, *ESTIMATES)
    return Section("effects", "Mixed model", note, table=table)


def _tests(analysis: Analysis) -> Section | None:
    """Only where a factor has more than two levels do these add to the coefficients."""
    if all(row["df"] == 1 for row in analysis["tests"]):
        return None
    df = TableColumn("df", "{df}, {denominator_df}".format_map)
    table = _table(analysis["tests"], TERM, number("F", "f"), df, P)
    note = "Wald tests of each main effect and interaction as a whole, given all the others."
    return Section("tests", "Tests of terms", note, table=table)


def _contrasts(analysis: Analysis) -> Section:
    rows, note = [], "The first condition less the second. Holm's correction is in p, within each "
    note += "experiment, and not in the intervals."
    for model in analysis["models"]:
        own = _of(analysis, "contrasts", model["set"])
        if len(own) > MOST_CONTRASTS:
            own = sorted(own, key=lambda row: row["p_unadjusted"])[:MOST_CONTRASTS]
            note += f" Of “{model['set']}” the clearest are shown; results.json has them all."
        rows += own
    table = _table(rows, words("First", "first"), words("Second", "second"), *ESTIMATES)
    return Section("contrasts", "Pairwise contrasts", note, table=table)


def _random(analysis: Analysis) -> Section:
    rows = [{"set": m["set"], **row} for m in analysis["models"] for row in m["random"]]
    steps = [f"{m['set']}: {step}" for m in analysis["models"] for step in m["simplified"]]
    table = _table(rows, words("Varies by", "group"), words("Effect", "term"), number("SD", "sd"))
    return Section("random", "Random effects", analysis["rule"], table=table, warnings=steps)


def _reliability(analysis: Analysis) -> Section:
    table = _table(
        analysis["sets"],
        *(whole("Items", "items"), whole("Participants", "participants")),
        *(number("Krippendorff's alpha", "alpha"), number("Split-half reliability", "split_half")),
    )
    note = (
        "Alpha is the agreement of single ratings of a text: 0 is chance and 1 is perfect. "
        "Split-half reliability is that of the texts' means, between random halves of their "
        "raters, with the Spearman-Brown correction."
    )
    return Section("reliability", "Reliability", note, table=table)


def _by_item(analysis: Analysis) -> Section | None:
    places = {(row["set"], row["condition"]): k for k, row in enumerate(analysis["conditions"])}
    items = [
        row
        for row in rows_of(analysis.get("items", {}))
        if (row["set"], row["condition"]) in places
    ]
    if not items:
        return None
    items.sort(key=lambda row: (places[row["set"], row["condition"]], natural(row["item"])))
    chart = charts.items_chart(items, _names(items, "condition"), analysis["scale"])
    note = "Each mark is one text. One that lies far from the rest of its row deserves a look."
    return Section("items", "Items", note, chart)


def _script(analysis: Analysis) -> Section:
    note = (
        "It computes the means, intervals, alpha, models and contrasts again, with ordinal and "
        "lme4. The CSV export holds it as analysis.R: run it in that folder."
    )
    return Section("script", "R script", note, code=analysis["r_script"])
