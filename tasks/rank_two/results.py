"""A rank-two analysis as findings, plots and tables."""

from typing import Any

from common.charts import Spec
from common.templatetags.workbench import MISSING, fixed, p_value, percent
from modeling.findings import Claim, as_wins, family_findings
from modeling.presentation import Effect, ResultTable, Section, interval_chart
from phraselab.design.candidate_sets import CONTROL
from tasks.rank_two.methods import label

Analysis = dict[str, Any]
EXAMPLES_EACH = 5


def effects(analysis: Analysis) -> list[Effect]:
    """The measures' effects in the model, for which zero means no better than the controls."""
    return [
        {
            "name": f"{label(row['name'])} (log-odds)",
            "estimate": row["estimate"],
            "low": row["low"],
            "high": row["high"],
        }
        for row in analysis.get("effects", [])
        if row["name"] in analysis["methods"]
    ]


def sections(analysis: Analysis) -> list[Section]:
    """The results page's tables and charts, in order."""
    if not analysis["judgments"]:
        return []
    parts = (_contrasts, _votes, _kappas, _by_agreement, _time, _annotators, _wins, _rejections)
    return [section for part in (*parts, _effects, _models) if (section := part(analysis))]


def _between(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{fixed(low)} to {fixed(high)}"


def _votes(analysis: Analysis) -> Section | None:
    if not analysis["votes"]:
        return None
    rows = [
        [
            label(row["method"]),
            votes,
            fixed(cell["ratio"]),
            _between(cell["low"], cell["high"]),
            percent(cell["share"], 1),
            percent(cell["chance"], 1),
        ]
        for key, votes in (("first", "First choices"), ("all", "All votes"))
        for row in analysis["votes"]
        for cell in [row[key]]
    ]
    firsts: list[Effect] = [
        {"name": label(row["method"]), "estimate": c["ratio"], "low": c["low"], "high": c["high"]}
        for row in analysis["votes"]
        if (c := row["first"])["low"] is not None
    ]
    note = (
        "Each method's share of the votes, over the share that guessing would give it. A candidate "
        "that two methods chose counts for both. Intervals allow for annotators, sources and "
        "candidates. Chance counts all of a method's candidates; Washtell's ratios imply that he "
        "counted one, which doubles them."
    )
    axis = "First choices, times chance (95% interval)"
    chart = interval_chart(firsts, axis=axis, reference=1) if firsts else None
    columns = ["Method", "Votes", "Times chance", "95% interval", "Share", "Chance"]
    table = ResultTable(columns, rows, text_columns=2)
    findings = [
        f"Candidates from {each['name']} were put first {fixed(each['estimate'])} times as often "
        f"as guessing would (95% interval {_between(each['low'], each['high'])})."
        for each in sorted(firsts, key=lambda each: -each["estimate"])
    ]
    title = "Votes for each method"
    return Section("table-2", title, note, chart, table, headline=True, findings=findings)


def _contrasts(analysis: Analysis) -> Section | None:
    pairs = sorted(
        analysis["contrasts"],
        key=lambda row: (CONTROL in (row["better"], row["worse"]), -row["estimate"]),
    )
    if not pairs:
        return None
    names = [f"{label(row['better'])} over {label(row['worse'])}" for row in pairs]
    rows = [
        [
            name,
            fixed(row["odds"]),
            fixed(row["estimate"]),
            _between(row["low"], row["high"]),
            p_value(row["p"]),
            p_value(row["p_holm"]),
        ]
        for name, row in zip(names, pairs, strict=True)
    ]
    claims = [_preference(name, row) for name, row in zip(names, pairs, strict=True)]
    note = (
        "The odds that people rank one method's candidate above another's, from a rank-ordered "
        "logit that allows for shared candidates and screen position. Holm's p corrects for the "
        "table's tests."
    )
    chart = interval_chart(
        [claim.effect for claim in claims], axis="% ranked higher (95% interval)", reference=50
    )
    table = ResultTable(["Comparison", "Odds", "Log-odds", "95% interval", "p", "Holm p"], rows)
    findings = family_findings(claims, noun="comparison", did="had a winner")
    title = "Does one method beat another?"
    return Section("contrasts", title, note, chart, table, headline=True, findings=findings)


def _preference(name: str, row: dict[str, Any]) -> Claim:
    statement = (
        f"People ranked a candidate from {label(row['better'])} above one from "
        f"{label(row['worse'])} {{}} of the time"
    )
    return Claim(as_wins(name, row), statement, row, null=50, unit="%")


def _kappas(analysis: Analysis) -> Section | None:
    rows = [
        [
            name,
            fixed(row["kappa"]),
            _between(row["low"], row["high"]),
            percent(row["observed"], 1),
            percent(row["chance"], 1),
            f"{row['sources']:,}",
        ]
        for key, name in (("first", "First choices"), ("both", "Both places alike"))
        if (row := analysis["kappa"][key])
    ]
    note = "Kappa over pairs of answers to the same source: 0 is guessing and 1 is full agreement."
    table = ResultTable(["Votes", "Kappa", "95% interval", "Agreed", "Chance", "Sources"], rows)
    findings = [_agreement(first)] if (first := analysis["kappa"]["first"]) else []
    title = "Agreement between annotators"
    return Section("kappa", title, note, table=table, findings=findings) if rows else None


def _agreement(row: dict[str, Any]) -> str:
    sure = "" if row["low"] is None else f" (95% interval {_between(row['low'], row['high'])})"
    return (
        f"Two annotators put the same candidate first {percent(row['observed'])} of the time, "
        f"where guessing would give {percent(row['chance'])}: a kappa of "
        f"{fixed(row['kappa'])}{sure}."
    )


def _by_agreement(analysis: Analysis) -> Section | None:
    if not analysis["by_agreement"] or not analysis["methods"]:
        return None
    rows = [
        [
            f"{level['level'].capitalize()} ({percent(level['from'])}–{percent(level['to'])})",
            votes,
            f"{level['sources']:,}",
            *(f"{fixed(r[key]['ratio'])} ({percent(r[key]['share'])})" for r in level["votes"]),
        ]
        for key, votes in (("first", "First choices"), ("all", "All votes"))
        for level in analysis["by_agreement"]
    ]
    note = (
        "Times chance, with the share of votes, among sources grouped by how often two "
        "annotators give the same first place."
    )
    table = ResultTable(
        ["Agreement", "Votes", "Sources", *map(label, analysis["methods"])], rows, 2
    )
    return Section("by-agreement", "Votes by level of agreement", note, table=table)


def _time(analysis: Analysis) -> Section | None:
    if not (time := analysis["time"]):
        return None
    note = f"The median answer took {fixed(time['median_seconds'], 1)} seconds."
    if time["spearman"] is not None:
        note += (
            f" Over {time['sources']:,} sources, Spearman's correlation of agreement with median "
            f"time is {fixed(time['spearman'])} (p: {p_value(time['p'])})."
        )
    agreement = {"field": "agreement", "type": "quantitative", "title": "Agreement on first place"}
    seconds = {"field": "seconds", "type": "quantitative", "title": "Median seconds"}
    chart: Spec = {
        "data": {"values": time["points"]},
        "mark": {"type": "circle", "opacity": 0.4},
        "encoding": {
            "x": agreement | {"scale": {"domain": [0, 1], "padding": 8}, "axis": {"format": ".0%"}},
            "y": seconds,
            "tooltip": [{"field": "source", "title": "Source"}, agreement, seconds],
        },
    }
    return Section("time", "Time against agreement", note, chart if time["points"] else None)


def _annotators(analysis: Analysis) -> Section:
    people = analysis["annotators"]
    bars = [
        {"answers": f"{bar['from']:,}–{bar['to']:,}" if bar["to"] > 1 else "1"} | bar
        for bar in people["histogram"]
    ]
    answers = {"field": "answers", "type": "ordinal", "sort": None, "title": "Answers given"}
    chart: Spec = {
        "data": {"values": bars},
        "mark": {"type": "bar"},
        "encoding": {
            "x": answers | {"axis": {"labelAngle": 0, "labelOverlap": True}},
            "y": {
                "field": "annotators",
                "type": "quantitative",
                "title": "Annotators",
                "axis": {"tickMinStep": 1},
            },
        },
    }
    note = (
        f"Annotators: {people['count']:,}. Answers each: {people['fewest']:,} at least, "
        f"{people['most']:,} at most, and a median of {people['median']:,g}."
    )
    return Section("annotators", "Answers per annotator", note, chart)


def _totals(methods: list[dict[str, Any]], count: str) -> str:
    totals = ", ".join(f"{label(row['method'])} {row[count]:,}" for row in methods)
    return f"In all: {totals}. The {EXAMPLES_EACH} clearest of each are shown."


def _wins(analysis: Analysis) -> Section | None:
    rows = [
        [label(method["method"]), row["source"], row["candidate"], f"{row['answers']:,}"]
        for method in analysis["unanimous"]
        for row in method["wins"][:EXAMPLES_EACH]
    ]
    note = "Candidates that one method alone chose, and that every annotator put first. "
    table = ResultTable(["Method", "Source", "Candidate", "Answers"], rows, text_columns=3)
    note += _totals(analysis["unanimous"], "win_count")
    return Section("table-3", "Unanimous wins", note, table=table) if rows else None


def _rejections(analysis: Analysis) -> Section | None:
    measures = [method for method in analysis["unanimous"] if method["method"] != CONTROL]
    rows = [
        [
            label(method["method"]),
            row["source"],
            row["candidate"],
            row["favourite"],
            f"{row['favourite_firsts']:,} of {row['answers']:,}",
        ]
        for method in measures
        for row in method["rejections"][:EXAMPLES_EACH]
    ]
    note = (
        "Candidates that one method alone chose and nobody placed, where most annotators put "
        f"another method's candidate first. {_totals(measures, 'rejection_count')}"
    )
    table = ResultTable(
        ["Method", "Source", "Rejected", "Favourite", "Firsts"], rows, text_columns=4
    )
    return Section("table-4", "Unanimous rejections", note, table=table) if rows else None


def _effects(analysis: Analysis) -> Section | None:
    rows = [
        [
            label(row["name"]) if row["name"] in analysis["methods"] else row["name"].capitalize(),
            fixed(row["estimate"]),
            fixed(row["se"]),
            _between(row["low"], row["high"]),
            p_value(row["p"]),
        ]
        for row in analysis["effects"]
    ]
    baseline = "a random control" if CONTROL in analysis["methods"] else "the method not listed"
    note = (
        f"Log-odds of being ranked higher than {baseline}, or than the top of the screen, in a "
        "rank-ordered logit. "
        "Standard errors are clustered by annotator, by source and by candidate."
    )
    table = ResultTable(["Effect", "Estimate", "SE", "95% interval", "p"], rows)
    return (
        Section("effects", "Effects of method and screen position", note, table=table)
        if rows
        else None
    )


def _models(analysis: Analysis) -> Section | None:
    rows = [
        [m["name"].capitalize(), str(m["parameters"]), fixed(m["loglik"], 1), fixed(m["aic"], 1)]
        for m in analysis["models"]
    ]
    note = "These likelihoods treat answers as independent, so test with the tables above."
    table = ResultTable(["Model", "df", "logLik", "AIC"], rows)
    return (
        Section("models", "How well each model fits", note, table=table) if len(rows) > 1 else None
    )
