"""The pages that list, follow and cancel jobs."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.models import Role
from common.listing import Listing
from jobs import queue
from jobs.models import Job
from jobs.readiness import examine


def job_to_cancel(user: object, pk: int) -> Job:
    """The job with this id; refuses a user who may not cancel it."""
    job = get_object_or_404(queue.visible_jobs(user), pk=pk)
    if not queue.visible_jobs(user, Role.EDITOR).filter(pk=pk).exists():
        raise PermissionDenied("Only an editor can cancel someone else's job.")
    return job


@require_GET
def job_list(request: HttpRequest) -> HttpResponse:
    """The page of the jobs that the user may see."""
    # Live refits that went well would drown out everything else.
    jobs = queue.visible_jobs(request.user).exclude(user=None, state=Job.State.DONE)
    return render(request, "jobs/list.html", {"listing": Listing(request, jobs, search=["title"])})


@require_GET
def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    """A job's progress or outcome. The latest to be done leads on to its result."""
    job = get_object_or_404(queue.visible_jobs(request.user), pk=job_id)
    if job.result_url and not job.followed:
        return redirect(job.result_url)
    return render(request, "jobs/job.html", {"job": job})


@require_GET
def job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """The progress bar alone, which a page polls."""
    job = get_object_or_404(queue.visible_jobs(request.user), pk=job_id)
    if job.state == Job.State.DONE:
        return HttpResponseClientRefresh()  # the page around the bar now has more to show
    return render(request, "jobs/_job.html", {"job": job})


@require_POST
def job_cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    """Ask a job to stop, and say so if that came too late."""
    job = job_to_cancel(request.user, job_id)
    queue.cancel(job)
    if job.committed:
        messages.warning(request, f"Too late to cancel: “{job.title}” had already saved its work.")
    return redirect(job)


@require_GET
def readiness(request: HttpRequest) -> HttpResponse:
    """The part of the launch page that says whether the server is fit for a crowd."""
    return render(request, "jobs/_readiness.html", {"checks": examine()})
