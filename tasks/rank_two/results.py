"""A rank-two analysis as findings, plots and tables."""

from typing import Any

from common.charts import Spec, quantity
from common.templatetags.workbench import fixed, percent
from modeling.columns import HOLM_P, P, TableColumn, interval, number, share, table_of, whole, words
from modeling.findings import Claim, as_wins, family_findings
from modeling.presentation import (
    Effect,
    ResultTable,
    Row,
    Section,
    between,
    effect_of,
    filled,
    interval_chart,
    p_clause,
    with_interval,
)
from phraselab.design.candidate_sets import CONTROL
from tasks.rank_two.methods import label

Analysis = dict[str, Any]
EXAMPLES_EACH = 5
VOTES = {"first": "First choices", "all": "All votes"}
METHOD, SOURCE = words("Method", "method", label), words("Source", "source")
KIND_OF_VOTES, SOURCES = words("Votes", "kind", VOTES.__getitem__), whole("Sources", "sources")


def effects(analysis: Analysis) -> list[Effect]:
    """The measures' effects in the model, for which zero means no better than the controls."""
    rows = [row for row in analysis.get("effects", []) if row["name"] in analysis["methods"]]
    return [effect_of(f"{label(row['name'])} (log-odds)", row) for row in rows]


def sections(analysis: Analysis) -> list[Section]:
    """The results page's tables and charts, in order."""
    if not analysis["judgments"]:
        return []
    parts = (_contrasts, _votes, _kappas, _by_agreement, _time, _annotators, _wins, _rejections)
    return filled(part(analysis) for part in (*parts, _effects, _models))


def _votes(analysis: Analysis) -> Section:
    rows = [row | row[kind] | {"kind": kind} for kind in VOTES for row in analysis["votes"]]
    charted = [row for row in rows if row["kind"] == "first" and row["low"] is not None]
    firsts = [effect_of(label(row["method"]), row, "ratio") for row in charted]
    note = (
        "Each method's share of the votes, over the share that guessing would give it. A candidate "
        "that two methods chose counts for both. Intervals allow for annotators, sources and "
        "candidates. Chance counts all of a method's candidates; Washtell's ratios imply that he "
        "counted one, which doubles them."
    )
    axis = "First choices, times chance (95% interval)"
    chart = interval_chart(firsts, axis=axis, reference=1) if firsts else None
    shares = share("Share", "share"), share("Chance", "chance")
    table = table_of(
        rows, METHOD, KIND_OF_VOTES, number("Times chance", "ratio"), interval(), *shares
    )
    findings = [
        f"Candidates from {each['name']} were put first {fixed(each['estimate'])} times as often "
        f"as guessing would (95% interval {between(each)})."
        for each in sorted(firsts, key=lambda each: -each["estimate"])
    ]
    title = "Votes for each method"
    return Section("table-2", title, note, chart, table, headline=True, findings=findings)


def _contrasts(analysis: Analysis) -> Section:
    pairs = sorted(
        analysis["contrasts"],
        key=lambda row: (CONTROL in (row["better"], row["worse"]), -row["estimate"]),
    )
    claims = [_preference(row) for row in pairs]
    note = (
        "The odds that people rank one method's candidate above another's, from a rank-ordered "
        "logit that allows for shared candidates and screen position. Holm's p corrects for the "
        "table's tests."
    )
    chart = interval_chart(
        [claim.effect for claim in claims], axis="% ranked higher (95% interval)", reference=50
    )
    odds = number("Odds", "odds"), number("Log-odds", "estimate"), interval()
    table = table_of(pairs, TableColumn("Comparison", _contest, is_text=True), *odds, P, HOLM_P)
    findings = family_findings(claims, noun="comparison", did="had a winner")
    title = "Does one method beat another?"
    return Section("contrasts", title, note, chart, table, headline=True, findings=findings)


def _contest(row: Row) -> str:
    return f"{label(row['better'])} over {label(row['worse'])}"


def _preference(row: Row) -> Claim:
    statement = (
        f"People ranked a candidate from {label(row['better'])} above one from "
        f"{label(row['worse'])} {{}} of the time"
    )
    return Claim(as_wins(_contest(row), row), statement, row, null=50, unit="%")


