"""The pages of a study's own models."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from common.forms import bound
from common.phrasing import quoted
from experiments.access import study_view
from experiments.models import Study
from jobs.models import Job
from jobs.queue import latest
from modeling.freshness import is_interim, latest_result
from modeling.own_models.forms import OwnModelForm
from modeling.own_models.models import OwnModel
from modeling.own_models.saving import delete_model, save_model
from modeling.own_models.scheduling import request_fit, result_stamp
from modeling.own_models.sections import model_sections


@require_http_methods(["GET", "POST"])
@study_view()
def new_model(request: Any, study: Study) -> HttpResponse:
    """The page that lists the study's own models and adds one."""
    form = bound(OwnModelForm, request, study=study)
    if form.is_valid():
        return _save(request, form)
    context = {"study": study, "own_models": study.own_models.all(), "model_form": form}
    return render(request, "own_models/new.html", context)


@require_http_methods(["GET", "POST"])
@study_view()
def model_page(request: Any, study: Study, model_id: int) -> HttpResponse:
    """One model's results, which redraw themselves, and the form that changes it."""
    models = study.own_models
    if "HX-Request" in request.headers and not models.filter(pk=model_id).exists():
        return HttpResponse(headers={"HX-Refresh": "true"})
    model = get_object_or_404(models, pk=model_id)
    job, stamp = latest(model.job_key), result_stamp(study)
    # A refit that is going well is not shown: the results simply update.
    if job and (job.state == Job.State.DONE or (job.live and model.fitted and not job.user_id)):
        job = None
    facts = (model.version, (model.fitted or {}).get("fitted_at"), job and (job.pk, job.live))
    version = repr((*facts, bool(stamp), study.state))
    if "HX-Request" in request.headers and request.GET.get("seen") == version:
        return HttpResponse(status=204)
    form = bound(OwnModelForm, request, study=study, instance=models.get(pk=model_id))
    if form.is_valid():
        return _save(request, form)
    result = latest_result(study)
    context = {
        **{"study": study, "model": model, "model_form": form, "job": job, "version": version},
        **{"sections": model_sections(model), "has_answers": bool(stamp)},
        "interim": result and model.fitted and is_interim(study, result),
    }
    return render(request, "own_models/model.html", context)


def _save(request: Any, form: OwnModelForm) -> HttpResponse:
    model = save_model(form, request.user)
    request_fit(model, request.user)
    return redirect(model)


@require_POST
@study_view()
def fit_again(request: Any, study: Study, model_id: int) -> HttpResponse:
    """Fit a model that failed, was cancelled or went over a limit."""
    model: OwnModel = get_object_or_404(study.own_models, pk=model_id)
    request_fit(model, request.user)
    return redirect(model)


@require_POST
@study_view()
def delete(request: Any, study: Study, model_id: int) -> HttpResponse:
    """Delete a model; a second click finds nothing to do."""
    if model := study.own_models.filter(pk=model_id).first():
        delete_model(model, request.user)
        messages.success(request, f"Deleted the model {quoted(model.name)}.")
    return redirect("own-models", study.slug)
