"""Making a study's plan, and telling whether the study has changed since it was made."""

import hashlib
from dataclasses import asdict
from statistics import fmean
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from common.phrasing import listed
from experiments.design.options import flat_options
from experiments.design.recall import design_size
from experiments.models import Kind, Study
from jobs.calls import Call, name_of
from jobs.models import Job
from jobs.queue import enqueue
from jobs.run import Run
from judgments.quality.rules import gold_chance
from modeling.planning.forms import MOST_GOLD_SHARE, PlanForm
from modeling.planning.models import Plan
from modeling.planning.task_interface import planner
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import ANSWERS_PER_ANNOTATOR, Assumptions

FROM_THE_STUDY = {"pay_per_answer": "the pay", "gold_share": "the share of gold"}


def default_assumptions(study: Study) -> dict[str, Any]:
    """The task's usual assumptions, with the study's own pay and gold."""
    protocol = study.protocol
    trials = min(protocol.session_length or ANSWERS_PER_ANNOTATOR, protocol.cap, 10_000)
    gold = study.items.filter(kind=Kind.GOLD, retired=False).count()
    gold_share = fmean(gold_chance(trial, protocol.gold_rate) for trial in range(trials))
    if study.lists:  # every list holds all the gold, whatever the rate
        gold_share = MOST_GOLD_SHARE
    return asdict(planner(study).ASSUMPTIONS) | {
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


def plan_basis(study: Study) -> dict[str, Any]:
    """What a plan takes from the study. It holds no ids, so it stays true in a restored study."""
    defaults = default_assumptions(study)
    design = planner(study).design_facts(study) | {"items": design_size(study).items}
    return {name: defaults[name] for name in FROM_THE_STUDY} | {
        "design": design,
        "size": [*flat_options(study).values(), study.overlap],
        "currency": study.currency,
    }


def carried_over(
    assumptions: dict[str, Any], then: dict[str, Any], now: dict[str, Any]
) -> dict[str, Any]:
    """Earlier assumptions, but with whatever the study itself has since changed."""
    changed = {name: now[name] for name in FROM_THE_STUDY if then.get(name) != now[name]}
    if then.get("design") != now["design"] and now["design"]["items"]:
        changed["items"] = None
    return assumptions | changed


def why_outdated(plan: Plan, now: dict[str, Any]) -> str:
    """A sentence on what has changed since the plan was made; empty if nothing has."""
    if not plan.basis:
        return "It was made by an earlier release, whose tests were different."
    fresh = carried_over(plan.assumptions, plan.basis, now)
    changes = [
        words for name, words in FROM_THE_STUDY.items() if fresh[name] != plan.assumptions[name]
    ]
    others = {"design": "the design", "size": "the number of answers", "currency": "the currency"}
    changes += [words for name, words in others.items() if plan.basis.get(name) != now[name]]
    return f"The study has changed since: {listed(changes)}." if changes else ""


def request_plan(*, study: Study, assumptions: dict[str, Any], user: Any) -> Job:
    """Start the simulation, unless the very same one is under way."""
    call = Call(make_plan, study_id=study.pk, assumptions=assumptions, basis=plan_basis(study))
    return enqueue(
        call,
        title=f"Planning {study.title}",
        team=study.team,
        user=user,
        key=f"plan-{hashlib.sha256(repr(call.arguments).encode()).hexdigest()}",
    )


def make_plan(
    run: Run, *, study_id: int, assumptions: dict[str, Any], basis: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Simulate the study and store its plan. `basis` is the study as it was when asked."""
    if run.committed:
        return run.result
    run.progress(0.01, "Reading the design")
    study = Study.objects.get(pk=study_id)
    basis = basis or plan_basis(study)
    assumed = Assumptions(**{name: v for name, v in assumptions.items() if name != "items"})
    items, sizes = planner(study).simulate(
        run.within(0.02, 1), study, assumed, assumptions["items"]
    )
    made = {"items": items, "currency": study.currency, "assumptions": assumptions, "sizes": sizes}
    result = made | {"url": reverse("study-plan", args=[study.slug])}
    with transaction.atomic():
        run.commit(result)
        stored = made | {"basis": basis, "created_at": timezone.now()}
        Plan.objects.update_or_create(study=study, defaults=stored)
    return result


def latest_plan(study: Study) -> Plan | None:
    """The stored plan, if the study has been simulated."""
    return Plan.objects.filter(study=study).first()


def unfinished_job(study: Study, plan: Plan | None) -> Job | None:
    """The newest request, if it is under way, or has come to nothing since the plan was made."""
    job = Job.objects.filter(team=study.team_id, function=name_of(make_plan)).first()
    if job is None or job.state == Job.State.DONE:
        return None
    return job if job.live or plan is None or job.created_at > plan.created_at else None
