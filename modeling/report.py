"""One self-contained HTML file: methods, figures, tables and their LaTeX."""

from base64 import b64encode
from collections.abc import Callable

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from common.charts import Spec, render, themed
from common.side_process import in_side_process
from common.static_files import static_text
from experiments.models import State, Study
from modeling.ethics.departures import departure_sections
from modeling.freshness import is_current, is_interim, latest_result
from modeling.judges.sections import judge_sections
from modeling.latex import latex_table
from modeling.methods.text import methods_text
from modeling.own_models.sections import titled_sections
from modeling.presentation import notes, settings_in_words
from modeling.task_interface import methods_writer, presenter
from phraselab.errors import InputError


def draw_aside(spec: Spec, kind: str) -> bytes:
    """Draw a chart in the side process, which keeps the web process light."""
    return in_side_process(render, spec=spec, kind=kind)


def write_report(study: Study, draw: Callable[[Spec, str], bytes] = draw_aside) -> str:
    """The report of the study's latest result."""
    result = latest_result(study)
    if result is None or not result.judgments:
        raise InputError("There is nothing to report until answers have been analysed.")
    if not (current := is_current(study)) and study.state == State.CLOSED:
        raise InputError("The final results are still being computed. Try again in a moment.")
    task, interim = presenter(study), is_interim(study, result)
    caveats = ["Simulated answers." * study.simulated, "Interim results." * interim]
    sections = [
        {
            "section": section,
            # As an image, in which nothing can run.
            "image": section.chart and b64encode(draw(themed(section.chart), "svg")).decode(),
            "latex": latex_table(section, " ".join(filter(None, caveats))),
        }
        for section in [
            *departure_sections(study),
            *task.sections(result.analysis),
            *titled_sections(study),
            *judge_sections(result.analysis),
        ]
    ]
    style = static_text("css/workbench.css")
    context = {
        "study": study,
        "result": result,
        "interim": interim,
        "current": current,
        "methods": methods_text(study, result),
        "citations": methods_writer(study).CITATIONS,
        "sections": sections,
        "notes": notes(result.analysis),
        "analysis_settings": settings_in_words(result.analysis),
        "style": mark_safe(style),
    }
    return render_to_string("modeling/report.html", context)
