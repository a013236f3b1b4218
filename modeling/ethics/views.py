"""A study's Ethics page: its document, its preregistration, and how long it keeps ids."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.models import Role
from common.forms import bound, cleaned
from common.views import download
from experiments.access import study_view
from experiments.models import Study
from jobs.models import Job
from jobs.queue import latest
from judgments.retention.period import retention_status, set_period
from judgments.retention.purging import purge_key, request_purge, why_not_now
from modeling.ethics import statements
from modeling.ethics.departures import departure_sections
from modeling.ethics.document import freeze, set_aims, write_draft
from modeling.ethics.forms import AimsForm, FreezeForm, PeriodForm, PurgeForm
from modeling.ethics.models import aims_of
from modeling.ethics.terms import planned_judgments
from phraselab.errors import InputError

_HTML = "text/html; charset=utf-8"


@require_GET
@study_view()
def ethics_page(request: Any, study: Study) -> HttpResponse:
    """The page. Its departures are loaded afterwards, since they read every item."""
    retention, job = retention_status(study), latest(purge_key(study))
    context = {
        "study": study,
        "registrations": study.registrations.all(),
        "has_answers": study.answers.exists(),
        "doubt": statements.power(study, planned_judgments(study))[0],
        "aims_form": AimsForm(initial={"text": aims_of(study)}),
        "freeze_form": FreezeForm(),
        "period_form": PeriodForm(initial={"days": retention.days}),
        "retention": retention,
        "job": job if job and job.state != Job.State.DONE else None,
    }
    return render(request, "ethics/page.html", context)


@require_GET
@study_view()
def departures(request: Any, study: Study) -> HttpResponse:
    """The tables of departures, as a part of the page."""
    return render(request, "modeling/_sections.html", {"sections": departure_sections(study)})


def document_file(study: Study, number: int | None) -> HttpResponse:
    """A frozen document as a download, or without a number the draft."""
    if number is None:
        return download(write_draft(study), f"{study.slug}-ethics-draft.html", _HTML)
    frozen = get_object_or_404(study.registrations, number=number)
    return download(bytes(frozen.document), frozen.file_name, _HTML)


@require_GET
@study_view()
def document(request: Any, study: Study, number: int | None = None) -> HttpResponse:
    """Send a document."""
    return document_file(study, number)


@require_POST
@study_view()
def save_aims(request: Any, study: Study) -> HttpResponse:
    """Store the aims, and send the draft if that was the button."""
    set_aims(study=study, user=request.user, **cleaned(AimsForm, request))
    if "download" in request.POST:
        return document_file(study, None)
    messages.success(request, "Saved the aims.")
    return redirect("study-ethics", study.slug)


@require_POST
@study_view()
def freeze_document(request: Any, study: Study) -> HttpResponse:
    """Freeze the document, with the aims as they stand on the page."""
    if "text" in request.POST:
        set_aims(study=study, user=request.user, **cleaned(AimsForm, request))
    try:
        frozen = freeze(study=study, user=request.user, **cleaned(FreezeForm, request))
        messages.success(request, f"“{frozen}” is frozen. Deposit the file in a registry.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("study-ethics", study.slug)


@require_POST
@study_view(Role.OWNER)
def save_period(request: Any, study: Study) -> HttpResponse:
    """Set or clear the retention period."""
    set_period(study=study, user=request.user, **cleaned(PeriodForm, request))
    messages.success(request, retention_status(study).summary)
    return redirect("study-ethics", study.slug)


@study_view(Role.OWNER)
def remove_ids(request: Any, study: Study) -> HttpResponse:
    """The page that removes the study's ids, once its short name is typed out."""
    form = bound(PurgeForm, request)
    if form.is_valid():
        try:
            request_purge(study=study, user=request.user, **form.cleaned_data)
            return redirect("study-ethics", study.slug)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"study": study, "form": form, "obstacle": why_not_now(study)}
    return render(request, "ethics/remove_ids.html", context)
