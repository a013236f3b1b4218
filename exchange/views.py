"""The page of exports and imports, an import's page, and the page that restores an archive."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import Role
from common.forms import bound, cleaned
from common.staging import find_staged, stage
from common.table_upload import UploadStep, upload_step
from exchange import file_jobs
from exchange.forms import ExportForm, OptionsForm, RestoreForm
from exchange.imports.columns import import_fields, suggest
from exchange.imports.options import PEOPLE, Options, Unclear
from exchange.imports.records import listed_imports
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from exchange.requests import (
    latest_job,
    request_export,
    request_import,
    request_restore,
    request_undo,
)
from exchange.stored import ARCHIVE, find_stored, stored_files, study_stamp
from experiments.access import study_view
from experiments.models import Study
from jobs.models import Job
from phraselab.errors import InputError

IMPORTED_AT_ONCE = 2_000  # rows; an error then shows beside the preview instead of on a job


@require_http_methods(["GET", "HEAD", "POST"])
@study_view()
def files(request: HttpRequest, study: Study) -> HttpResponse:
    """Exports, imports and archives; after an upload, its preview."""
    step = upload_step(request, import_fields(study.task), suggest=partial(suggest, study.task))
    form = OptionsForm(request.POST if step.preview else None, study=study)
    job = _latest_import_job(study)
    if "revise" in request.POST:  # back from a job that failed
        step.error = step.error or (job.error if job else "")
    elif step.confirmed and form.is_valid():
        try:
            return _import(request, study, step, form.options)
        except Unclear as unclear:
            step.error = unclear.question
            form.point_to(unclear)
        except InputError as error:
            step.fail(error)
    context = {
        "study": study,
        "step": step,
        "options": form,
        "files": stored_files(study),
        "stamp": study_stamp(study),
        "imports": listed_imports(study),
        "export_job": latest_job(study, file_jobs.export),
        "import_job": job,
        "can_revise": job and _can_revise(request, job),
    }
    template = "import_preview" if step.preview else "files"
    return render(request, f"exchange/{template}.html", context)


def _latest_import_job(study: Study) -> Job | None:
    """Its outcome is no news once a small file has been imported, or undone, without a job."""
    job = latest_job(study, file_jobs.import_upload, file_jobs.undo)
    if job and (ended := job.finished_at):
        since = Q(created_at__gt=ended) | Q(undone_at__gt=ended)
        return None if study.imports.filter(since).exists() else job
    return job


def _can_revise(request: HttpRequest, job: Job) -> bool:
    upload = find_staged(job.arguments.get("token", ""), user_id=request.user.pk)
    return job.state == Job.State.FAILED and not job.committed and upload is not None


def _import(request: HttpRequest, study: Study, step: UploadStep, options: Options) -> HttpResponse:
    assert step.upload
    common: dict[str, Any] = {"columns": step.mapping, "options": options, "user": request.user}
    replaced = study.imports.filter(number=options.replace or 0).first()
    if step.row_count + (replaced.answers if replaced else 0) > IMPORTED_AT_ONCE:
        reading: dict[str, Any] = {"header": step.header, "encoding": step.encoding}
        request_import(study=study, upload=step.upload, from_page=True, **reading, **common)
    else:
        _report(request, import_judgments(study=study, table=step.read(), **common))
        step.finish()
    return redirect("study-files", study.slug)


def _report(request: HttpRequest, result: dict[str, Any]) -> None:
    messages.success(request, " ".join([result["summary"], *result["notes"]]))


@require_http_methods(["GET", "HEAD", "POST"])
@study_view()
def one_import(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    """How a file was read, and the button that undoes its import."""
    record = get_object_or_404(listed_imports(study), number=number)
    if request.method == "POST":
        try:
            if record.answers > IMPORTED_AT_ONCE:
                request_undo(study=study, number=number, user=request.user)
            else:
                _report(request, undo_import(study=study, number=number, user=request.user))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("study-files", study.slug)
    labels = {field.name: field.label for field in import_fields(study.task)}
    context = {
        "study": study,
        "record": record,
        "columns": [
            (labels[name], record.columns[name]) for name in labels if name in record.columns
        ],
        "people": PEOPLE.get(record.options.get("people")),
    }
    return render(request, "exchange/import.html", context)


@require_POST
@study_view()
def export(request: HttpRequest, study: Study) -> HttpResponse:
    """Ask for an export or an archive."""
    request_export(study=study, kind=cleaned(ExportForm, request)["kind"], user=request.user)
    return redirect("study-files", study.slug)


def stored_response(study: Study, name: str, user: Any) -> FileResponse:
    """A stored export or archive as a download, if this user may have it."""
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
    """Send one of the study's prepared exports or archives."""
    return stored_response(study, name, request.user)


@require_http_methods(["GET", "HEAD", "POST"])
def restore(request: HttpRequest) -> HttpResponse:
    """The page that makes a study from an uploaded archive."""
    form = bound(RestoreForm, request)
    if form.is_valid():
        upload = stage(form.cleaned_data["file"], user_id=request.user.pk)
        slug = form.cleaned_data["slug"]
        return redirect(request_restore(upload=upload, slug=slug, user=request.user))
    return render(request, "exchange/restore.html", {"form": form})
