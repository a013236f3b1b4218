"""The leaderboard as findings, figures and tables."""

from typing import Any

from common.charts import PALETTE, Spec, quantity
from common.phrasing import counted, listed
from common.templatetags.workbench import percent
from modeling.columns import P, TableColumn, interval, number, share, table_of, whole, words
from modeling.presentation import (
    Effect,
    ResultTable,
    Row,
    Section,
    effect_of,
    interval_chart,
    with_interval,
)

Analysis = dict[str, Any]
MOST_NAMED = 5  # systems in a sentence
MOST_IN_MATRIX = 10  # as a table; the figure takes more
MOST_IN_FIGURE = 60
MOST_PARTS = 6  # values of a column that get a figure and sentences
AXIS = "Score in log-odds (95% interval)"
SYSTEM, SCORE, PROMPTS = (
    words("System", "system"),
    number("Score", "score"),
    whole("Prompts", "prompts"),
)
RATE_INTERVAL = interval(percent, "win_")


def effects(analysis: Analysis) -> list[Effect]:
    """The systems' scores."""
    return _estimates([row for row in analysis["systems"] if row["low"] is not None])


def sections(analysis: Analysis) -> list[Section]:
    """The leaderboard first, and then what qualifies it."""
    if not analysis["judgments"]:
        return []
    found = [_leaderboard(analysis), _win_rates(analysis), _gaps(analysis)]
    found += [_by(n, *each) for n, each in enumerate(analysis["by"].items(), 1)]
    found += [_between(n, *each) for n, each in enumerate(analysis["between"].items(), 1)]
    return [*filter(None, [*found, _biases(analysis), _equal_length(analysis)])]


def _estimates(systems: list[Row]) -> list[Effect]:
    return [effect_of(row["system"], row, "score") for row in systems]


def _chart(estimates: list[Effect]) -> Spec:
    """Many systems get a line each, however long their names."""
    chart = interval_chart(estimates, axis=AXIS)
    if len(estimates) > MOST_IN_MATRIX:
        chart["height"] = 18 * len(estimates)
        for layer in chart["layer"][1:]:
            layer["encoding"]["y"]["axis"] = {"labelLimit": 200}
    return chart


def _ranks(row: Row) -> str:
    low, high = row["rank_low"], row["rank_high"]
    return str(low) if low == high else f"{low}–{high}"


def _rate(row: Row) -> str:
    """A win rate in a sentence."""
    within = "" if row["low"] is None else f" (95% interval {RATE_INTERVAL.cell(row)})"
    return f"{percent(row['win_rate'])} of the time{within}"


def _who_leads(systems: list[Row]) -> str:
    best, score = systems[0], with_interval(systems[0], "score")
    contenders = [row["system"] for row in systems if row["rank_low"] == 1]
    if len(contenders) == 1:
        return f"{best['system']} is ahead of every other, with a score of {score}."
    if len(contenders) == len(systems):
        doubt = "no other can yet be ruled out as the best"
    elif len(contenders) > MOST_NAMED:
        doubt = f"{len(contenders) - 1} others could still be the best"
    else:
        doubt = f"{listed(contenders[1:])} could still be the best"
    return f"{best['system']} has the highest score, {score}, but {doubt}."


def _standings(systems: list[Row], name: str) -> ResultTable:
    return table_of(
        systems,
        *(words(name, "system"), whole("Rank", "rank"), TableColumn("Rank range", _ranks)),
        *(SCORE, interval(), share("Win rate", "win_rate", 0)),
        *(whole("Wins", "wins"), whole("Ties", "ties"), whole("Losses", "losses"), PROMPTS),
    )


def _leaderboard(analysis: Analysis) -> Section:
    systems, gap = analysis["systems"], analysis["gaps"][0]
    findings = [
        _who_leads(systems),
        f"On a new prompt it would beat {gap['worse']} {_rate(gap)}, counting a tie as half a win.",
    ]
    if gap["low"] is not None and gap["win_low"] > 0.5 and systems[1]["rank_low"] == 1:
        findings.append("That interval is for this pair alone; the ranks allow for every pair.")
    if len(systems) > 2:
        last = systems[-1]
        findings.append(f"{last['system']} comes last, at {with_interval(last, 'score')}.")
    note = (
        f"From {counted(analysis['prompts'], 'prompt')}. The average system scores 0. Intervals "
        "and rank ranges hold for new prompts and new annotators. The win rate is that expected "
        "against all the other systems alike."
    )
    if implied := analysis["implied_ties"]:
        note += f" Identical outputs were not shown, and count as {counted(implied, 'tie')}."
    chart, table = _chart(_estimates(systems)), _standings(systems, "System")
    return Section(
        "leaderboard", "Leaderboard", note, chart, table, headline=True, findings=findings
    )


def _win_rates(analysis: Analysis) -> Section:
    rates = analysis["win_rates"]
    names, note = (
        rates["systems"],
        "How often the row's system beat the column's, a tie being half.",
    )
    table = None
    if len(names) <= MOST_IN_MATRIX:
        rows = [
            [f"{rank}. {name}", *map(percent, observed)]
            for rank, (name, observed) in enumerate(zip(names, rates["observed"], strict=True), 1)
        ]
        table = ResultTable(["System", *(f"vs {n}" for n in range(1, len(names) + 1))], rows)
    elif len(names) > MOST_IN_FIGURE:
        note += f" The best {MOST_IN_FIGURE} are shown; the data package has all."
    note += " Two systems that never met have no rate."
    return Section("win-rates", "Win rates", note, _matrix(rates), table)


