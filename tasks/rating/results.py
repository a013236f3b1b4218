"""A rating analysis as findings, figures and tables."""

from collections.abc import Callable
from typing import Any

from common.phrasing import counted
from common.templatetags.workbench import MISSING, fixed, p_value
from modeling.presentation import Effect, ResultTable, Section, interval_chart
from phraselab.design.rating.sets import natural
from tasks.rating import charts
from tasks.rating.findings import findings

Analysis = dict[str, Any]
Row = dict[str, Any]
HEADLINES = 2
MOST_CONTRASTS = 28  # of an experiment: those of eight conditions
FAMILIES = {
    "ordinal": "cumulative logit mixed model",
    "binomial": "logit mixed model",
    "gaussian": "linear mixed model",
}


def effects(analysis: Analysis) -> list[Effect]:
    """Every coefficient of every experiment."""
    rows = analysis.get("effects", [])
    return [
        {"name": name, "estimate": row["estimate"], "low": row["low"], "high": row["high"]}
        for name, row in zip(_names(rows, "term"), rows, strict=True)
    ]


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
    return [section for section in found if section]


def rows_of(columns: dict[str, list]) -> list[Row]:
    """A table that is stored as a list for each column, as rows."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def between(low: float | None, high: float | None) -> str:
    """An interval, in words."""
    return MISSING if low is None else f"{fixed(low)} to {fixed(high)}"


def _of(analysis: Analysis, key: str, name: str) -> list[Row]:
    return [row for row in analysis[key] if row["set"] == name]


def _names(rows: list[Row], key: str) -> list[str]:
    """Each row's name, after that of its set if there are several."""
    if len({row["set"] for row in rows}) == 1:
        return [row[key] or row["set"] for row in rows]
    return [": ".join(filter(None, (row["set"], row[key]))) for row in rows]


def _table(rows: list[Row], texts: int, columns: dict[str, Callable[[Row], str]]) -> ResultTable:
    """The first `texts` columns hold words. A column of sets leads, if there are several."""
    if len({row["set"] for row in rows}) > 1:
        columns, texts = {"Set": lambda row: row["set"], **columns}, texts + 1
    return ResultTable(
        list(columns), [[cell(row) for cell in columns.values()] for row in rows], texts
    )


_ESTIMATE: dict[str, Callable[[Row], str]] = {
    "Estimate": lambda row: fixed(row["estimate"]),
    "SE": lambda row: fixed(row["se"]),
    "95% interval": lambda row: between(row["low"], row["high"]),
    "t": lambda row: fixed(row["t"]),
    "df": lambda row: fixed(row["df"], 0),
    "p": lambda row: p_value(row["p"]),
}


def _findings(analysis: Analysis, each: Row, place: int) -> Section:
    name, scale = each["set"], analysis["scale"]
    rows, models = _of(analysis, "conditions", name), _of(analysis, "models", name)
    factors = models[0]["factors"] if models else {}
    axis, keys = charts.rating_axis(scale), ("mean", "low", "high")
    note = (
        f"{counted(each['answers'], 'rating')} of {counted(each['items'], 'item')} by "
        f"{counted(each['participants'], 'participant')}. The plot has each condition's mean, with "
        "a 95% interval that allows for participants and items."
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
        f"“{row['text'][:80]}”, at {fixed(row['pooled'])} (95% interval "
        f"{between(row['low'], row['high'])})"
        for row in (rows[0], rows[-1])
    )
    scores: list[Effect] = [
        {"name": f"{row['text'][:40]} ({row['item']})", "estimate": row["pooled"]}  # type: ignore[misc]
        | {"low": row["low"], "high": row["high"]}
        for row in rows
    ]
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
    columns = {
        "Condition": lambda row: row["condition"] or MISSING,
        "Answers": lambda row: f"{row['answers']:,}",
        "Mean": lambda row: fixed(row["mean"]),
        "95% interval": lambda row: between(row["low"], row["high"]),
        "SD": lambda row: fixed(row["sd"]),
        "Mean z": lambda row: fixed(row["z"]),
        "Its interval": lambda row: between(row["z_low"], row["z_high"]),
    }
    scores: list[Effect] = [
        {"name": name, "estimate": row["z"], "low": row["z_low"], "high": row["z_high"]}
        for name, row in zip(_names(rows, "condition"), rows, strict=True)
    ]
    chart = interval_chart(scores, axis="Mean z-score (95% interval)") if rows[1:] else None
    note = (
        "A z-score sets a rating against the mean and SD of all that its participant gave, in "
        "every set. Intervals come from variances clustered by participant and by item."
    )
    return Section("means", "Means, raw and z-scored", note, chart, _table(rows, 1, columns))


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
    table = _table(rows, 1, {"Term": lambda row: row["term"], **_ESTIMATE})
    return Section("effects", "Mixed model", note, table=table)


def _tests(analysis: Analysis) -> Section | None:
    """Only where a factor has more than two levels do these add to the coefficients."""
    if all(row["df"] == 1 for row in analysis["tests"]):
        return None
    columns = {
        "Term": lambda row: row["term"],
        "F": lambda row: fixed(row["f"]),
        "df": lambda row: f"{row['df']}, {row['denominator_df']}",
        "p": lambda row: p_value(row["p"]),
    }
    note = "Wald tests of each main effect and interaction as a whole, given all the others."
    return Section("tests", "Tests of terms", note, table=_table(analysis["tests"], 1, columns))


def _contrasts(analysis: Analysis) -> Section | None:
    rows, note = [], "The first condition less the second. Holm's correction is in p, within each "
    note += "experiment, and not in the intervals."
    for model in analysis["models"]:
        own = _of(analysis, "contrasts", model["set"])
        if len(own) > MOST_CONTRASTS:
            own = sorted(own, key=lambda row: row["p_unadjusted"])[:MOST_CONTRASTS]
            note += f" Of “{model['set']}” the clearest are shown; results.json has them all."
        rows += own
    if not rows:
        return None
    columns = {"First": lambda row: row["first"], "Second": lambda row: row["second"], **_ESTIMATE}
    return Section("contrasts", "Pairwise contrasts", note, table=_table(rows, 2, columns))


def _random(analysis: Analysis) -> Section | None:
    rows = [{"set": m["set"], **row} for m in analysis["models"] for row in m["random"]]
    if not rows:
        return None
    columns = {
        "Varies by": lambda row: row["group"],
        "Effect": lambda row: row["term"],
        "SD": lambda row: fixed(row["sd"]),
    }
    steps = [f"{m['set']}: {step}" for m in analysis["models"] for step in m["simplified"]]
    table = _table(rows, 2, columns)
    return Section("random", "Random effects", analysis["rule"], table=table, warnings=steps)


def _reliability(analysis: Analysis) -> Section:
    columns = {
        "Items": lambda row: f"{row['items']:,}",
        "Participants": lambda row: f"{row['participants']:,}",
        "Krippendorff's alpha": lambda row: fixed(row["alpha"]),
        "Split-half reliability": lambda row: fixed(row["split_half"]),
    }
    note = (
        "Alpha is the agreement of single ratings of a text: 0 is chance and 1 is perfect. "
        "Split-half reliability is that of the texts' means, between random halves of their "
        "raters, with the Spearman-Brown correction."
    )
    return Section("reliability", "Reliability", note, table=_table(analysis["sets"], 0, columns))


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
