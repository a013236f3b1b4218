"""Removing a study, every answer to it and its files, for good."""

import shutil
from typing import Any

from django.db import transaction
from django.urls import reverse

from corpora.spaces.score_sets import delete_scores
from experiments.bulk import delete_rows
from experiments.models import State, Study
from jobs.models import LIVE, Job
from jobs.queue import cancel, enqueue
from jobs.run import Run
from phraselab.errors import InputError

DELETED_AT_ONCE = 20_000  # items, or answers


def delete_study(*, study: Study, user: Any, confirmation: str) -> Job | None:
    """`confirmation` is the study's short name, typed out. A large study goes by a job."""
    if confirmation.strip() != study.slug:
        raise InputError(f"To delete the study, type its short name: {study.slug}")
    if study.state == State.OPEN:
        raise InputError("People may be answering. Pause or close the study before you delete it.")
    key = f"delete-study:{study.pk}"
    for job in study.team.jobs.filter(state__in=LIVE).exclude(key=key):
        cancel(job)
    if any(rows.all()[DELETED_AT_ONCE:].exists() for rows in (study.items, study.answers)):
        title, arguments = f"Deleting {study.title}", {"study_id": study.pk}
        step = "experiments.deleting.remove"
        return enqueue(step, title=title, team=study.team, user=user, key=key, arguments=arguments)
    remove(Run(), study_id=study.pk)
    return None


def remove(run: Run, *, study_id: int) -> dict[str, Any]:
    run.progress(0.1, "Deleting items and answers")
    if study := Study.objects.select_related("team", "corpus").filter(pk=study_id).first():
        with transaction.atomic():
            delete_rows(Study.objects.filter(pk=study_id))
            study.team.delete()
        shutil.rmtree(study.folder, ignore_errors=True)
        if study.corpus:
            delete_scores(study.corpus, f"study-{study.slug}")
    return {"url": reverse("study-list")}
