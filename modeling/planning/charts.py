"""A plan's figures against the number of judgments, with the study's own size marked."""

from typing import Any

from common.charts import PALETTE, Spec
from modeling.planning.models import Plan

SHARE = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}}


def plan_charts(plan: Plan) -> list[tuple[str, Spec]]:
    """Each chart with its title."""
    sizes, power = plan.sizes, {"power": "Power"}
    reliability = {"pooled_reliability": "Pooled score", "reliability": "Raw share"}
    unit = {"scale": {"domain": [0, 1]}, "axis": {"tickCount": 5}}
    return [
        ("Power", _lines(sizes, power, "Chance of a significant result", ".0%", SHARE)),
        ("Reliability of scores", _lines(sizes, reliability, "Reliability", ".2f", unit)),
        ("Time", _lines(sizes, {"hours": "Hours"}, "Hours to collect", ",.1f", {})),
        ("Cost", _lines(sizes, {"cost": "Cost"}, f"Cost in {plan.currency}", ",.2f", {})),
    ]


def _lines(
    sizes: list[dict[str, Any]], series: dict[str, str], title: str, digits: str, axis: Spec
) -> Spec:
    series = {key: label for key, label in series.items() if key in sizes[0]}
    values = [
        {"judgments": size["judgments"], "series": label, "value": size[key]}
        for size in sizes
        for key, label in series.items()
    ]
    planned = [{"judgments": size["judgments"]} for size in sizes if size["planned"]]
    x = {"field": "judgments", "type": "quantitative", "title": "Judgments"}
    y = {"field": "value", "type": "quantitative", "title": title}
    colour: Spec = {"field": "series", "type": "nominal", "sort": list(series.values())}
    if len(series) == 1:
        colour["legend"] = None
    rule = {"type": "rule", "strokeDash": [4, 4], "color": PALETTE[-1], "tooltip": None}
    return {
        "encoding": {"x": x | {"axis": {"format": ",d", "tickCount": 5, "grid": False}}},
        "layer": [
            {"data": {"values": planned}, "mark": rule},
            {
                "data": {"values": values},
                "mark": {"type": "line", "point": True},
                "encoding": {
                    "y": y | axis,
                    "color": colour,
                    "tooltip": [x | {"format": ","}, y | {"format": digits}],
                },
            },
        ],
    }
