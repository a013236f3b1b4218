"""A study's pages, grouped as the work goes: design, launch, collect, results."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from experiments.design.interface import design_of
from experiments.models import Study
from experiments.pages.settings import page_name, sections_of

register = template.Library()


class PageLink(NamedTuple):
    """A link in a study's navigation."""

    title: str
    url: str


def stages(study: Study, *, can_edit: bool) -> dict[str, list[PageLink]]:
    """The pages that this study has, by stage. A stage opens on its first page."""
    design = design_of(study.task)
    names = {
        "Design": [
            *(design.tabs or [("study-design", f"{design.material_name.capitalize()}s")]),
            ("study-gold", "Gold"),
        ],
        "Launch": [
            ("study-launch", "Checklist and link"),
            *[("study-plan", "Plan")] * ("planning" in study.task_app),
            ("study-ethics", "Ethics"),
        ],
        "Collect": [
            ("study-overview", "Overview"),
            ("study-annotators", "Annotators"),
            ("study-items", "Items"),
            ("study-gold-health", "Gold health"),
            *[("study-payments", "Payments")] * can_edit,
        ],
        "Results": [
            ("study-results", "Findings"),
            *design.result_tabs,
            ("own-models", "Your own models"),
            ("study-files", "Export and import"),
        ],
        "Settings": [(page_name(key), each.title) for key, each in sections_of(study).items()],
    }
    links = {
        stage: [PageLink(title, reverse(name, args=[study.slug])) for name, title in pages]
        for stage, pages in names.items()
    }
    links["Settings"].append(PageLink("Team", reverse("team", args=[study.team_id])))
    return links


@register.inclusion_tag("experiments/_navigation.html", takes_context=True)
def study_navigation(context: Any, study: Study) -> dict[str, Any]:
    """The stages, and the pages of the one that holds the present page."""
    request = context["request"]
    found = stages(study, can_edit=getattr(request, "can_edit", False))
    above = [
        (stage, page)
        for stage, pages in found.items()
        for page in pages
        if request.path.startswith(page.url)
    ]
    stage, page = max(above, key=lambda place: len(place[1].url))
    return {"stages": found, "stage": stage, "pages": found[stage], "current": page}
