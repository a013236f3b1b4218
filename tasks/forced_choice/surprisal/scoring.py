"""The job that has a language model score a study's phrases."""

import math
from typing import Any

from django.conf import settings
from django.urls import reverse

from accounts.teams import log_change
from experiments.models import Study
from jobs.run import Run
from phraselab.tables import Table
from tasks.forced_choice.phrases.predictors import add_predictors


def add_surprisal(run: Run, *, study_id: int) -> dict[str, Any]:
    """Compute each phrase's surprisal, and store it like an uploaded predictor."""
    from phraselab.semantics.neural import surprisal

    study, model = Study.objects.get(pk=study_id), settings.PHRASELAB_LANGUAGE_MODEL
    phrases = list(study.stimuli.values_list("text", flat=True))
    run.progress(0, "Loading the language model")
    bits = surprisal(phrases, model, run.progress)
    cells = ["" if math.isnan(value) else f"{value:.4f}" for value in bits]
    table = Table("the surprisals", ["phrase", "surprisal"], [phrases, cells], range(len(cells)))
    add_predictors(study=study, table=table)
    log_change(study.team, None, f"Added the predictor surprisal, from {model}")
    return {"model": model, "url": reverse("study-surprisal", args=[study.slug])}