def _matrix(rates: Row) -> Spec:
    names = [f"{n}. {name}" for n, name in enumerate(rates["systems"][:MOST_IN_FIGURE], 1)]
    cells = [
        {"system": name, "against": j + 1, "rate": rate, "answers": rates["answers"][i][j]}
        for i, name in enumerate(names)
        for j, rate in enumerate(rates["observed"][i][: len(names)])
        if rate is not None
    ]
    rate = quantity("rate", "Win rate")
    scale = {
        "domain": [0, 0.5, 1],
        "range": [PALETTE[1], "#d4d4cf", PALETTE[0]],
        "interpolate": "rgb",
    }
    return {
        "height": len(names) * (30 if len(names) <= MOST_IN_MATRIX else 14),
        "data": {"values": cells},
        "mark": {"type": "rect"},
        "encoding": {
            "y": {
                "field": "system",
                "type": "nominal",
                "sort": names,
                "title": None,
                "axis": {"labelLimit": 200},
            },
            "x": {
                "field": "against",
                "type": "ordinal",
                "title": "Against the system of this number",
                "axis": {"labelAngle": 0, "labelOverlap": True},
            },
            "color": rate | {"scale": scale, "legend": {"format": ".0%"}},
            "tooltip": [
                *({"field": name} for name in ("system", "against", "answers")),
                rate | {"format": ".0%"},
            ],
        },
    }


def _gaps(analysis: Analysis) -> Section:
    note = (
        "Each system against the next one down, by the model. Two systems can differ although "
        "their own intervals overlap. These p-values are not corrected; rank ranges are."
    )
    pair = words("System", "better"), words("Next", "worse")
    figures = share("Win rate", "win_rate", 0), RATE_INTERVAL, number("Lead", "estimate")
    table = table_of(analysis["gaps"], *pair, *figures, P)
    return Section("gaps", "Does one beat the next?", note, table=table)


def _by(place: int, column: str, parts: list[Row]) -> Section:
    rows = [{**row, "value": part["value"]} for part in parts for row in part["systems"]]
    ranks = TableColumn("Rank range", _ranks)
    table = table_of(rows, words(column, "value"), SYSTEM, ranks, SCORE, interval(), PROMPTS)
    note = "A leaderboard from each value's own prompts. A single prompt gives no interval."
    section = Section(f"by-{place}", f"By {column}", note, table=table)
    if len(parts) <= MOST_PARTS:
        section.findings = [f"{part['value']}: {_who_leads(part['systems'])}" for part in parts]
        section.chart = _grouped_chart(parts)
    return section


def _grouped_chart(parts: list[Row]) -> Spec:
    """Each system's row holds an interval for each value, in its own colour."""
    estimates = [
        effect | {"value": part["value"]}
        for part in parts
        for effect in _estimates(part["systems"])
    ]
    systems = list({each["name"]: each for each in estimates}.values())
    chart = _chart(systems)  # type: ignore[arg-type]
    chart["data"]["values"] = estimates
    chart["height"] = max(chart["height"], len(systems) * (12 + 9 * len(parts)))
    value = {"field": "value", "type": "nominal"}
    for layer in chart["layer"][1:]:
        layer["encoding"] |= {"color": value, "yOffset": value}
        layer["encoding"]["y"] = layer["encoding"]["y"] | {"scale": {"paddingInner": 0.3}}
    return chart


def _between(place: int, column: str, values: list[Row]) -> Section:
    note = (
        f"The values of “{column}” are ranked as if they were the systems, from the answers in "
        "which two different ones met."
    )
    chart, table = _chart(_estimates(values)), _standings(values, column)
    return Section(
        f"between-{place}", f"By {column}", note, chart, table, findings=[_who_leads(values)]
    )


def _biases(analysis: Analysis) -> Section:
    subjects = {
        "side": ("Shown first", "the output shown first (left, or on top)"),
        "length": ("Twice as long", "an output twice as long as the other"),
    }
    found = {names: analysis[key] for key, names in subjects.items() if analysis[key]}
    findings = [
        f"Between equal systems, {subject} wins {_rate(effect)}."
        for (_, subject), effect in found.items()
    ]
    crowd = f"{percent(analysis['tie_share'])} of the answers were ties."
    if analysis["agreement"] is not None:
        crowd += f" Two answers about one pair agreed {percent(analysis['agreement'])} of the time."
    remarks = [
        "No effect would be 50%. The scores allow for side, but not for length." * bool(found),
        "Sides were not swapped enough to show their effect." * (not analysis["side"]),
        "The effect of length needs texts that vary in length within a system."
        * (not analysis["length"]),
    ]
    rows = [effect | {"name": name} for (name, _), effect in found.items()]
    figures = share("Win rate", "win_rate"), RATE_INTERVAL, number("Log-odds", "estimate")
    table = table_of(rows, words("Output", "name"), *figures, P) if rows else None
    note = " ".join(filter(None, remarks))
    return Section(
        "biases", "Side, length and ties", note, table=table, findings=[*findings, crowd]
    )


def _equal_length(analysis: Analysis) -> Section | None:
    if not analysis["length"]:
        return None
    plain = {row["system"]: row["score"] for row in analysis["systems"]}
    rows = [row | {"plain": plain.get(row["system"])} for row in analysis["length"]["systems"]]
    note = (
        "The scores if all outputs were equally long. Where longer outputs really are better, "
        "this takes away credit that is due."
    )
    table = table_of(
        rows, SYSTEM, number("At equal length", "score"), interval(), number("As judged", "plain")
    )
    return Section("equal-length", "Scores at equal length", note, table=table)
