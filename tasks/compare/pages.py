"""The design page of a study that compares systems."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from common.listing import Listing
from experiments.changes import is_frozen, real_items
from experiments.models import Kind, Study
from experiments.pages.design import materials_shown
from experiments.pages.replies import render_design
from experiments.storage.bulk import id_list
from judgments.monitor.tables import ITEMS
from tasks.compare.census import count_outputs, count_systems, self_naming
from tasks.compare.design import falling_behind

FILTERS = {
    "": "All",
    "empty": "Empty",
    "named": "Name their system",
    "sensitive": "Sensitive",
    "struck": "Struck out",
}


def design(request: HttpRequest, study: Study) -> HttpResponse:
    """The design in figures, its systems, and their outputs to review."""
    if not study.outputs.exists():
        return render_design(request, study, "outputs_empty", imported=is_frozen(study))
    rows, show = materials_shown(request, study, *FILTERS)
    if show == "empty":
        rows = rows.filter(text="")
    elif show == "named":
        rows = rows.filter(pk__in=id_list(self_naming(study)))
    pairs, search = real_items(study).count(), ["prompt", "system", "text"]
    return render_design(
        request,
        study,
        "outputs",
        listing=Listing(request, rows.order_by("prompt", "system"), search=search, per_page=30),
        show=show,
        filters=FILTERS,
        counts=count_outputs(study),
        systems=count_systems(study),
        pairs=pairs,
        wanted=pairs * study.overlap,
        warning=falling_behind(study),
    )


def item_list(request: HttpRequest, study: Study) -> HttpResponse:
    """The pairs in use, and those that only have answers, such as imported ones without texts."""
    pairs = study.items.filter(Q(retired=False) | Q(answered__gt=0), kind=Kind.REAL)
    pairs = pairs.order_by("retired", "pk")  # as an index has them, so nothing needs sorting
    listing = Listing(request, pairs, search=["source", "methods"], sorts=ITEMS.sorts)
    return render(request, "compare/items.html", {"study": study, "listing": listing})
