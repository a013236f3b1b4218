"""Asking for a forced-choice study's phrases to be drawn or paired."""

from collections.abc import Sequence
from typing import Any

from corpora.models import Corpus
from experiments.changes import Outcome, require_editable
from experiments.design.generation import Limits, require_drawable
from experiments.design.steps import Step, start_step, take_step
from experiments.models import Study
from jobs.models import Job
from jobs.run import Run
from phraselab.design.phrase_settings import MOST_PHRASES, MOST_WORDS, PhraseSettings
from tasks.forced_choice.apps import KEY
from tasks.forced_choice.phrases import drawing
from tasks.forced_choice.phrases.pairs import is_large, rebuild_pairs

PHRASES = Limits(2, MOST_PHRASES, PhraseSettings.count)
ADJECTIVES = Limits(1, MOST_WORDS["adjectives"], PhraseSettings.adjectives)
NOUNS = Limits(1, MOST_WORDS["nouns"], PhraseSettings.nouns)


def list_words(*, study: Study, user: Any, adjectives: int, nouns: int) -> Job:
    """Queue the listing of the corpus's adjectives and nouns."""
    require_drawable(study, KEY)
    step = Step(drawing.make_word_lists, adjectives=adjectives, nouns=nouns)
    title = "Listing adjectives and nouns"
    return start_step(step, study=study, user=user, title=title, page="study-words")


def generate_phrases(
    *, study: Study, user: Any, seed: int | None = None, veto: Sequence[Corpus] = (), **sizes: int
) -> Job:
    """Queue the drawing of phrases. The study takes the `seed` only if that succeeds."""
    require_drawable(study, KEY)
    step = Step(drawing.generate_phrases, seed=seed, veto=[each.name for each in veto], **sizes)
    return start_step(step, study=study, user=user, title="Generating phrases")


def rebuild(*, study: Study, user: Any) -> Outcome | Job:
    """Make the balanced design afresh, by a job if it is large."""
    require_editable(study)
    step, long = Step(rebuild_step), is_large(study)
    return take_step(step, study=study, user=user, title="Pairing the phrases", long=long)


def rebuild_step(run: Run, study: Study) -> Outcome:
    """The step behind `rebuild`."""
    run.progress(0.1, "Pairing the phrases")
    return rebuild_pairs(study=study)
