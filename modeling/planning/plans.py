"""Asking for a study's plan. A plan is its job's result: it changes nothing in the study."""

import hashlib
from dataclasses import asdict
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from experiments.models import Kind, Study, Task
from jobs.models import Job
from jobs.queue import enqueue
from judgments.quality.rules import gold_chance
from modeling.planning.forms import PlanForm
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import ANSWERS_PER_ANNOTATOR, RANK_TWO, Assumptions

WORK = "modeling.planning.work.plan"


def default_assumptions(study: Study) -> dict[str, Any]:
    protocol = study.protocol
    trials = min(protocol.session_length or ANSWERS_PER_ANNOTATOR, protocol.cap, 10_000)
    gold = study.items.filter(kind=Kind.GOLD, retired=False).count()
    gold_share = fmean(gold_chance(trial, protocol.gold_rate) for trial in range(trials))
    return asdict(RANK_TWO if study.task == Task.RANK_TWO else Assumptions()) | {
        "items": None,
        "pay_per_answer": float(study.pay_per_answer),
        "gold_share": round(min(gold_share, gold / trials), 2),  # nobody sees a gold item twice
    }


def checked_assumptions(study: Study, given: dict[str, Any]) -> dict[str, Any]:
    """What is given, with the study's defaults for the rest."""
    stated = {name: value for name, value in given.items() if value is not None}
    form = PlanForm(default_assumptions(study) | stated, study=study)
    if not form.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


def request_plan(*, study: Study, assumptions: dict[str, Any], user: Any) -> Job:
    digest = hashlib.sha256(repr(assumptions).encode()).hexdigest()
    return enqueue(
        WORK,
        title=f"Planning {study.title}",
        team=study.team,
        user=user,
        key=f"plan-{study.pk}-{digest}",
        arguments={"study_id": study.pk, "assumptions": assumptions},
    )


def plan_jobs(study: Study) -> QuerySet[Job]:
    """Newest first."""
    return Job.objects.filter(team=study.team_id, function=WORK)


def latest_plan(study: Study) -> dict[str, Any] | None:
    job = plan_jobs(study).filter(state=Job.State.DONE).first()
    return job.result if job else None
