"""The figures of a rating study."""

from collections.abc import Sequence

from common.charts import Spec, named_rows, quantity
from modeling.presentation import Row

SLIDER_BINS = 10
MOST_UPRIGHT_LABELS = 6


def rating_axis(scale: Row) -> Spec:
    """An axis that spans the whole scale."""
    whole = {"type": "quantitative", "scale": {"domain": [scale["low"], scale["high"]]}}
    if scale["kind"] == "yes-no":
        return whole | {"title": "Share of yes", "axis": {"format": ".0%", "tickCount": 5}}
    ticks = {"tickMinStep": 1, "tickCount": min(scale["high"] - scale["low"], 10), "format": "d"}
    return whole | {"title": "Mean rating", "axis": ticks}


def interaction_plot(rows: Sequence[Row], factors: Row, axis: Spec, keys: tuple[str, ...]) -> Spec:
    """Conditions' means with intervals: the first factor across, and the second in colour.

    `keys` name each row's mean and the ends of its interval.
    """
    names = list(factors) or ["condition"]
    across = [names[0], *names[2:]]
    values = []
    for row in rows:
        level = {name: levels[row["condition"]] for name, levels in factors.items()} or row
        values.append(
            dict(zip(("mean", "low", "high"), (row[key] for key in keys), strict=True))
            | {"condition": row["condition"], "x": " · ".join(level[name] for name in across)}
            | {"colour": level[names[1]] if names[1:] else ""}
            | {"panel": " ".join(level[name] for name in names[2:])}
        )
    values.sort(key=lambda value: value["panel"])
    angle = 0 if len({value["x"] for value in values}) <= MOST_UPRIGHT_LABELS else -40
    x = {"field": "x", "type": "nominal", "sort": None, "title": " · ".join(across)}
    numbers = [{"field": key, "format": ".2f"} for key in ("mean", "low", "high")]
    shared: Spec = {
        "x": x
        | {"axis": {"labelAngle": angle}, "scale": {"paddingInner": 0.9, "paddingOuter": 0.3}},
        "tooltip": [{"field": "condition"}, *numbers],
    }
    mean = {"y": {"field": "mean", **axis}}
    layers = [
        {
            "mark": {"type": "rule", "strokeWidth": 2},
            "encoding": {"y": {"field": "low", **axis}, "y2": {"field": "high"}},
        },
        {"mark": {"type": "point", "filled": True, "size": 90, "opacity": 1}, "encoding": mean},
    ]
    if names[1:]:
        second = {"field": "colour", "type": "nominal", "sort": None}
        shared |= {"color": second | {"legend": {"title": names[1]}}, "xOffset": second}
        layers.insert(0, {"mark": "line", "encoding": mean | {"detail": {"field": "panel"}}})
    return {"height": 280, "data": {"values": values}, "encoding": shared, "layer": layers}


def distribution_chart(rows: Sequence[Row], names: list[str], scale: Row) -> Spec:
    """For each condition, the share of its answers on each point of the scale."""
    size = scale["high"] - scale["low"] + 1
    bins = min(size, SLIDER_BINS) if scale["kind"] == "slider" else size
    spans = [range(size * k // bins, size * (k + 1) // bins) for k in range(bins)]
    labels = ["–".join(dict.fromkeys(str(scale["low"] + s[end]) for end in (0, -1))) for s in spans]
    labels = ["no", "yes"] if scale["kind"] == "yes-no" else labels
    values = [
        {"name": name, "rating": label, "place": span[0]}
        | {"share": sum(row["counts"][point] for point in span) / row["answers"]}
        for name, row in zip(names, rows, strict=True)
        for label, span in zip(labels, spans, strict=True)
    ]
    axis, height = named_rows(names)
    colours = {"domain": labels, "scheme": {"name": "brownbluegreen", "extent": [0.05, 0.95]}}
    legend = {"columns": {"expr": "width < 450 ? 4 : 0"}}  # a phone has no room for one row
    share = quantity("share", "Share of answers")
    return {
        "height": height,
        "data": {"values": values},
        "mark": {"type": "bar", "stroke": "#8884", "strokeWidth": 0.5},
        "encoding": {
            "y": {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": axis},
            "x": share | {"axis": {"format": ".0%", "tickCount": 5}, "scale": {"domain": [0, 1]}},
            "color": {"field": "rating", "type": "ordinal", "scale": colours, "legend": legend},
            "order": {"field": "place"},
            "tooltip": [{"field": "name"}, {"field": "rating"}, share | {"format": ".0%"}],
        },
    }


def items_chart(items: Sequence[Row], names: list[str], scale: Row) -> Spec:
    """A mark for each text's mean, in the row of its condition."""
    axis, height = named_rows(list(dict.fromkeys(names)))
    values = [
        {"name": name, "item": item["item"], "text": item["text"][:120], "mean": item["mean"]}
        for name, item in zip(names, items, strict=True)
    ]
    return {
        "height": height,
        "data": {"values": values},
        "mark": {"type": "circle", "size": 60, "opacity": 0.45},
        "encoding": {
            "y": {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": axis},
            "x": {"field": "mean", **rating_axis(scale)},
            "tooltip": [{"field": "item"}, {"field": "text"}, {"field": "mean", "format": ".2f"}],
        },
    }
