"""Pictures of the task, which need no browser on the server.

Each is the annotators' own page, with its styles and scripts inside it, stopped at one screen. The
reader's browser draws it in a frame that takes no input.
"""

from dataclasses import dataclass

from django.template.loader import render_to_string, select_template
from django.utils.safestring import mark_safe

from common.static_files import script_address, static_text
from experiments.changes import real_items
from experiments.models import Study
from judgments.api.replies import shown_content
from judgments.views import page_context


@dataclass(frozen=True)
class Picture:
    """One screen, as a page of its own."""

    caption: str
    device: str  # phone or computer
    page: str


def pictures_of(study: Study) -> list[Picture]:
    """A real question on a computer, and the screens that lead to it on a phone."""
    context, task = page_context(study), study.task_app
    item = real_items(study).order_by("pk").first()
    screens = [("consent", "Consent", "phone")]
    if context["screening"] or context["optional"]:
        screens.append(("about", "Questions about the person", "phone"))
    screens.append(("instructions", "Instructions", "phone"))
    setup = context["setup"] | {"widget": script_address(f"{task.label}/widget.js")}
    if item:
        screens = [("trial", "A question", "computer"), *screens, ("trial", "A question", "phone")]
        setup["trial"] = shown_content(item.source, item.options, item.details)
    setup["length"] = study.protocol.session_length
    styles = map(static_text, ["annotate/page.css", f"{task.label}/widget.css"])
    context |= {
        "frame": select_template(task.templates("annotate/page.html")),
        "style": mark_safe("".join(styles)),
        "script": script_address("ethics/picture.js"),
    }
    pictures = []
    for screen, caption, device in screens:
        context["setup"] = setup | {"screen": screen}
        page = render_to_string("ethics/picture.html", context)
        pictures.append(Picture(f"{caption}, on a {device}", device, page))
    return pictures