def _kappas(analysis: Analysis) -> Section:
    kappas, names = analysis["kappa"], {"first": "First choices", "both": "Both places alike"}
    rows = [kappas[kind] | {"name": name} for kind, name in names.items() if kappas[kind]]
    note = "Kappa over pairs of answers to the same source: 0 is guessing and 1 is full agreement."
    shares = share("Agreed", "observed"), share("Chance", "chance")
    table = table_of(
        rows, words("Votes", "name"), number("Kappa", "kappa"), interval(), *shares, SOURCES
    )
    section = Section("kappa", "Agreement between annotators", note, table=table)
    if first := kappas["first"]:
        section.findings = [
            f"Two annotators put the same candidate first {percent(first['observed'])} of the "
            f"time, where guessing would give {percent(first['chance'])}: a kappa of "
            f"{with_interval(first, 'kappa')}."
        ]
    return section


def _by_agreement(analysis: Analysis) -> Section | None:
    if not analysis["methods"]:
        return None
    rows = [
        [
            f"{level['level'].capitalize()} ({percent(level['from'])}–{percent(level['to'])})",
            votes,
            f"{level['sources']:,}",
            *(f"{fixed(r[key]['ratio'])} ({percent(r[key]['share'])})" for r in level["votes"]),
        ]
        for key, votes in VOTES.items()
        for level in analysis["by_agreement"] or ()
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
            f"time is {fixed(time['spearman'])} ({p_clause(time['p'])})."
        )
    agreement = quantity("agreement", "Agreement on first place")
    seconds = quantity("seconds", "Median seconds")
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
            "y": quantity("annotators", "Annotators", axis={"tickMinStep": 1}),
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


def _examples(methods: list[dict[str, Any]], kind: str) -> list[Row]:
    return [each | row for each in methods for row in each[kind][:EXAMPLES_EACH]]


def _wins(analysis: Analysis) -> Section:
    note = "Candidates that one method alone chose, and that every annotator put first. "
    note += _totals(analysis["unanimous"], "win_count")
    columns = METHOD, SOURCE, words("Candidate", "candidate"), whole("Answers", "answers")
    table = table_of(_examples(analysis["unanimous"], "wins"), *columns)
    return Section("table-3", "Unanimous wins", note, table=table)


def _rejections(analysis: Analysis) -> Section:
    measures = [method for method in analysis["unanimous"] if method["method"] != CONTROL]
    note = (
        "Candidates that one method alone chose and nobody placed, where most annotators put "
        f"another method's candidate first. {_totals(measures, 'rejection_count')}"
    )
    texts = SOURCE, words("Rejected", "candidate"), words("Favourite", "favourite")
    firsts = TableColumn("Firsts", "{favourite_firsts:,} of {answers:,}".format_map)
    table = table_of(_examples(measures, "rejections"), METHOD, *texts, firsts)
    return Section("table-4", "Unanimous rejections", note, table=table)


def _effects(analysis: Analysis) -> Section:
    methods = analysis["methods"]
    baseline = "a random control" if CONTROL in methods else "the method not listed"
    note = (
        f"Log-odds of being ranked higher than {baseline}, or than the top of the screen, in a "
        "rank-ordered logit. Standard errors are clustered by annotator, by source and by "
        "candidate."
    )
    names = words(
        "Effect", "name", lambda name: label(name) if name in methods else name.capitalize()
    )
    figures = number("Estimate", "estimate"), number("SE", "se"), interval()
    table = table_of(analysis["effects"], names, *figures, P)
    return Section("effects", "Effects of method and screen position", note, table=table)


def _models(analysis: Analysis) -> Section | None:
    if len(analysis["models"]) < 2:
        return None
    note = "These likelihoods treat answers as independent, so test with the tables above."
    fit = whole("df", "parameters"), number("logLik", "loglik", 1), number("AIC", "aic", 1)
    table = table_of(analysis["models"], words("Model", "name", str.capitalize), *fit)
    return Section("models", "How well each model fits", note, table=table)
