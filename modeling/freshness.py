"""Noticing that a study's result is out of date. Storing an answer never has to say so."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from experiments.models import State, Study
from jobs.models import Job
from jobs.queue import enqueue, latest
from judgments.models import Annotator
from judgments.monitor.progress import quota
from modeling.models import Result

SHORTEST_REST = timedelta(seconds=3)


def space_stamp(study: Study) -> str:
    """Changes when the study gets another corpus, or its corpus another space."""
    if study.corpus is None or not study.corpus.ready:
        return ""
    folder = study.corpus.space_folder
    return f"{study.corpus.pk}.{folder.stat().st_mtime_ns if folder.exists() else 0}"


def answer_count(study: Study) -> int:
    """From the annotators' counters, which is quick however many answers there are."""
    return Annotator.objects.enrolled(study).aggregate(n=Sum("real_answers", default=0))["n"]


def stamp(study: Study) -> str:
    return f"{study.revision}:{answer_count(study)}:{space_stamp(study)}"


def is_current(study: Study) -> bool:
    return study.results.values_list("stamp", flat=True).first() == stamp(study)


def latest_result(study: Study) -> Result | None:
    return study.results.defer("answer_ids").first()


def is_interim(study: Study, result: Result) -> bool:
    """Until collection ends as planned, a p-value could tempt someone to stop while it is low."""
    if study.state == State.CLOSED:
        return result.stamp != stamp(study)
    return result.judgments < (study.planned_answers or quota(study).wanted)


def refit_key(study: Study) -> str:
    return f"refit:{study.pk}"


def request_refit(study: Study, user: Any = None) -> Job:
    return enqueue(
        "modeling.work.refit",
        title=f"Updating the results of {study}",
        team=study.team,
        user=user,
        key=refit_key(study),
        arguments={"study_id": study.pk, "stamp": stamp(study)},
        is_refit=True,
    )


def notice_changes() -> None:
    studies: QuerySet[Study] = Study.objects.select_related("corpus").defer("provenance")
    for study in studies:
        unstarted = study.state == State.DRAFT and not study.results.exists()
        if not (unstarted and not answer_count(study)) and not is_current(study) and _due(study):
            request_refit(study)


def _due(study: Study) -> bool:
    last = latest(refit_key(study))
    if last is None:
        return True
    if last.finished_at is None:
        return False
    if last.state != Job.State.DONE and last.arguments["stamp"] == stamp(study):
        return False  # it would only fail again; the results page offers a retry
    # Resting as long as the refit took leaves at least half the time to other work.
    rest = max(SHORTEST_REST, last.finished_at - (last.started_at or last.finished_at))
    return timezone.now() > last.finished_at + rest
