"""Simulating a study before it is launched."""

from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from experiments.models import Study
from jobs.run import Run
from modeling.planning.models import Plan
from modeling.planning.plans import plan_basis
from modeling.planning.task_interface import planner
from phraselab.stats.planning.assumptions import Assumptions


def plan(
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
