"""Asking for a rank-two study's register and candidate sets to be drawn."""

from collections.abc import Iterable
from typing import Any

from common.phrasing import counted
from experiments.changes import Outcome, require_editable
from experiments.design.generation import Limits, require_drawable, require_task
from experiments.design.sensitive import checked_words
from experiments.design.steps import Step, start_step
from experiments.models import Study
from experiments.storage.edits import editing
from jobs.models import Job
from phraselab.design.candidate_sets import LARGEST_POOL, LARGEST_REGISTER
from phraselab.errors import InputError
from tasks.rank_two.apps import KEY
from tasks.rank_two.models import register_of
from tasks.rank_two.sentences import drawing

REGISTER = Limits(10, LARGEST_REGISTER, 300)
POOL = Limits(10, LARGEST_POOL, 1_000)
KEPT = Limits(0.05, 1.0, 0.5)


def propose_register(*, study: Study, user: Any, size: int) -> Job:
    """Queue the drawing of a register from the corpus."""
    require_drawable(study, KEY)
    step, title = Step(drawing.propose_register, size=size), "Proposing a register"
    return start_step(step, study=study, user=user, title=title, page="study-register")


def set_register(*, study: Study, words: Iterable[str]) -> Outcome:
    """Save the words by which the sentence pool is chosen."""
    require_task(study, KEY)
    with editing(study) as edit:
        require_editable(study)
        edit.set(options={"register": checked_words(words)})
    count = len(register_of(study))
    return Outcome(f"Saved a register of {counted(count, 'word')}.", count)


def generate_sets(
    *,
    study: Study,
    user: Any,
    size: int,
    keep: float,
    own_pool: bool = False,
    seed: int | None = None,
) -> Job:
    """Queue the making of candidate sets. The study takes the `seed` only if that succeeds."""
    require_drawable(study, KEY)
    if own_pool and not study.sentences.filter(struck=False).exists():
        raise InputError("The pool is empty. Upload sentences, or draw them from the corpus.")
    step = Step(drawing.generate_sets, size=size, keep=keep, own_pool=own_pool, seed=seed)
    return start_step(step, study=study, user=user, title="Making candidate sets")
