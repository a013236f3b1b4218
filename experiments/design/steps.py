"""Steps in making a study: done on the spot when they are small, as jobs when they are long."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.module_loading import import_string

from common.staging import Staged
from experiments.changes import Outcome, log_outcome, require_idle, step_key
from experiments.models import Study
from experiments.storage.edits import editing, settled
from experiments.storage.locks import FOR_EVER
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
    require_idle(study)
    with editing(study) as edit:
        outcome = import_string(step)(Run(), study, **options)
        edit.at_commit(lambda: log_outcome(study, user, outcome))
    _discard_upload(options)
    return outcome


def start_step(
    step: str, *, study: Study, user: Any, title: str, page: str = "study-design", **options: Any
) -> Job:
    """Queue the step as a job, which leads to `page` when it is done."""
    require_idle(study)
    url = f"{reverse(page, args=[study.slug])}?done"
    return enqueue(
        "experiments.design.steps.perform",
        title=title,
        team=study.team,
        user=user,
        key=step_key(study),
        undo="experiments.design.steps.give_up",
        arguments={
            "step": step,
            "study_id": study.pk,
            "user_id": user.pk,
            "url": url,
            "options": options,
        },
    )


def last_step(study: Study) -> Job | None:
    """The latest job that changed the design, or is doing so."""
    return latest(step_key(study))


def perform(
    run: Run, *, step: str, study_id: int, user_id: int, url: str, options: dict[str, Any]
) -> dict[str, Any]:
    """The job of a step. The whole step is one edit, whose commit point is the job's."""
    if not (study := Study.objects.filter(pk=study_id).first()):
        raise InputError("The study has been deleted.")
    if run.committed:
        with settled(study, FOR_EVER):
            result = run.result
    else:
        user = User.objects.filter(pk=user_id).first()
        with editing(study, run) as edit:
            outcome = import_string(step)(run, study, **options)
            edit.at_commit(lambda: log_outcome(study, user, outcome))
            result = edit.result = {**asdict(outcome), "url": url}
    _discard_upload(options)
    return result


def give_up(*, options: dict[str, Any], **rest: Any) -> None:
    """Undo a step that did not commit. Its edit leaves nothing behind but its upload."""
    _discard_upload(options)


def _discard_upload(options: dict[str, Any]) -> None:
    if "upload" in options:
        Staged(options["upload"]).discard()
