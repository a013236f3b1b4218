"""A best-worst analysis as findings, figures and tables."""

from typing import Any

from common.charts import quantity
from common.phrasing import counted, quoted
from common.templatetags.workbench import fixed
from modeling.columns import P, interval, number, share, table_of, whole, words
from modeling.presentation import (
    Effect,
    Section,
    effect_of,
    histogram,
    interval_chart,
    p_clause,
    with_interval,
)

Analysis = dict[str, Any]
SPLITS = {"answers": "Within tuples", "tuples": "By tuple", "annotators": "By annotator"}
LABEL_LETTERS, CELL_LETTERS = 40, 200
TEXTS = whole("Texts", "texts")


def effects(analysis: Analysis) -> list[Effect]:
    """The reliabilities, which show when more answers no longer help."""
    return [
        effect_of(f"Reliability, split {SPLITS[each['split']].lower()}", each, "value")
        for each in analysis.get("reliabilities", [])
    ]


def sections(analysis: Analysis) -> list[Section]:
    """The scores first, then how far to trust them."""
    if not analysis["judgments"]:
        return []
    parts = [_scores(analysis), _reliability(analysis), _spread(analysis)]
    parts += [_column(place, each) for place, each in enumerate(analysis["columns"], 1)]
    return [*filter(None, parts), _positions(analysis)]


def _short(text: str, letters: int = CELL_LETTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _scores(analysis: Analysis) -> Section:
    scores, summary = analysis["scores"], analysis["summary"]
    top, bottom, texts = scores[0], scores[-1], analysis["texts"]
    findings = [
        f"Of {counted(texts, 'text')}, {quoted(top['text'])} scores highest, at "
        f"{with_interval(top, 'pooled')}, and {quoted(bottom['text'])} lowest, at "
        f"{with_interval(bottom, 'pooled')}.",
        f"A typical score is known to within ±{fixed(summary['reach'])}. The interval lies above "
        f"zero for {counted(summary['above'], 'text')}, and below it for {summary['below']:,}.",
    ]
    note = (
        "Scores run from −1, always the worst, to 1, always the best. The counted score is times "
        "best less times worst, over times shown. The pooled score is the counted score to expect "
        "in the long run: it allows for the company that a text was in, and for chance."
    )
    if len(scores) < texts:
        note += f" These are the {len(scores) // 2} texts at each end; scores.csv has them all."
    named = [
        effect_of(f"{row['rank']:,}. {_short(row['text'], LABEL_LETTERS)}", row, "pooled")
        for row in scores
    ]
    chart = interval_chart(named, axis="Pooled score (95% interval)")
    table = table_of(
        scores,
        *(words("Rank", "rank", "{:,}".format), words("Text", "text", _short)),
        *(number("Pooled", "pooled"), interval(), number("Counted", "score")),
        *(whole("Shown", "shown"), whole("Best", "best"), whole("Worst", "worst")),
    )
    return Section("scores", "Scores", note, chart, table, headline=True, findings=findings)


def _reliability(analysis: Analysis) -> Section:
    section = Section("reliability", "Split-half reliability")
    if not (first := analysis["reliability"]):
        section.note = "Too few texts have been judged twice to split the answers into halves."
        return section
    section.findings = [
        f"Counted scores from two halves of the answers correlate at "
        f"{with_interval(first, 'value')} when {first['how']}. For all the answers together, that "
        f"implies {fixed(first['whole'])}."
    ]
    section.note = (
        f"Pearson's correlation over the texts that both halves hold, as the mean of "
        f"{first['splits']} random splits. A split within tuples is the one that papers usually "
        "report, but its halves see each text in the same company. A split by tuple also counts "
        "the luck of the design, and one by annotator people's own tastes. The last column is the "
        "Spearman-Brown step."
    )
    splits = analysis["reliabilities"]
    named = [effect_of(SPLITS[each["split"]], each, "value") for each in splits]
    section.chart = interval_chart(named, axis="Correlation between the halves (95% interval)")
    pearson = number("Pearson", "value"), interval()
    others = number("Spearman", "spearman"), number("All answers", "whole")
    names = words("Split", "split", SPLITS.__getitem__)
    section.table = table_of(splits, names, TEXTS, *pearson, *others)
    return section


def _spread(analysis: Analysis) -> Section | None:
    if len(analysis["scores"]) == analysis["texts"]:
        return None
    lower, median, upper = map(fixed, analysis["summary"]["quartiles"])
    x = quantity("from", "Pooled score", scale={"domain": [-1, 1]}, axis={"tickCount": 5})
    chart = histogram(analysis["histogram"], x, "to", quantity("texts", "Texts")) | {"height": 160}
    finding = f"Half the texts score between {lower} and {upper}, with a median of {median}."
    return Section("spread", "How the scores are spread", chart=chart, findings=[finding])


def _column(place: int, column: dict[str, Any]) -> Section:
    name = _short(column["name"], LABEL_LETTERS)
    section = Section(f"column-{place}", f"Scores by {name}")
    if "correlation" in column:
        section.findings = [
            f"Over {counted(column['texts'], 'text')}, counted scores correlate with "
            f"{quoted(name)} at {with_interval(column, 'correlation')}."
        ]
        section.note = "Pearson's correlation. Noise in the scores draws it towards zero."
        return section
    levels = column["levels"]
    top, bottom = levels[0], levels[-1]
    section.findings = [
        f"Texts whose {name} is {quoted(top['level'])} score highest, at "
        f"{with_interval(top, 'mean')} on average, and those with {quoted(bottom['level'])} "
        f"lowest, at {with_interval(bottom, 'mean')}."
    ]
    if column["p"] is not None:
        differ = "differ by more than" if column["p"] < 0.05 else "may differ only by"
        p = p_clause(column["p"])
        section.findings.append(f"The means {differ} chance (Welch's test, {p}).")
    section.note = (
        "The mean of the counted scores, with an interval for other texts of the same kind. Values "
        "that only one or two texts have are left out."
    )
    named = [effect_of(_short(row["level"]), row, "mean") for row in levels]
    section.chart = interval_chart(named, axis="Mean counted score (95% interval)")
    section.table = table_of(
        levels, words(name, "level", _short), TEXTS, number("Mean", "mean"), interval()
    )
    return section


def _positions(analysis: Analysis) -> Section:
    positions = analysis["positions"]
    most = max(positions, key=lambda row: abs(row["score"]))
    if most["p"] is None:
        finding = "There are too few answers to say whether position sways people."
    else:
        verdict = (
            "Position sways people" if most["p"] < 0.05 else "No position clearly sways people"
        )
        finding = (
            f"{verdict}: the largest effect is at position {most['position']}, which adds "
            f"{with_interval(most, 'score')} to a text's score."
        )
    note = (
        "A design that has each text equally often in every position cancels such a habit. The "
        "p-values have Holm's correction."
    )
    picks = words("Position", "position"), share("Best", "best"), share("Worst", "worst")
    table = table_of(positions, *picks, number("Effect", "score"), interval(), P)
    return Section("positions", "Position on the page", note, table=table, findings=[finding])
