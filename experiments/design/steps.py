"""Steps in making a study: done on the spot when they are small, as jobs when they are long."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Concatenate, Generic

from django.contrib.auth.models import User
from django.urls import reverse

from common.staging import Staged
from experiments.changes import Outcome, log_outcome, require_idle, step_key
from experiments.models import Study
from experiments.storage.edits import editing, settled
from experiments.storage.locks import FOR_EVER
from jobs.calls import Call, P, function_named, name_of
from jobs.models import Job
from jobs.queue import enqueue, latest
from jobs.run import Run
from phraselab.errors import InputError


class Step(Generic[P]):
    """`function(run, study, **options)`, which changes a study. See `jobs.calls` for the rules."""

    def __init__(
        self,
        function: Callable[Concatenate[Run, Study, P], Outcome],
        /,
        *unnamed: P.args,
        **options: P.kwargs,
    ) -> None:
        if unnamed:
            raise TypeError("A step's options are stored by name, so give them by name.")
        self.function = name_of(function)
        self.options: dict[str, Any] = options


def take_step(
    step: Step, *, study: Study, user: Any, title: str, long: bool, page: str = "study-design"
) -> Outcome | Job:
    """Take the step now, or queue it as a job if it is `long`."""
    if long:
        return start_step(step, study=study, user=user, title=title, page=page)
    require_idle(study)
    with editing(study) as edit:
        outcome = function_named(step.function)(Run(), study, **step.options)
        edit.at_commit(lambda: log_outcome(study, user, outcome))
    _discard_upload(step.options)
    return outcome


def start_step(
    step: Step, *, study: Study, user: Any, title: str, page: str = "study-design"
) -> Job:
    """Queue the step as a job, which leads to `page` when it is done."""
    require_idle(study)
    url = f"{reverse(page, args=[study.slug])}?done"
    call = Call(
        perform,
        step=step.function,
        study_id=study.pk,
        user_id=user.pk,
        url=url,
        options=step.options,
    )
    return enqueue(call, title=title, team=study.team, user=user, key=step_key(study), undo=give_up)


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
            outcome = function_named(step)(run, study, **options)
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
