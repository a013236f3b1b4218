"""Asking for a forced-choice study's phrases to be drawn or paired."""

from collections.abc import Sequence
from typing import Any

from corpora.models import Corpus
from experiments.changes import Outcome, require_editable
from experiments.design.generation import Limits, require_drawable
from experiments.design.steps import start_step, take_step
from experiments.models import Study
from jobs.models import Job
from jobs.run import Run
from phraselab.design.phrase_settings import MOST_PHRASES, MOST_WORDS, PhraseSettings
from tasks.forced_choice.apps import KEY
from tasks.forced_choice.phrases.pairs import is_large, rebuild_pairs

PHRASES = Limits(2, MOST_PHRASES, PhraseSettings.count)
ADJECTIVES = Limits(1, MOST_WORDS["adjectives"], PhraseSettings.adjectives)
NOUNS = Limits(1, MOST_WORDS["nouns"], PhraseSettings.nouns)


def list_words(*, study: Study, user: Any, adjectives: int, nouns: int) -> Job:
    """Queue the listing of the corpus's adjectives and nouns."""
    require_drawable(study, KEY)
    return start_step(
        "tasks.forced_choice.phrases.drawing.make_word_lists",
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
    require_drawable(study, KEY)
    return start_step(
        "tasks.forced_choice.phrases.drawing.generate_phrases",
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
    long = is_large(study)
    step = "tasks.forced_choice.phrases.requests.rebuild_step"
    return take_step(step, study=study, user=user, title="Pairing the phrases", long=long)


def rebuild_step(run: Run, study: Study) -> Outcome:
    """The step behind `rebuild`."""
    run.progress(0.1, "Pairing the phrases")
    return rebuild_pairs(study=study)
