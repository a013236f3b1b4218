from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from common.forms import bound
from experiments.access import study_view
from experiments.models import Study
from modeling.planning.charts import plan_charts
from modeling.planning.forms import PlanForm
from modeling.planning.plans import default_assumptions, latest_plan, plan_jobs, request_plan


@study_view()
def plan_page(request: HttpRequest, study: Study) -> HttpResponse:
    job, plan = plan_jobs(study).first(), latest_plan(study)
    initial = job.arguments["assumptions"] if job else default_assumptions(study)
    form = bound(PlanForm, request, study=study, initial=initial)
    if form.is_valid():
        request_plan(study=study, assumptions=form.cleaned_data, user=request.user)
        return redirect("study-plan", study.slug)
    context = {"study": study, "form": form, "job": job, "plan": plan}
    context["further_errors"] = any(field.errors for field in form.further_fields())
    if plan:
        context["charts"] = plan_charts(plan)
        context["planned"] = next(size for size in plan["sizes"] if size["planned"])
    return render(request, "planning/plan.html", context)
