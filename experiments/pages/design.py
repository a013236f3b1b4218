"""What the design pages of all tasks share: review, uploads, downloads and starting again."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.forms import Form
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from accounts.models import Role
from common.forms import bound
from common.listing import Listing
from common.table_upload import upload_step
from experiments.access import View, study_view
from experiments.changes import Outcome
from experiments.design import materials
from experiments.design.interface import design_of
from experiments.design.sensitive import with_sensitive_words
from experiments.design.uploads import store_upload, uploads_for
from experiments.models import Study
from experiments.pages.forms import MethodNameForm
from experiments.pages.replies import (
    announce,
    attempt,
    attempt_and_log,
    render_design,
    review_ticked,
)
from experiments.pages.studies import form_page
from jobs.models import Job
from phraselab.errors import InputError
from phraselab.tables import write_table


@study_view()
@require_GET
def design(request: HttpRequest, study: Study) -> HttpResponse:
    """The task's own first page of the design, or else a list of its items."""
    if page := study.task_app.optional("pages", "design"):
        return page(request, study)
    return render_design(request, study, "items", **materials_listed(request, study, per_page=50))


def materials_shown(request: HttpRequest, study: Study, *own: str) -> tuple[QuerySet, str]:
    """The materials that a link of experiments/_show.html asks for, and which link that is.

    `own` names a task's further links, whose filters it applies itself.
    """
    rows, show = design_of(study.task).materials(study), request.GET.get("show", "")
    if show == "sensitive":
        return with_sensitive_words(study, rows), show
    if show in ("kept", "struck"):
        return rows.filter(struck=show == "struck"), show
    return rows, show if show in own else ""


def materials_listed(request: HttpRequest, study: Study, **options: Any) -> dict[str, Any]:
    """The context of experiments/_materials.html. `options` are those of its `Listing`."""
    rows, show = materials_shown(request, study)
    listing = Listing(request, rows.order_by("pk"), search=["text"], **options)
    return {"listing": listing, "show": show}


def generation_page(
    request: HttpRequest, study: Study, form: Form, start: Callable[..., Job], *, replaces: bool
) -> HttpResponse:
    """Show the task's generate.html; or, if the form is valid, `start` the job and go to it."""
    if form.is_valid():
        try:
            return redirect(start(study=study, user=request.user, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return render_design(request, study, "generate", form=form, replaces=replaces)


def rebuild_button(rebuild: Callable[..., Outcome | Job]) -> View:
    """The view of a button that calls `rebuild(study=..., user=...)`."""

    @study_view()
    @require_POST
    def view(request: HttpRequest, study: Study) -> HttpResponse:
        return attempt(
            request, study, "study-design", lambda: rebuild(study=study, user=request.user)
        )

    return view


def removal_button(remove: Callable[..., Outcome]) -> View:
    """The view of a button that calls `remove(study=..., name=...)` with the name that it posts."""

    @study_view()
    @require_POST
    def view(request: HttpRequest, study: Study) -> HttpResponse:
        name = request.POST.get("name", "")
        return attempt_and_log(request, study, "study-design", remove, name=name)

    return view


@study_view(Role.EDITOR)
@form_page
def generate(request: HttpRequest, study: Study) -> HttpResponse:
    """The task's page for drawing stimuli, if it has one."""
    if not (page := study.task_app.optional("pages", "generate")):
        raise Http404
    return page(request, study)


@study_view()
@require_POST
def review(request: HttpRequest, study: Study) -> HttpResponse:
    """Strike out, restore or withdraw the ticked materials."""
    return review_ticked(request, study, "study-design", materials.review)


@study_view()
@require_POST
def clear(request: HttpRequest, study: Study) -> HttpResponse:
    """Remove all of the study's materials and items."""
    return attempt_and_log(request, study, "study-design", materials.clear_design)


@study_view(Role.EDITOR)
@form_page
def upload(request: HttpRequest, study: Study, kind: str) -> HttpResponse:
    """The page that uploads one kind of table and matches its columns."""
    if not (wanted := uploads_for(study.task).get(kind)):
        raise Http404
    step = upload_step(request, wanted.fields)
    form = None
    if wanted.named:
        form = bound(MethodNameForm, request) if step.confirmed else MethodNameForm()
    if step.confirmed and step.upload and (form is None or form.is_valid()):
        try:
            result = store_upload(
                study=study,
                user=request.user,
                kind=kind,
                upload=step.upload,
                header=step.header,
                encoding=step.encoding,
                mapping=step.mapping,
                name=form.cleaned_data["name"] if form else "",
            )
            return announce(request, result, reverse(wanted.page, args=[study.slug]))
        except InputError as error:
            step.fail(error)
    return render_design(request, study, "upload", step=step, form=form, upload=wanted, kind=kind)


@study_view()
@require_GET
def download(request: HttpRequest, study: Study) -> FileResponse:
    """Send the materials in use, to compute one's own predictors or method from."""
    task = design_of(study.task)
    texts = task.materials(study).filter(struck=False).order_by("pk").values_list("text")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{study.slug}-{task.material_name}s.csv"
        write_table(path, [task.material_name], texts.iterator(10_000))
        return FileResponse(path.open("rb"), as_attachment=True)
