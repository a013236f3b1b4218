"""Models as judges in figures, tables and sentences, each saying that it is about a model."""

from typing import Any

from common.phrasing import counted, quoted
from common.templatetags.workbench import MISSING, fixed, percent
from experiments.models import Study
from judgments.imported import Import
from modeling.presentation import Effect, ResultTable, Section, interval_chart

SAME = "Same answer"  # the measure of a task with one pick


def judge_sections(analysis: Any) -> list[Section]:
    """For each model, its agreement with people and then its biases."""
    return [
        section
        for number, judge in enumerate(analysis.get("judges", []), 1)
        for section in (_agreement(f"judge-{number}", judge), _bias(f"judge-{number}-bias", judge))
        if section.findings or section.table
    ]


def _percent(figure: Any) -> str:
    return _with_interval(figure, lambda value: percent(value, 1))


def _with_interval(figure: Any, spell: Any) -> str:
    if not figure:
        return MISSING
    if figure["low"] is None:
        return spell(figure["estimate"])
    return "{} ({} to {})".format(*(spell(figure[end]) for end in ("estimate", "low", "high")))


def _agreement(key: str, judge: Any) -> Section:
    name, rows = judge["model"], [row for row in judge["agreement"] if row["model"]]
    note = (
        f"A model, and no person, gave these {counted(judge['answers'], 'answer')} to "
        f"{counted(judge['items'], 'item')}; they are in no other result."
    )
    section = Section(key, f"Model as a judge: {name}", note)
    if not rows:
        section.findings = ["No person has answered these items yet."]
        return section
    first = rows[0]
    finding = (
        f"The model {name} agrees with a person {percent(first['model']['estimate'])} of the time"
    )
    if first["people"]:
        finding += f", and two people agree {percent(first['people']['estimate'])} of the time"
    else:
        section.warnings.append("People's agreement needs items that two of them have answered.")
    about = "" if first["measure"] == SAME else f", on {quoted(first['measure'])}"
    section.findings = [f"{finding}{about}."]
    section.note += (
        " The 95% intervals allow for other questions and annotators. The difference, in "
        "percentage points, is on the items that at least two people answered."
    )
    cells = [
        [
            *(row["measure"], _percent(row["model"]), _percent(row["people"])),
            _with_interval(row["difference"], lambda value: fixed(100 * value, 1)),
        ]
        for row in rows
    ]
    section.table = ResultTable(
        ["Agreement", "Model with a person", "Two people", "Difference"], cells
    )
    effects = [
        Effect(
            name=f"{row['measure']}: {who}",
            **{end: 100 * row[side][end] for end in ("estimate", "low", "high")},  # type: ignore[typeddict-item]
        )
        for row in rows
        for side, who in (("model", "model with a person"), ("people", "two people"))
        if row[side] and row[side]["low"] is not None
    ]
    if effects:
        section.chart = interval_chart(effects, axis="Agreement (%)", reference=None)
    return section


def _bias(key: str, judge: Any) -> Section:
    section = Section(key, f"Biases of the model {judge['model']}")
    if leniency := judge.get("leniency"):
        section.note = "The model's rating less a person's, with its 95% interval."
        section.table = ResultTable(
            ["Bias", "Points"], [["Rates higher by", _with_interval(leniency, fixed)]]
        )
    first, rows = judge.get("first_shown", {}), []
    if first.get("model"):
        rows.append(["Picks the option shown first", first["model"], first["people"]])
        section.note = (
            f"Without a liking for a side, the first option is picked {percent(first['chance'])} "
            "of the time, ties aside. People's figures are for the same items."
        )
        if not judge["consistency"]:
            section.warnings.append(
                "The model saw each item in one order only, so its liking for a side cannot be "
                "told from better options being on that side."
            )
    if judge.get("consistency"):
        rows.append(["Same answer in the other order", judge["consistency"], None])
    if ties := judge.get("ties"):
        rows.append(["Calls it a tie", ties["model"], ties["people"]])
    if rows:
        cells = [[name, *map(_percent, figures)] for name, *figures in rows]
        section.table = ResultTable(["Share of answers", "Model", "People"], cells)
    return section


def describe_judges(study: Study, analysis: Any) -> list[str]:
    """The methods text's sentences on where each model's answers came from."""
    records = study.imports.filter(state=Import.State.IMPORTED).order_by("number")
    sentences = []
    for judge in analysis.get("judges", []):
        sentences.append(
            f"The language model {judge['model']} gave {counted(judge['answers'], 'answer')} to "
            f"{counted(judge['items'], 'item')}."
        )
        sentences += map(_origin, records.filter(model=judge["model"]))
    closing = (
        "No model's answer was counted as a person's or entered any other analysis. Agreement is "
        "the chance that the model, or another annotator, gave the same answer to an item as an "
        "annotator; its intervals are clustered by question and by annotator."
    )
    return [*sentences, closing] if sentences else []


def _origin(record: Import) -> str:
    if not (asked := record.options.get("asked")):
        return (
            f"Answers were imported from {record.file}, so Phraselab has no record of their prompt."
        )
    temperature = asked["temperature"]
    heat = "its default temperature" if temperature is None else f"temperature {temperature:g}"
    words = (
        "instructions written for it" if asked["own_instructions"] else "the annotators' wording"
    )
    failed = record.options.get("unanswered")
    return (
        f"From {record.created_at:%Y-%m-%d}, {quoted(asked['model'])} was asked at "
        f"{asked['host']}, at {heat}, with {words}, one trial at a time"
        f"{'' if asked['briefing']['on_a_scale'] else ' and each in both orders'}."
        + (f" We got no usable answer for {counted(failed, 'trial')}." if failed else "")
    )
