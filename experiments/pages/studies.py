"""The list of studies, and making, cloning and deleting one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods

from accounts.models import Role
from common.forms import bound
from common.listing import Listing
from experiments.access import study_view
from experiments.collected import collected
from experiments.design.generation import usable_corpora
from experiments.design.interface import design_of
from experiments.design.recall import design_size
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.deleting import delete_study
from experiments.lifecycle.studies import create_from_preset
from experiments.models import Study
from experiments.pages.forms import DeleteForm, NameForm, NewStudyForm
from experiments.pages.replies import announce
from experiments.registry import all_tasks
from jobs.queue import visible_jobs
from phraselab.errors import InputError

ONE_PAGE = 15
form_page = require_http_methods(["GET", "HEAD", "POST"])


@require_GET
def study_list(request: HttpRequest) -> HttpResponse:
    """The front page: the user's studies, and how far each has got."""
    studies = Study.objects.visible_to(request.user).order_by("-pk")
    sorts = {"title": "title", "state": "state", "created": "created_at"}
    listing = Listing(request, studies, search=["title", "slug"], sorts=sorts, per_page=ONE_PAGE)
    rows = []
    for study in listing.page:
        wanted = design_size(study).wanted
        rows.append({"study": study, "wanted": wanted, **collected().totals(study)})
    demo = visible_jobs(request.user).filter(key="demo").first()
    context = {
        "listing": listing,
        "rows": rows,
        "only_demos": rows and all(study.provenance.get("demo") for study in studies[:ONE_PAGE]),
        "has_corpus": usable_corpora(request.user).exists(),
        "demo": demo if demo and (demo.live or demo.error) else None,
    }
    return render(request, "experiments/list.html", context)


@form_page
def new(request: HttpRequest) -> HttpResponse:
    """The page that makes a study from a researcher's question."""
    initial = {name: request.GET[name] for name in ("corpus", "preset") if name in request.GET}
    form = bound(NewStudyForm, request, user=request.user, initial=initial)
    if form.is_valid():
        try:
            study = create_from_preset(owner=request.user, **form.cleaned_data)
            return redirect("study-design", study.slug)
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "form": form,
        "tasks": [
            (task, design_of(key), task.templates("experiments/_picture.html"))
            for key, task in all_tasks().items()
        ],
        "has_corpus": usable_corpora(request.user).exists(),
    }
    return render(request, "experiments/new.html", context)


@study_view(Role.EDITOR)
@form_page
def clone(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that copies a study's design and settings into a new draft."""
    form = bound(NameForm, request, initial={"title": f"{study.title[:190]}, copy"})
    if form.is_valid():
        try:
            slug, result = clone_study(study=study, user=request.user, **form.cleaned_data)
            return announce(request, result, reverse("study-design", args=[slug]))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "experiments/clone.html", {"study": study, "form": form})


@study_view(Role.OWNER)
@form_page
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    """The page that deletes a study, once its short name is typed out."""
    form = bound(DeleteForm, request)
    if form.is_valid():
        try:
            if job := delete_study(study=study, user=request.user, **form.cleaned_data):
                return redirect(job)
            messages.success(request, f"Deleted “{study.title}”.")
            return redirect("study-list")
        except InputError as error:
            form.add_error(None, str(error))
    context = {"study": study, "form": form, "answers": collected().answer_count(study)}
    return render(request, "experiments/delete.html", context)
