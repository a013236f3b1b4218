from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import Role
from common.forms import bound, cleaned
from common.staging import stage
from common.table_upload import UploadStep, upload_step
from corpora.forms import ShortNameField
from exchange.imports.columns import DAY_FIRST, import_fields, suggest
from exchange.imports.storing import import_judgments
from exchange.requests import (
    latest_job,
    request_export,
    request_import,
    request_restore,
)
from exchange.stored import ARCHIVE, KINDS, find_stored, stored_files
from experiments.access import study_view
from experiments.models import Study
from phraselab.errors import InputError

IMPORTED_AT_ONCE = 2_000  # rows; an error then shows beside the preview instead of on a job


class ExportForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS)


class DatesForm(forms.Form):
    dates = forms.ChoiceField(
        label="A date such as 4/12/2024 has",
        required=False,
        choices={
            "auto": "The order that other dates show",
            "month-first": "The month first",
            "day-first": "The day first",
        },
    )


class RestoreForm(forms.Form):
    file = forms.FileField(label="Archive", help_text="The zip file from a study's Files page.")
    slug = ShortNameField(
        label="Short name",
        max_length=60,
        required=False,
        help_text="Leave empty to keep the study's own.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@study_view()
def files(request: HttpRequest, study: Study) -> HttpResponse:
    step = upload_step(request, import_fields(study.task), suggest=partial(suggest, study.task))
    dates = bound(DatesForm, request)
    if step.confirmed and dates.is_valid():
        try:
            return _import(request, study, step, DAY_FIRST.get(dates.cleaned_data["dates"]))
        except InputError as error:
            step.fail(error)
    context = {
        "study": study,
        "step": step,
        "dates": dates,
        "files": stored_files(study),
        "export_job": latest_job(study, "export"),
        "import_job": latest_job(study, "import_upload"),
    }
    template = "import_preview" if step.preview else "files"
    return render(request, f"exchange/{template}.html", context)


def _import(
    request: HttpRequest, study: Study, step: UploadStep, day_first: bool | None
) -> HttpResponse:
    assert step.upload
    common: dict[str, Any] = {"columns": step.mapping, "day_first": day_first, "user": request.user}
    if step.row_count > IMPORTED_AT_ONCE:
        request_import(study=study, upload=step.upload, header=step.header, **common)
    else:
        result = import_judgments(study=study, table=step.read(), **common)
        step.finish()
        messages.success(request, " ".join([result["summary"], *result["notes"]]))
    return redirect("study-files", study.slug)


@require_POST
@study_view()
def export(request: HttpRequest, study: Study) -> HttpResponse:
    request_export(study=study, kind=cleaned(ExportForm, request)["kind"], user=request.user)
    return redirect("study-files", study.slug)


def stored_response(study: Study, name: str, user: Any) -> FileResponse:
    file = find_stored(study, name)
    if file is None:
        raise Http404
    if file.kind == ARCHIVE and study.team.role_of(user) == Role.VIEWER:
        raise PermissionDenied("An archive holds the completion codes, so it needs an editor.")
    name = (
        f"{study.slug}{'-simulated' * study.simulated}-{file.created_at:%Y-%m-%d}-{file.kind}.zip"
    )
    return FileResponse(file.path.open("rb"), as_attachment=True, filename=name)


@require_safe
@study_view()
def download(request: HttpRequest, study: Study, name: str) -> FileResponse:
    return stored_response(study, name, request.user)


@require_http_methods(["GET", "HEAD", "POST"])
def restore(request: HttpRequest) -> HttpResponse:
    form = bound(RestoreForm, request)
    if form.is_valid():
        upload = stage(form.cleaned_data["file"], user_id=request.user.pk)
        slug = form.cleaned_data["slug"]
        return redirect(request_restore(upload=upload, slug=slug, user=request.user))
    return render(request, "exchange/restore.html", {"form": form})
