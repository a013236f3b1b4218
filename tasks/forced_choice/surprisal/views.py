"""The page for adding a language model's surprisal as a predictor."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from experiments.access import study_view
from experiments.models import Study
from jobs.queue import latest
from phraselab.semantics.neural_extra import is_installed
from tasks.forced_choice.phrases.predictors import own_predictors
from tasks.forced_choice.surprisal.requests import job_key, request_surprisal


@study_view()
def surprisal_page(request: HttpRequest, study: Study) -> HttpResponse:
    """Show whether the study has surprisals, and start computing them when asked."""
    if request.method == "POST":
        request_surprisal(study=study, user=request.user)
        return redirect("study-surprisal", study.slug)
    context = {
        "study": study,
        "job": latest(job_key(study)),
        "installed": is_installed(),
        "added": "surprisal" in own_predictors(study),
        "model": settings.PHRASELAB_LANGUAGE_MODEL,
    }
    return render(request, "forced_choice/surprisal.html", context)
