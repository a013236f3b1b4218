"""The study's overview and its results. Both redraw themselves when something has changed."""

import hashlib
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from common.views import download
from experiments.access import study_view
from experiments.models import Study
from jobs.models import Job
from jobs.queue import latest
from judgments.monitor import tables
from judgments.monitor.attention import concerns
from judgments.monitor.progress import progress
from modeling import freshness
from modeling.history import effect_history
from modeling.judges.sections import judge_sections
from modeling.presentation import history_chart, notes, settings_in_words
from modeling.report import write_report
from modeling.task_interface import presenter

RECENT_ANNOTATORS = 6


def result_context(study: Study) -> dict[str, Any]:
    """What a page needs to show the latest result and whether it is up to date."""
    result = freshness.latest_result(study)
    job = latest(freshness.refit_key(study))
    current = freshness.is_current(study)
    # A refit that is going well is not shown once there are results: they simply update.
    stuck = (
        job
        and not current
        and (job.state in (Job.State.FAILED, Job.State.CANCELLED) or job.unattended)
    )
    first = job and job.live and not (result and result.judgments)
    shown_job = job if stuck or first else None
    facts = (result and result.pk, study.state, shown_job and (shown_job.pk, shown_job.live))
    return {
        "study": study,
        "result": result,
        "job": shown_job,
        "version": hashlib.sha256(repr(facts).encode()).hexdigest()[:12],
    }


def with_sections(context: dict[str, Any]) -> dict[str, Any]:
    """Add the result's tables and charts to a `result_context`."""
    study, result = context["study"], context["result"]
    if not (result and result.judgments):
        return context
    sections = presenter(study).sections(result.analysis) + judge_sections(result.analysis)
    return context | {
        "sections": sections,
        "notes": notes(result.analysis),
        "analysis_settings": settings_in_words(result.analysis),
        "interim": freshness.is_interim(study, result),
    }


def unchanged(request: Any, context: dict[str, Any]) -> bool:
    """Whether a page that polls already shows this version of the result."""
    return "HX-Request" in request.headers and request.GET.get("seen") == context["version"]


def progress_context(study: Study) -> dict[str, Any]:
    """What the overview needs to show the collection's progress."""
    now = progress(study)
    recent = tables.annotators(study)[:RECENT_ANNOTATORS]
    return {"study": study, "progress": now, "concerns": concerns(study, now), "recent": recent}


@require_GET
@study_view()
def overview(request: Any, study: Study) -> HttpResponse:
    """A study's first page: its progress and its main result."""
    context = result_context(study)
    if unchanged(request, context):
        return HttpResponse(status=204)
    context |= progress_context(study)
    return render(request, "modeling/overview.html", with_sections(context))


@require_GET
@study_view()
def overview_progress(request: Any, study: Study) -> HttpResponse:
    """The progress part of the overview, which the page polls."""
    return render(request, "modeling/progress.html", progress_context(study))


@require_GET
@study_view()
def results(request: Any, study: Study) -> HttpResponse:
    """The page of all of the study's results."""
    context = result_context(study)
    if unchanged(request, context):
        return HttpResponse(status=204)
    if (result := context["result"]) and (names := [effect["name"] for effect in result.effects]):
        name = request.GET["effect"] if request.GET.get("effect") in names else names[0]
        chart = history_chart(effect_history(study, name), name=name)
        context |= {"effect_names": names, "effect": name, "history": chart}
    template = study.task_app.templates("modeling/results.html")
    return render(request, template, with_sections(context))


@require_POST
@study_view()
def refit(request: Any, study: Study) -> HttpResponse:
    """Ask for the results to be updated now."""
    freshness.request_refit(study, request.user)
    return redirect("study-results", study.slug)


def report_file(study: Study) -> HttpResponse:
    """The study's report as a download."""
    return download(write_report(study), f"{study.slug}-report.html", "text/html; charset=utf-8")


@require_GET
@study_view()
def report(request: Any, study: Study) -> HttpResponse:
    """Send the study's report."""
    return report_file(study)
