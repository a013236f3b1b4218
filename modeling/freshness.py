"""Noticing that a study's result is out of date. Storing an answer never has to say so."""

from datetime import timedelta
from typing import Any

from django.db.models import OuterRef, Subquery, Sum
from django.utils import timezone

from common.disk import DISK_FULL
from corpora.models import Corpus
from experiments.design.recall import design_size
from experiments.models import State, Study
from jobs.calls import Call
from jobs.models import Job
from jobs.queue import enqueue, latest
from jobs.run import Run
from judgments.models import Annotator, Answer
from judgments.monitor.progress import is_filled
from modeling.models import FORMAT, Result
from phraselab.errors import InputError

SHORTEST_REST = timedelta(seconds=3)
REST_ON_A_FULL_DISK = timedelta(seconds=30)


def space_stamp(study: Study) -> str:
    """A value that changes when the study gets another corpus, or its corpus another space."""
    return _space_stamp(study.corpus)


def _space_stamp(corpus: Corpus | None) -> str:
    if corpus is None or not corpus.ready:
        return ""
    folder = corpus.space_folder
    return f"{corpus.pk}.{folder.stat().st_mtime_ns if folder.exists() else 0}"


def answer_count(study: Study) -> int:
    """The number of counted answers, read quickly from the annotators' counters."""
    return Annotator.objects.enrolled(study).aggregate(n=Sum("real_answers", default=0))["n"]


def stamp(study: Study) -> str:
    """The state of everything that a result depends on."""
    start = _quick_stamp(study.revision, _newest_answer(study).first(), space_stamp(study))
    return f"{start}{answer_count(study)}"


def _quick_stamp(revision: int, newest_answer: int | None, space: str) -> str:
    """The start of a stamp, which one query gives for every study at once."""
    return f"{FORMAT}/{revision}:{newest_answer}:{space}:"


def same_design(one: str, other: str) -> bool:
    """Whether two stamps differ only by answers that have arrived."""
    return one.split(":")[::2] == other.split(":")[::2]


def _newest_answer(study: Any) -> Any:
    """The ids of real answers, newest first, of a study or of a reference to one."""
    return (
        Answer.objects.filter(study=study, gold=False).order_by("-pk").values_list("pk", flat=True)
    )


def is_current(study: Study) -> bool:
    """Whether the latest result is of the study as it stands."""
    return study.results.values_list("stamp", flat=True).first() == stamp(study)


def latest_result(study: Study) -> Result | None:
    """The newest result that this release can show."""
    return study.results.readable().defer("answer_ids").first()


def is_interim(study: Study, result: Result) -> bool:
    """Whether a result comes before the planned end of collection.

    Until then, a p-value could tempt someone to stop while it is low.
    """
    if study.state == State.CLOSED:
        return result.stamp != stamp(study)
    if study.planned_answers:
        return result.judgments < study.planned_answers
    # The answers of people who dropped out are analysed, and yet leave their lists unfinished.
    unfinished = bool(study.lists) and not is_filled(study)
    return unfinished or result.judgments < design_size(study).wanted


def refit_key(study: Study) -> str:
    """The job key that lets a study have only one refit at a time."""
    return f"refit:{study.pk}"


def request_refit(study: Study, user: Any = None) -> Job:
    """Queue a refit of the study, unless one is under way."""
    return enqueue(
        Call(refit, study_id=study.pk, stamp=stamp(study)),
        title=f"Updating the results of {study}",
        team=study.team,
        user=user,
        key=refit_key(study),
        is_refit=True,
    )


def refit(run: Run, *, study_id: int, stamp: str) -> dict[str, Any]:
    """The job that updates a result. `stamp` is the state of the study when it was asked for."""
    from modeling.refitting import current_result

    if not (study := Study.objects.filter(pk=study_id).first()):
        raise InputError("The study has been deleted.")
    result = current_result(run, study)
    Job.objects.filter(key=refit_key(study), state=Job.State.DONE, user=None).delete()
    return {"result": result.pk}


def notice_changes() -> None:
    """Ask for a refit of each study whose result is out of date. The scheduler calls this."""
    for study in Study.objects.filter(pk__in=_possibly_changed()).select_related("corpus"):
        if not is_current(study) and (
            is_due(refit_key(study), stamp(study)) or _has_just_filled(study)
        ):
            request_refit(study)


def _possibly_changed() -> list[int]:
    """Rule out the studies at rest without a query for each."""
    spaces = {corpus.pk: _space_stamp(corpus) for corpus in Corpus.objects.all()}
    rows = Study.objects.annotate(
        newest=Subquery(_newest_answer(OuterRef("pk"))[:1]),
        fitted=Subquery(Result.objects.filter(study=OuterRef("pk")).values("stamp")[:1]),
    ).values_list("pk", "state", "revision", "corpus", "newest", "fitted")
    changed = []
    for pk, state, revision, corpus, newest, fitted in rows:
        if state == State.DRAFT and not (newest or fitted):
            continue
        now = _quick_stamp(revision, newest, spaces.get(corpus, ""))
        # While people answer side by side, an answer may commit after one with a higher id.
        if state == State.OPEN or not (fitted or "").startswith(now):
            changed.append(pk)
    return changed


def is_due(key: str, now: str, shortest_rest: timedelta = SHORTEST_REST) -> bool:
    """Whether to start another job with this key, given the stamp that it would have `now`."""
    last = latest(key)
    if last is None:
        return True
    if last.finished_at is None:
        return False
    if last.error == DISK_FULL:
        return timezone.now() > last.finished_at + REST_ON_A_FULL_DISK
    if last.state != Job.State.DONE and last.arguments["stamp"] == now:
        return False  # it would only fail again; the results page offers a retry
    # Resting as long as the refit took leaves at least half the time to other work.
    rest = max(shortest_rest, last.finished_at - (last.started_at or last.finished_at))
    return timezone.now() > last.finished_at + rest


def _has_just_filled(study: Study) -> bool:
    """The refit that follows a study's last answer need not rest after the one before it."""
    last = latest(refit_key(study))
    resting = last is not None and last.state == Job.State.DONE
    return resting and study.state == State.OPEN and is_filled(study)
