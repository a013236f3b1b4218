import html
import re
from xml.etree import ElementTree

import pytest
from django.template import engines

from common.charts import named_rows, render, themed

SPEC = {
    "data": {"values": [{"word": "</script>", "count": 2}]},
    "mark": "bar",
    "encoding": {"y": {"field": "word"}, "x": {"field": "count", "type": "quantitative"}},
}


@pytest.fixture
def chart_form():
    page = engines["django"].from_string("{% chart spec 'Counts' %}").render({"spec": SPEC})
    assert "</script>" not in page
    return {k: html.unescape(v) for k, v in re.findall(r'hidden" name="(\w+)" value="(.*?)"', page)}


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<svg"), ("pdf", b"%PDF")])
def test_a_chart_downloads(signed_in, chart_form, kind, start):
    response = signed_in.post("/charts/file/", chart_form | {"kind": kind})
    assert response.content.startswith(start)
    assert f"counts.{kind}" in response["Content-Disposition"]


def test_a_chart_that_the_server_did_not_draw_is_refused(signed_in, chart_form):
    altered = chart_form | {"kind": "svg", "spec": chart_form["spec"].replace("2", "3")}
    assert signed_in.post("/charts/file/", altered).status_code == 400


def test_long_names_are_drawn_whole():
    names = [f"PARAPHRASE_MULTILINGUAL_MINI_{n} over «ж\\\"'» RANDOM" for n in (1, 2)]
    axis, height = named_rows(names)
    for y in ({"axis": axis}, {}):
        spec = {
            "height": height,
            "data": {"values": [{"name": name} for name in names]},
            "mark": "point",
            "encoding": {"y": {"field": "name", "title": None, **y}},
        }
        drawn = ElementTree.fromstring(render(themed(spec), "svg")).findall(".//{*}text")
        labels = ["".join(label.itertext()).replace(" ", "") for label in drawn]
        assert labels == [name.replace(" ", "") for name in names]
