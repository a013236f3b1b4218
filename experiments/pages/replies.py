"""How the pages tell the researcher what a change did."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from common.forms import cleaned
from experiments.changes import Outcome, is_frozen, log_outcome, why_locked
from experiments.design.interface import design_of
from experiments.design.steps import last_step
from experiments.models import Study
from experiments.pages.forms import SelectionForm
from jobs.models import Job
from phraselab.errors import InputError


def announce(request: HttpRequest, result: Outcome | Job, url: str) -> HttpResponse:
    """Go to the job's page; or, if the change is done, to `url` with its outcome."""
    if isinstance(result, Job):
        return redirect(result)
    messages.success(request, " ".join([result.summary, *result.notes]))
    return redirect(url)


def attempt(
    request: HttpRequest, study: Study, page: str, change: Callable[[], Outcome | Job]
) -> HttpResponse:
    """Make the change that a button asks for, then return to its page with the outcome or error."""
    url = request.POST.get("back", "")
    if not (url.startswith("/") and url_has_allowed_host_and_scheme(url, None)):
        url = reverse(page, args=[study.slug])
    try:
        return announce(request, change(), url)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(url)


def attempt_and_log(
    request: HttpRequest, study: Study, page: str, change: Callable[..., Outcome], **values: Any
) -> HttpResponse:
    """`attempt` the `change(study=study, **values)`, and enter its outcome in the study's log."""
    return attempt(
        request,
        study,
        page,
        lambda: log_outcome(study, request.user, change(study=study, **values)),
    )


def review_ticked(
    request: HttpRequest, study: Study, page: str, review: Callable[..., Outcome]
) -> HttpResponse:
    """Have `review(study, action, ids)` deal with the rows that were ticked on a page."""

    def change() -> Outcome:
        outcome = review(study=study, **cleaned(SelectionForm, request))
        return log_outcome(study, request.user, outcome)

    return attempt(request, study, page, change)


def render_design(request: Any, study: Study, template: str, **context: Any) -> HttpResponse:
    """A page about the design, which also shows the step that is running or has just ended."""
    job, locked = last_step(study), why_locked(study)
    finished = job.result if job and "done" in request.GET else None
    back = request.GET.copy()
    back.pop("done", None)
    shared = {
        "study": study,
        "design": design_of(study.task),
        "running": job if job and job.live else None,
        "finished": finished,
        "locked": locked,
        "frozen": is_frozen(study),
        "editable": request.can_edit and not locked,
        "back": f"{request.path}?{back.urlencode()}" if back else request.path,
    }
    return render(
        request, study.task_app.templates(f"experiments/{template}.html"), shared | context
    )


def only_for(study: Study, task: str) -> None:
    """Answer 404 unless the study is of this task."""
    if study.task != task:
        raise Http404
