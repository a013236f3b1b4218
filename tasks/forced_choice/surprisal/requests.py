"""Asking for a language model's surprisal as a study's predictor."""

from typing import Any

from experiments.models import Study
from jobs.calls import Call
from jobs.models import Job
from jobs.queue import enqueue
from phraselab.errors import InputError
from phraselab.semantics.neural_extra import require_extra
from tasks.forced_choice.apps import KEY
from tasks.forced_choice.surprisal.scoring import add_surprisal


def job_key(study: Study) -> str:
    """The key that lets a study have only one surprisal job at a time."""
    return f"surprisal-{study.pk}"


def request_surprisal(*, study: Study, user: Any) -> Job:
    """Queue the scoring of the study's phrases by the installation's language model.

    A web user may not name a model, which could be a folder or start a download.
    """
    if study.task != KEY or not study.stimuli.exists():
        raise InputError("Surprisal needs a forced-choice study with phrases.")
    require_extra()
    return enqueue(
        Call(add_surprisal, study_id=study.pk),
        title=f"Surprisal for {study.title}",
        team=study.team,
        user=user,
        key=job_key(study),
    )
