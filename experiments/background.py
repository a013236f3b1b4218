"""Steps in making a study: done on the spot when they are small, as jobs when they are long."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.module_loading import import_string

from common.staging import Staged
from experiments.editing import Outcome, log_outcome
from experiments.models import Study
from jobs.models import Job
from jobs.queue import enqueue, latest
from jobs.run import Run
from phraselab.errors import InputError


def take_step(
    step: str,
    *,
    study: Study,
    user: Any,
    title: str,
    long: bool,
    page: str = "study-design",
    **options: Any,
) -> Outcome | Job:
    """Call the dotted `step(run, study, **options) -> Outcome`, through a job if it is `long`."""
    if long:
        return start_step(step, study=study, user=user, title=title, page=page, **options)
    _require_idle(study)
    return log_outcome(study, user, import_string(step)(Run(), study, **options))


def start_step(
    step: str, *, study: Study, user: Any, title: str, page: str = "study-design", **options: Any
) -> Job:
    """When the job is done, it leads to `page`."""
    _require_idle(study)
    url = f"{reverse(page, args=[study.slug])}?done"
    return enqueue(
        "experiments.background.perform",
        title=title,
        team=study.team,
        user=user,
        key=_key(study),
        undo="experiments.background.give_up",
        arguments={
            "step": step,
            "study_id": study.pk,
            "user_id": user.pk,
            "url": url,
            "options": options,
        },
    )


def last_step(study: Study) -> Job | None:
    return latest(_key(study))


def live_step(study: Study) -> Job | None:
    job = last_step(study)
    return job if job and job.live else None


def perform(
    run: Run, *, step: str, study_id: int, user_id: int, url: str, options: dict[str, Any]
) -> dict[str, Any]:
    if not (study := Study.objects.filter(pk=study_id).first()):
        raise InputError("The study has been deleted.")
    outcome = import_string(step)(run, study, **options)
    log_outcome(study, User.objects.filter(pk=user_id).first(), outcome)
    return {**asdict(outcome), "url": url}


def give_up(*, options: dict[str, Any], **rest: Any) -> None:
    """A step is one transaction, so all that it can leave behind is its upload."""
    if "upload" in options:
        Staged(options["upload"]).discard()


def _require_idle(study: Study) -> None:
    if running := live_step(study):
        raise InputError(f"“{running.title}” is still running. Wait for it, or cancel it.")


def _key(study: Study) -> str:
    return f"design:{study.pk}"
