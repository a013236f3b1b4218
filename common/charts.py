"""Charts are plain Vega-Lite dicts: the browser draws them, and vl-convert makes the files."""

import gzip
import json
import textwrap
from pathlib import Path
from typing import Any

from phraselab.atomic import replacing

Spec = dict[str, Any]

# Mid-tones that read on both the light and the dark page.
PALETTE = ["#1f8a80", "#d9772b", "#6f74d8", "#c7508c", "#8a9a2f", "#7d8894"]
THEME = {
    "font": "sans-serif",
    "view": {"stroke": None},
    "mark": {"color": PALETTE[0], "tooltip": True},
    "rule": {"color": PALETTE[0]},
    "range": {"category": PALETTE},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": "#e6e6e2",
        "domain": False,
        "ticks": False,
        "labelLimit": 0,  # a name that is cut short may look like another
        "labelPadding": 6,
        "titlePadding": 10,
    },
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "labelLimit": 0},
}
FILE_WIDTH = 560
LABEL_LETTERS, LABEL_LINE = 22, 13  # a line of a row's name, and its height in pixels


def quantity(field: str, title: str, **more: Any) -> Spec:
    """The encoding of a numeric field, with any further Vega-Lite properties."""
    return {"field": field, "type": "quantitative", "title": title, **more}


def named_rows(names: list[str]) -> tuple[Spec, int]:
    """The y axis and the height of a chart with a row for each name. Long names wrap."""
    spaced = (textwrap.wrap(name.replace("_", "_ "), LABEL_LETTERS) for name in names)
    wrapped = [[line.replace("_ ", "_") for line in each] for each in spaced]  # _ may end a line
    lines = f"{json.dumps(wrapped)}[indexof({json.dumps(names)}, datum.value)]"
    centred = {"expr": f"(1 - length({lines})) * {LABEL_LINE / 2}"}
    axis = {"labelExpr": lines, "labelLineHeight": LABEL_LINE, "labelOffset": centred}
    return axis, max(LABEL_LINE * (1 + max(map(len, wrapped), default=1)) * len(names), 110)


def themed(spec: Spec) -> Spec:
    """The chart with our look, and a size unless it has its own."""
    return {"width": FILE_WIDTH, "height": 220, "config": THEME} | spec


def render(spec: Spec, kind: str) -> bytes:
    """An "svg" or "pdf" file. Too heavy for the web process: call it through `in_side_process`."""
    import vl_convert

    if kind == "pdf":
        return vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


def write_browser_bundle(path: str) -> None:
    """Store the script that draws charts in a browser, compressed."""
    import vl_convert

    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    with replacing(Path(path)) as partial:
        partial.write_bytes(gzip.compress(bundle.encode()))
