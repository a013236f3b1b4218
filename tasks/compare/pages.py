"""The design page of a study that compares systems."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from common.listing import Listing
from experiments.access import study_view
from experiments.changes import Outcome, is_frozen, log_outcome, real_items
from experiments.design.sensitive import with_sensitive_words
from experiments.models import Kind, Study
from experiments.pages.replies import attempt, only_for, render_design
from experiments.storage.bulk import id_list
from judgments.monitor.tables import ITEMS
from tasks.compare.apps import KEY
from tasks.compare.census import count_outputs, count_systems, self_naming
from tasks.compare.design import falling_behind
from tasks.compare.outputs import drop_system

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
    rows, show = study.outputs.all(), request.GET.get("show", "")
    if show == "empty":
        rows = rows.filter(text="")
    elif show == "named":
        rows = rows.filter(pk__in=id_list(self_naming(study)))
    elif show == "sensitive":
        rows = with_sensitive_words(study, rows)
    elif show == "struck":
        rows = rows.filter(struck=True)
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


@study_view()
@require_POST
def drop(request: HttpRequest, study: Study) -> HttpResponse:
    """Take a whole system out of the design."""
    only_for(study, KEY)

    def change() -> Outcome:
        outcome = drop_system(study=study, name=request.POST.get("name", ""))
        return log_outcome(study, request.user, outcome)

    return attempt(request, study, "study-design", change)
