"""The pages of a best-worst study: its texts to review, and their scores."""

from typing import Any

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, NullIf
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from experiments.changes import Outcome, require_editable
from experiments.design.steps import Step, take_step
from experiments.models import Study
from experiments.pages.design import materials_listed
from experiments.pages.replies import render_design
from jobs.models import Job
from jobs.run import Run
from judgments.monitor.tables import SearchAndSorts
from judgments.monitor.views import listed
from phraselab.errors import InputError
from tasks.best_worst import tuples
from tasks.best_worst.apps import KEY
from tasks.best_worst.layout import layout_in_use

COLUMNS = SearchAndSorts(
    ["text"], {name: name for name in ("text", "shown", "best", "worst", "score", "pooled")}
)


def design(request: HttpRequest, study: Study) -> HttpResponse:
    """The texts to review, and what the stored tuples make of them."""
    layout = layout_in_use(study)
    return render_design(
        request,
        study,
        "texts",
        **materials_listed(request, study, per_page=120),
        total=study.stimuli.count(),
        struck=study.stimuli.filter(struck=True).count(),
        layout=layout,
        outdated=tuples.is_outdated(study),
        wanted=layout.tuples * study.overlap,
    )


def request_rebuild(*, study: Study, user: Any) -> Outcome | Job:
    """Build the tuples afresh, by a job if they are many."""
    if study.task != KEY:
        raise InputError("Only a best-worst study has tuples.")
    require_editable(study)
    step, long = Step(rebuild_step), tuples.is_large(study)
    return take_step(step, study=study, user=user, title="Building the tuples", long=long)


def rebuild_step(run: Run, study: Study) -> Outcome:
    """The step behind `request_rebuild`."""
    return tuples.rebuild_tuples(study=study)


def item_list(request: Any, study: Study) -> HttpResponse | None:
    """The texts with their scores, if the study has any."""
    if not study.stimuli.exists():
        return None
    context = {"study": study, "listing": listed(request, scored(study), COLUMNS)}
    return render(request, "best_worst/scores.html", context)


def scored(study: Study) -> QuerySet:
    """The texts as of the latest refit, the highest first."""
    texts = study.stimuli.filter(Q(struck=False) | Q(shown__gt=0))
    shown = NullIf(Cast("shown", FloatField()), 0.0)
    return texts.annotate(
        best=F("chosen"), worst=F("rejected"), score=(F("chosen") - F("rejected")) / shown
    ).order_by(F("pooled").desc(nulls_last=True), "pk")
