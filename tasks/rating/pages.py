"""The design pages of a rating study: its sets, its lists and its texts."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from common.listing import Listing
from experiments.access import study_view
from experiments.changes import Outcome, log_outcome
from experiments.design.own_columns import item_columns
from experiments.models import Kind, Study
from experiments.pages.design import materials_shown
from experiments.pages.replies import announce, attempt_and_log, only_for, render_design
from judgments.assignment.lists import places
from judgments.assignment.sql import Sql
from phraselab.design.rating.checks import check_materials
from phraselab.design.rating.emphasis import runs
from phraselab.design.rating.factors import factors_from_columns
from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import PRACTICE, MaterialSet, natural
from phraselab.errors import InputError
from tasks.rating.answering import order_for
from tasks.rating.apps import KEY
from tasks.rating.choosing import arrange_set, may_redesign, set_block_instructions
from tasks.rating.forms import SetForm, possible_factors
from tasks.rating.options import scale_of
from tasks.rating.stored import arrangement_of, as_material, experiments_of, stored_sets

PROBLEMS_SHOWN = 20
SETS_SHOWN = 50
SQUARE_ITEMS = 40
HUES = 8  # in design.css
TRIALS_A_PAGE = 50


def design(request: Any, study: Study) -> HttpResponse:
    """Each set with its design and factors. Posting saves one of them."""
    sets = stored_sets(study)
    factors, fixed = experiments_of(study, sets), not may_redesign(study)
    cards: list[dict[str, Any]] = []
    for place, each in enumerate(sets[:SETS_SHOWN]):
        posted = request.POST if request.POST.get("set") == each.name else None
        own = factors.get(each.name, {})
        form = SetForm(posted, auto_id=f"set{place}_%s", each=each, factors=own, fixed=fixed)
        if form.is_valid() and (saved := _save_set(request, study, form)):
            return announce(request, saved, reverse("study-design", args=[study.slug]))
        columns = possible_factors(each, item_columns(study)) if each.is_experiment else []
        gold = sum(bool(material.expected) for material in each.materials)
        cards.append({"form": form, "columns": [] if own else columns, "gold": gold})
    cards.sort(key=lambda card: not card["form"].each.is_experiment)
    problems, written = check_materials(sets), arrangement_of(study).blocks
    blocks = {material.block for each in sets for material in each.materials if study.lists}
    return render_design(
        request,
        study,
        "sets",
        cards=cards,
        texts=sum(len(each.materials) for each in sets),
        scale=scale_of(study),
        people=study.lists * study.overlap,
        problems=problems[:PROBLEMS_SHOWN],
        more_problems=len(problems[PROBLEMS_SHOWN:]),
        blocks=[(name, written.get(name, "")) for name in sorted(blocks - {""}, key=natural)],
    )


def _save_set(request: Any, study: Study, form: SetForm) -> Outcome | None:
    try:
        columns = request.POST.getlist("columns")
        factors = factors_from_columns(form.each, columns) if columns else form.named_factors()
        chosen = form.cleaned_data["design"]
        outcome = arrange_set(study=study, name=form.each.name, design=chosen, factors=factors)
    except InputError as error:
        form.add_error(None, str(error))
        return None
    return log_outcome(study, request.user, outcome)


@study_view()
def set_page(request: HttpRequest, study: Study) -> HttpResponse:
    """Where a set's form is sent, and shown again if it is refused."""
    only_for(study, KEY)
    return design(request, study) if request.POST else redirect("study-design", study.slug)


@study_view()
@require_POST
def save_blocks(request: HttpRequest, study: Study) -> HttpResponse:
    """Store the blocks' instructions."""
    only_for(study, KEY)
    texts = (text.replace("\r\n", "\n").strip() for text in request.POST.getlist("instructions"))
    written = dict(zip(request.POST.getlist("block"), texts, strict=False))
    return attempt_and_log(
        request, study, "study-design", set_block_instructions, instructions=written
    )


@study_view()
@require_GET
def lists(request: HttpRequest, study: Study) -> HttpResponse:
    """Who has finished which list, each experiment's square, and any list in a sample order."""
    only_for(study, KEY)
    sets, numbers = stored_sets(study) if study.lists else [], range(1, study.lists + 1)
    number = next((n for n in numbers if str(n) == request.GET.get("list")), 1)
    order = request.GET.get("order", "")
    order = order if order.isascii() and order.isdecimal() and len(order) < 6 else "1"
    blocks = order_for(sets, number, study.seed, f"sample {order}")
    practice = [m for each in sets if each.design == PRACTICE for m in each.on_list(number)]
    targets = {each.name for each in sets if each.is_experiment}
    trials: Any = [
        _shown(material) | {"block": name, "target": material.set in targets}
        for name, materials in [("", practice), *blocks.items()]
        for material in materials
    ]
    return render_design(
        request,
        study,
        "lists",
        places=places(Sql(), study.pk, study.lists),
        squares=[_square(each) for each in sets if each.versions > 1],
        number=number,
        next_order=int(order) + 1,
        has_blocks=len(blocks) > 1,
        listing=Listing(request, trials, per_page=TRIALS_A_PAGE),
    )


def _square(each: MaterialSet) -> dict[str, Any]:
    """A row for each version of the set, with the condition of each of its first items."""
    items = list(each.items)[:SQUARE_ITEMS]
    tiles = {
        name: {"name": name, "mark": name if short else k + 1, "hue": k % HUES}
        for short in [max(map(len, each.conditions)) <= 3]
        for k, name in enumerate(each.conditions)
    }
    rows = []
    for number in range(1, each.versions + 1):
        shown = {material.item: material.condition for material in each.on_list(number)}
        rows.append([tiles[shown[item]] if item in shown else None for item in items])
    return {"set": each, "items": items, "rows": rows, "key": tiles.values()}


def _shown(material: Material) -> dict[str, Any]:
    return {"material": material, "text": runs(material.text), "context": runs(material.context)}


@study_view()
@require_GET
def texts(request: HttpRequest, study: Study) -> HttpResponse:
    """Every text, to search and to strike out."""
    only_for(study, KEY)
    rows, show = materials_shown(request, study, Kind.GOLD)
    if show == Kind.GOLD:
        rows = rows.filter(kind=Kind.GOLD)
    listing = Listing(request, rows.order_by("pk"), search=["source"])
    scale, shown = scale_of(study), []
    for item in listing.page:
        material = as_material(item.source, item.details, retired=item.retired, pk=item.pk)
        shown.append(_shown(material) | {"expected": scale.name_of(material.expected or ())})
    return render_design(request, study, "texts", listing=listing, rows=shown, show=show)
