"""The latest analysis item by item, and participant by participant."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from common.listing import Listing
from experiments.access import study_view
from experiments.models import Study
from experiments.pages.replies import only_for
from phraselab.design.rating.sets import natural
from tasks.rating.apps import KEY
from tasks.rating.models import Breakdown
from tasks.rating.results import rows_of

Row = dict[str, Any]


def breakdown(study: Study, by: str) -> list[Row]:
    """The rows by `items` or by `participants`."""
    rows = rows_of(Breakdown.objects.filter(study=study).values_list(by, flat=True).first() or {})
    if by == "items":
        return sorted(rows, key=lambda r: (r["set"], natural(r["item"]), natural(r["condition"])))
    people = study.annotators.defer("hand", "training")
    present = {person.pseudonym: person for person in people}
    return [
        row | {"id": person.pk, "list": person.list_number or None, "flags": person.flag_labels}
        for row in rows
        if (person := present.get(row["participant"]))
    ]


@study_view()
@require_GET
def breakdown_page(request: HttpRequest, study: Study, by: str) -> HttpResponse:
    """A table that can be searched and sorted."""
    only_for(study, KEY)
    rows: Any = breakdown(study, by)
    present = {name for row in rows for name, value in row.items() if value not in (None, "")}
    if words := request.GET.get("q", "").strip().casefold():
        rows = [row for row in rows if words in row.get("text", row.get("participant")).casefold()]
    sort = request.GET.get("sort", "")
    if (key := sort.removeprefix("-")) in present:
        known = [row for row in rows if row[key] is not None]
        known.sort(key=lambda row: row[key], reverse=sort != key)
        rows = known + [row for row in rows if row[key] is None]
    context = {"study": study, "listing": Listing(request, rows), "present": present}
    return render(request, f"rating/by_{by}.html", context)
