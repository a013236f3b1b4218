"""Annotators, items and single answers."""

from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from common.listing import Listing
from common.phrasing import counted
from experiments.access import study_view
from experiments.design.recall import design_size
from experiments.models import Study
from experiments.protocol import SCREENING
from judgments.erasure import erase
from judgments.models import Annotator
from judgments.monitor import tables
from judgments.quality.exclusion import exclude, reinstate
from judgments.quality.gold_health import gold_health, retire_gold
from phraselab.errors import InputError

MOST_SEARCHED_WHOLE = 250_000  # items; among more, a search ends once its page is full


def listed(request: Any, rows: QuerySet, columns: tables.SearchAndSorts) -> Listing:
    """One page of the rows, searched and sorted as the request asks."""
    return Listing(request, rows, search=columns.search, sorts=columns.sorts)


def with_answers(
    request: Any, study: Study, template: str, rows: QuerySet, **context: Any
) -> HttpResponse:
    """A page about one thing, such as an annotator or an item, above the `rows` of its answers."""
    listing = listed(request, rows, tables.ANSWERS)
    answers = [(answer, tables.as_shown(answer)) for answer in listing.page]
    context |= {"study": study, "listing": listing, "answers": answers}
    context["answers_template"] = study.task_app.templates("monitor/_answers.html")
    return render(request, study.task_app.templates(template), context)


def find_annotator(study: Study, annotator_id: int) -> Annotator:
    """One of the study's annotators, or 404."""
    return get_object_or_404(Annotator.objects.enrolled(study), pk=annotator_id)


@require_GET
@study_view()
def annotator_list(request: Any, study: Study) -> HttpResponse:
    """The page of the study's annotators."""
    show = request.GET.get("show", "")
    columns = tables.annotator_columns(study, request.user)
    listing = listed(request, tables.annotators(study, show), columns)
    context = {"study": study, "listing": listing, "show": show}
    return render(request, "monitor/annotators.html", context)


@require_GET
@study_view()
def annotator_page(request: Any, study: Study, annotator_id: int) -> HttpResponse:
    """One annotator's record and answers."""
    annotator = find_annotator(study, annotator_id)
    rows = tables.answers(study, annotator=annotator.pk)
    said = [(SCREENING.get(key, key), reply) for key, reply in annotator.details.items()]
    template = "monitor/annotator.html"
    return with_answers(request, study, template, rows, annotator=annotator, said=said)


@require_POST
@study_view()
def decide(request: Any, study: Study, annotator_id: int) -> HttpResponse:
    """Exclude or reinstate an annotator, with a reason."""
    annotator = find_annotator(study, annotator_id)
    action = exclude if request.POST.get("excluded") == "yes" else reinstate
    reason = request.POST.get("reason", "").replace("\0", "")
    try:
        action(annotator=annotator, reason=reason, user=request.user)
        done = "excluded" if action is exclude else "reinstated"
        messages.success(request, f"{annotator} is {done}.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("study-annotator", study.slug, annotator_id)


@require_POST
@study_view()
def erase_annotator(request: Any, study: Study, annotator_id: int) -> HttpResponse:
    """Erase an annotator and their answers for good."""
    annotator = find_annotator(study, annotator_id)
    erase(annotator=annotator, user=request.user)
    messages.success(request, f"{annotator} and their answers are erased.")
    return redirect("study-annotators", study.slug)


@study_view()
def gold_page(request: Any, study: Study) -> HttpResponse:
    """The page that shows how often each gold question is failed, and retires bad ones."""
    health = gold_health(study)
    if request.method != "POST":
        return render(request, "monitor/gold.html", {"study": study, "health": health})
    retired = "retire" in request.POST
    named = request.POST.get("retire" if retired else "restore", "").split()
    item_ids = [item for gold in health for item in gold.item_ids if str(item) in named]
    changed = retire_gold(study=study, item_ids=item_ids, user=request.user, retired=retired)
    done = f"{'Retired' if retired else 'Restored'} {counted(changed, 'gold question')}"
    messages.success(request, f"{done}, and recomputed everyone's accuracy.")
    return redirect("study-gold-health", study.slug)


@require_GET
@study_view()
def item_list(request: Any, study: Study) -> HttpResponse:
    """The real items, unless the task's `pages.item_list` has something better to show first."""
    own = study.task_app.optional("pages", "item_list")
    if own and "questions" not in request.GET and (page := own(request, study)):
        return page
    rows = tables.items(study, text := request.GET.get("q", "").strip())

    def count() -> int | None:
        if not text:
            return design_size(study).items
        return rows.count() if design_size(study).items <= MOST_SEARCHED_WHOLE else None

    listing = Listing(request, rows, sorts=tables.ITEMS.sorts, count=count)
    context = {"study": study, "listing": listing}
    return render(request, study.task_app.templates("monitor/items.html"), context)


@require_GET
@study_view()
def item_page(request: Any, study: Study, item_id: int) -> HttpResponse:
    """One item and its answers."""
    item = get_object_or_404(study.items, pk=item_id)
    rows = tables.answers(study, item=item.pk)
    options = list(zip_longest(item.options, item.methods, fillvalue=()))
    return with_answers(request, study, "monitor/item.html", rows, item=item, options=options)
