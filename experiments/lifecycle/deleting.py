"""Removing a study, every answer to it and its files, for good."""

from typing import Any

from django.urls import reverse

from experiments.changes import changing
from experiments.collected import collected
from experiments.lifecycle.unseen import remove_unseen
from experiments.models import State, Study
from experiments.storage.locks import FOR_EVER, study_lock
from jobs.calls import Call
from jobs.models import LIVE, Job
from jobs.queue import cancel, enqueue
from jobs.run import Run
from phraselab.errors import InputError

DELETED_AT_ONCE = 20_000  # items, or answers


def delete_study(*, study: Study, user: Any, confirmation: str) -> Job | None:
    """Delete the study, by a job if it is large. `confirmation` is its short name, typed out."""
    if confirmation.strip() != study.slug:
        raise InputError(f"To delete the study, type its short name: {study.slug}")
    _require_not_open(study)
    live = study.team.jobs.filter(state__in=LIVE)
    answers = collected().answer_count(study, at_most=DELETED_AT_ONCE + 1)
    large = answers > DELETED_AT_ONCE or study.items.all()[DELETED_AT_ONCE:].exists()
    key = f"delete-study:{study.pk}"
    for job in (others := list(live.exclude(key=key))):
        cancel(job)
    if large or any(job.live for job in others):  # a job can wait for the others to stop
        call = Call(remove, study_id=study.pk)
        return enqueue(call, title=f"Deleting {study.title}", team=study.team, user=user, key=key)
    remove(Run(), study_id=study.pk)
    return None


def remove(run: Run, *, study_id: int) -> dict[str, Any]:
    """Hide the study, which is the commit point, and then delete its rows."""
    result = {"url": reverse("study-list")}
    with study_lock(study_id, FOR_EVER):
        if study := Study.objects.filter(pk=study_id).first():
            with changing(study):
                _require_not_open(study)
                run.commit(result)
                Study.objects.filter(pk=study_id).update(unseen=True, state=State.CLOSED)
        run.progress(0.1, "Deleting items and answers")
        remove_unseen(study_id)
    return result


def _require_not_open(study: Study) -> None:
    if study.state == State.OPEN:
        raise InputError("People may be answering. Pause or close the study before you delete it.")
