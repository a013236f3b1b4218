"""Asking for fits of own models. They run as ordinary jobs, so no study's refit waits for them."""

from datetime import timedelta
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from experiments.models import Study
from jobs.calls import Call, name_of
from jobs.models import LIVE, Job
from jobs.queue import enqueue
from jobs.run import Run
from modeling.freshness import is_due
from modeling.models import Result
from modeling.own_models.models import OwnModel

AT_ONCE = 2  # refits that nobody asked for, which leaves workers for exports and imports
SHORTEST_REST = timedelta(seconds=10)


def result_stamp(study: Study) -> str:
    """The stamp of the result that own models follow; empty while it has no answers."""
    stamp, judgments = study.results.readable().values_list("stamp", "judgments").first() or ("", 0)
    return stamp if judgments else ""


def stale_models(study: Study) -> QuerySet[OwnModel]:
    """The study's models that have not been fitted to its latest result."""
    return study.own_models.exclude(fitted_stamp=result_stamp(study))


def request_fit(model: OwnModel, user: Any = None) -> Job | None:
    """Start fitting the model, unless there are no answers to fit it to."""
    if not (stamp := result_stamp(model.study)):
        return None
    return enqueue(
        Call(fit_in_job, model_id=model.pk, version=model.version, stamp=stamp),
        title=f"Fitting {model.name}",
        team=model.study.team,
        user=user,
        key=model.job_key,
    )


def fit_in_job(run: Run, *, model_id: int, version: int, stamp: str) -> dict[str, Any]:
    """The job that fits one model. `stamp` is that of the result for which it was asked."""
    from modeling.own_models.fitting import fit_model

    model = OwnModel.objects.filter(pk=model_id, version=version).first()
    if model is None:  # it has been changed or deleted since
        return {}
    fit_model(run, model)
    Job.objects.filter(key=model.job_key, state=Job.State.DONE, user=None).delete()
    return {"url": model.get_absolute_url()}


def notice_results() -> None:
    """Refit the models that are behind their study's result. The scheduler calls this."""
    newest = Result.objects.readable().filter(study=OuterRef("study"))
    behind = (
        OwnModel.objects.filter(study__unseen=False)
        .annotate(stamp=Subquery(newest.values("stamp")[:1]))
        .annotate(judgments=Subquery(newest.values("judgments")[:1]))
        .filter(stamp__isnull=False)
        .exclude(fitted_stamp=F("stamp"))
    )
    unasked = Job.objects.filter(function=name_of(fit_in_job), state__in=LIVE, user=None)
    room = AT_ONCE - unasked.count()
    # Those that have waited longest go first.
    for model in sorted(behind, key=lambda model: (model.fitted or {}).get("fitted_at", "")):
        if not model.judgments:  # every answer has gone, and so does the fit
            OwnModel.objects.filter(pk=model.pk).update(fitted=None, fitted_stamp=model.stamp)
        elif room > 0 and _may_refit(model, model.stamp):
            request_fit(model)
            room -= 1


def _may_refit(model: OwnModel, stamp: str) -> bool:
    """More answers will not bring a model back within the limits."""
    over_limit = (model.fitted or {}).get("over_limit")
    return not over_limit and is_due(model.job_key, stamp, SHORTEST_REST)
