"""Results as figures and tables, laid out once for the page, the report and LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from common.charts import Spec, named_rows, quantity
from common.templatetags.workbench import MISSING, fixed, p_value
from phraselab.semantics.measures import LABELS

GREY = "#7d8894"
Row = Mapping[str, Any]  # of an analysis; an interval is under "low" and "high"


class Effect(TypedDict):
    """An estimate with its 95% interval, to be followed as answers accumulate."""

    name: str
    estimate: float
    low: float
    high: float


@dataclass
class ResultTable:
    """A table as the page, the report and LaTeX show it. `modeling.columns` makes one."""

    columns: list[str]
    rows: list[list[str]]  # already formatted, as plain text
    text_columns: int = 1  # the rest are numbers, and align right


@dataclass
class Section:
    """One part of the results, under its own heading."""

    key: str
    title: str
    note: str = ""  # how to read it, in a sentence or two
    chart: Spec | None = None
    table: ResultTable | None = None
    warnings: list[str] = field(default_factory=list)
    headline: bool = False  # its chart is also shown on the study's overview
    published: bool = False  # one of the tables under “As published”, which are no tests to rely on
    findings: list[str] = field(default_factory=list)  # what it shows, in sentences that lead it
    code: str = ""  # a script, shown folded


def filled(sections: Iterable[Section | None]) -> list[Section]:
    """The sections that have something to show: not None, nor one whose table has no rows."""
    return [each for each in sections if each and (each.table is None or each.table.rows)]


def effect_of(name: str, row: Row, key: str = "estimate", unit: float = 1) -> Effect:
    """So many units of the row's figure under `key`, and of its interval."""
    low, high = (end and end * unit for end in (row["low"], row["high"]))
    return {"name": name, "estimate": row[key] and row[key] * unit, "low": low, "high": high}


def between(row: Row, spell: Callable[[Any], str] = fixed, prefix: str = "") -> str:
    """The row's interval as "low to high", or a dash. `prefix` stands before those two keys."""
    low, high = row.get(f"{prefix}low"), row.get(f"{prefix}high")
    return MISSING if low is None else f"{spell(low)} to {spell(high)}"


def has_intervals(rows: Iterable[Row]) -> bool:
    """Whether there were answers enough to give any of the rows an interval."""
    return any(row["low"] is not None for row in rows)


def with_interval(row: Row, key: str) -> str:
    """The row's figure under `key`, followed by its interval if it has one, for a sentence."""
    return fixed(row[key]) + f" (95% interval {between(row)})" * (row["low"] is not None)


def p_clause(value: float) -> str:
    """A p-value for a sentence: "p = 0.0312" or "p < 0.0001"."""
    p = p_value(value)
    return f"p {p}" if p.startswith("<") else f"p = {p}"


def histogram(bars: Sequence[Row], x: Spec, end: str, y: Spec) -> Spec:
    """Bars that reach from the field of `x` to the field `end`."""
    return {
        "data": {"values": bars},
        "mark": {"type": "bar", "binSpacing": 2},
        "encoding": {"x": x | {"bin": "binned"}, "x2": {"field": end}, "y": y},
    }


def reference_line(axis: str, value: float) -> Spec:
    """A chart layer with a dashed line at this value of the x or y axis."""
    return {
        "data": {"values": [{}]},
        "mark": {
            "type": "rule",
            "color": GREY,
            "strokeDash": [3, 3],
            "tooltip": None,
            "aria": False,
        },
        "encoding": {axis: {"datum": value, "type": "quantitative"}},
    }


def _tooltip(*leading: Spec) -> list[Spec]:
    numbers = ("estimate", "low", "high")
    return [*leading, *({"field": n, "type": "quantitative", "format": ".3~g"} for n in numbers)]


def interval_chart(effects: list[Effect], *, axis: str, reference: float | None = 0) -> Spec:
    """A row for each estimate, with its interval."""
    names, height = named_rows([effect["name"] for effect in effects])
    shared = {
        "y": {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": names},
        "tooltip": _tooltip({"field": "name"}),
    }
    scale = {
        "type": "quantitative",
        "title": textwrap.wrap(axis, 28),
        "scale": {"zero": False},
        "axis": {"tickCount": 6},
    }
    return {
        "height": height,
        "data": {"values": effects},
        "layer": [
            *([] if reference is None else [reference_line("x", reference)]),
            {
                "mark": {"type": "rule", "strokeWidth": 2},
                "encoding": shared | {"x": {"field": "low", **scale}, "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "size": 70, "opacity": 1},
                "encoding": shared | {"x": {"field": "estimate", **scale}},
            },
        ],
    }


def history_chart(points: list[dict], *, name: str) -> Spec:
    """One effect against the number of judgments that it was estimated from."""
    shared = {
        "x": quantity("judgments", "Judgments"),
        "tooltip": _tooltip({"field": "judgments", "type": "quantitative", "format": ","}),
    }
    scale = {"type": "quantitative", "title": name}
    return {
        "data": {"values": points},
        "layer": [
            reference_line("y", 0),
            {
                "mark": {"type": "area", "opacity": 0.2},
                "encoding": shared | {"y": {"field": "low", **scale}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "rule", "opacity": 0.4},
                "encoding": shared | {"y": {"field": "low", **scale}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "line", "point": True},
                "encoding": shared | {"y": {"field": "estimate", **scale}},
            },
        ],
    }


def notes(analysis: Mapping[str, Any]) -> list[str]:
    """The analysis's messages, with each measure named as the tables name it."""
    return [
        re.sub(r"\w+_\w+|langmod", lambda name: LABELS.get(name[0], name[0]), message)
        for message in analysis.get("messages", [])
    ]


def settings_in_words(analysis: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The settings that an analysis was made with, as text for the report."""

    def in_words(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(LABELS.get(str(name), str(name)) for name in value) or "none"
        return str(value)

    settings = analysis.get("settings") or {}
    return [(name.replace("_", " "), in_words(value)) for name, value in settings.items()]
