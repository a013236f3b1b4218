"""Simulating a study before it is launched."""

from typing import Any

import pandas as pd
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from experiments.changes import real_items
from experiments.models import Study, Task
from jobs.run import Run
from modeling.planning.models import Plan
from modeling.planning.plans import plan_basis
from phraselab.design.candidate_sets import CandidateSet
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.forced_choice import invent_phrases, plan_forced_choice
from phraselab.stats.planning.rank_two import invent_sets, plan_rank_two
from tasks.forced_choice.phrases.pairs import is_balanced

Sizes = list[dict[str, Any]]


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
    simulate = _rank_two if study.task == Task.RANK_TWO else _forced_choice
    items, sizes = simulate(run.within(0.02, 1), study, assumed, assumptions["items"])
    made = {"items": items, "currency": study.currency, "assumptions": assumptions, "sizes": sizes}
    result = made | {"url": reverse("study-plan", args=[study.slug])}
    with transaction.atomic():
        run.commit(result)
        stored = made | {"basis": basis, "created_at": timezone.now()}
        Plan.objects.update_or_create(study=study, defaults=stored)
    return result


def _forced_choice(
    run: Run, study: Study, assumed: Assumptions, items: int | None
) -> tuple[int, Sizes]:
    per_side = study.per_side
    if items:
        phrases = invent_phrases(items)
    else:
        words = study.stimuli.filter(struck=False).order_by("pk").values_list("adjective", "noun")
        phrases = pd.DataFrame(list(words), columns=["adjective", "noun"])
        if phrases.empty:
            raise InputError("This study has no phrases yet. Say how many to plan for.")
        if not is_balanced(study) and (pairs := real_items(study).count()):
            per_side = max(1, round(pairs / len(phrases)))
    return len(phrases), plan_forced_choice(phrases, assumed, per_side, study.overlap, run.progress)


def _rank_two(run: Run, study: Study, assumed: Assumptions, items: int | None) -> tuple[int, Sizes]:
    if items:
        sets = invent_sets(items)
    else:
        rows = real_items(study).order_by("pk").values_list("source", "options", "methods")
        sets = [CandidateSet(*row) for row in rows]
        if not sets:
            raise InputError("This study has no candidate sets yet. Say how many to plan for.")
    return len(sets), plan_rank_two(sets, assumed, study.overlap, run.progress)
