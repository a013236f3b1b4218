"""Asking for a forced-choice study's phrases to be drawn or paired."""

from collections.abc import Sequence
from typing import Any

from corpora.models import Corpus
from experiments.background import start_step, take_step
from experiments.editing import Outcome, require_editable
from experiments.generation import require_drawable
from experiments.items import PAIRED_AT_ONCE, rebuild_pairs
from experiments.models import Study, Task
from jobs.models import Job
from jobs.run import Run


def list_words(*, study: Study, user: Any, adjectives: int, nouns: int) -> Job:
    """Queue the listing of the corpus's adjectives and nouns."""
    require_drawable(study, Task.FORCED_CHOICE)
    return start_step(
        "experiments.drawing_phrases.make_word_lists",
        study=study,
        user=user,
        title="Listing adjectives and nouns",
        page="study-words",
        adjectives=adjectives,
        nouns=nouns,
    )


def generate_phrases(
    *, study: Study, user: Any, seed: int | None = None, veto: Sequence[Corpus] = (), **sizes: int
) -> Job:
    """Queue the drawing of phrases. The study takes the `seed` only if that succeeds."""
    require_drawable(study, Task.FORCED_CHOICE)
    return start_step(
        "experiments.drawing_phrases.generate_phrases",
        study=study,
        user=user,
        title="Generating phrases",
        seed=seed,
        veto=[corpus.name for corpus in veto],
        **sizes,  # type: ignore[arg-type]
    )


def rebuild(*, study: Study, user: Any) -> Outcome | Job:
    """Make the balanced design afresh, by a job if it is large."""
    require_editable(study)
    long = study.stimuli.all()[PAIRED_AT_ONCE:].exists()
    step = "experiments.phrase_jobs.rebuild_step"
    return take_step(step, study=study, user=user, title="Pairing the phrases", long=long)


def rebuild_step(run: Run, study: Study) -> Outcome:
    """The step behind `rebuild`."""
    run.progress(0.1, "Pairing the phrases")
    return rebuild_pairs(study=study)
