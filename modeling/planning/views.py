"""A study's Plan page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from common.forms import bound
from experiments.access import study_view
from experiments.models import Study
from modeling.planning.charts import plan_charts
from modeling.planning.forms import PlanForm
from modeling.planning.plans import (
    carried_over,
    default_assumptions,
    latest_plan,
    plan_basis,
    request_plan,
    unfinished_job,
    why_outdated,
)
from modeling.planning.task_interface import planner


@study_view()
def plan_page(request: HttpRequest, study: Study) -> HttpResponse:
    """The stored plan, and a form that starts from the last assumptions and the study as it is."""
    plan, now = latest_plan(study), plan_basis(study)
    job, initial = unfinished_job(study, plan), default_assumptions(study)
    if job:
        initial |= carried_over(job.arguments["assumptions"], job.arguments.get("basis", {}), now)
    elif plan:
        initial |= carried_over(plan.assumptions, plan.basis, now)
    form = bound(PlanForm, request, study=study, initial=initial)
    if form.is_valid():
        request_plan(study=study, assumptions=form.cleaned_data, user=request.user)
        return redirect("study-plan", study.slug)
    context = {"study": study, "form": form, "job": job, "plan": plan, "planner": planner(study)}
    context["further_errors"] = any(field.errors for field in form.further_fields())
    if plan:
        context["outdated"] = why_outdated(plan, now)
        context["charts"] = plan_charts(plan)
        context["planned"] = next(size for size in plan.sizes if size["planned"])
    return render(request, "planning/plan.html", context)
