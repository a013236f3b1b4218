"""Asking for stimuli and gold to be drawn from a study's corpus. `work` does the drawing."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from corpora.models import Corpus
from experiments.background import start_step, take_step
from experiments.editing import Outcome, counted, real_items, require_editable
from experiments.edits import editing
from experiments.items import PAIRED_AT_ONCE, rebuild_pairs
from experiments.models import Study, Task
from experiments.task_types.registry import TASK_TYPES
from experiments.words import checked_words
from jobs.models import Job
from jobs.run import Run
from phraselab.design.candidate_sets import LARGEST_POOL, LARGEST_REGISTER
from phraselab.design.phrase_settings import MOST_PHRASES, MOST_WORDS, PhraseSettings
from phraselab.errors import InputError

# For forms and the API alike: lowest, highest, the papers' value.
RANGES: dict[str, tuple[Any, Any, Any]] = {
    "count": (2, MOST_PHRASES, PhraseSettings.count),
    "adjectives": (1, MOST_WORDS["adjectives"], PhraseSettings.adjectives),
    "nouns": (1, MOST_WORDS["nouns"], PhraseSettings.nouns),
    "register": (10, LARGEST_REGISTER, 300),
    "size": (10, LARGEST_POOL, 1_000),
    "keep": (0.05, 1.0, 0.5),
    "gold": (1, 500, 30),
}


def usable_corpora(user: Any, study: Study | None = None) -> QuerySet[Corpus]:
    """The user's own, and the one that a teammate gave the study."""
    own = Q(pk__in=Corpus.objects.visible_to(user)) | Q(pk=study.corpus_id if study else None)
    return Corpus.objects.filter(own, ready=True)


def corpus_of(study: Study) -> Corpus:
    """The study's corpus; refuses if it has none."""
    if study.corpus is None:
        raise InputError("This needs a corpus. Choose one in the study's settings.")
    return study.corpus


def require_task(study: Study, task: str) -> None:
    """Refuse a study of another task."""
    if study.task != task:
        raise InputError(f"This step is for {task} studies.")


def list_words(*, study: Study, user: Any, adjectives: int, nouns: int) -> Job:
    """Queue the listing of the corpus's adjectives and nouns."""
    _prepare(study, Task.FORCED_CHOICE)
    return start_step(
        "experiments.work.make_word_lists",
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
    _prepare(study, Task.FORCED_CHOICE)
    return start_step(
        "experiments.work.generate_phrases",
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
    step = "experiments.generation.rebuild_step"
    return take_step(step, study=study, user=user, title="Pairing the phrases", long=long)


def rebuild_step(run: Run, study: Study) -> Outcome:
    """The step behind `rebuild`."""
    run.progress(0.1, "Pairing the phrases")
    return rebuild_pairs(study=study)


def propose_register(*, study: Study, user: Any, size: int) -> Job:
    """Queue the drawing of a register from the corpus."""
    _prepare(study, Task.RANK_TWO)
    step, title = "experiments.work.propose_register", "Proposing a register"
    return start_step(step, study=study, user=user, title=title, page="study-register", size=size)


def set_register(*, study: Study, words: Iterable[str]) -> Outcome:
    """Save the words by which the sentence pool is chosen."""
    require_task(study, Task.RANK_TWO)
    with editing(study) as edit:
        require_editable(study)
        edit.set(register=checked_words(words))
    count = len(study.register)
    return Outcome(f"Saved a register of {counted(count, 'word')}.", count)


def generate_sets(
    *, study: Study, user: Any, size: int, keep: float, own_pool: bool, seed: int | None = None
) -> Job:
    """Queue the making of candidate sets. The study takes the `seed` only if that succeeds."""
    _prepare(study, Task.RANK_TWO)
    if own_pool and not study.sentences.filter(struck=False).exists():
        raise InputError("The pool is empty. Upload sentences, or draw them from the corpus.")
    step, title = "experiments.work.generate_sets", "Making candidate sets"
    options: dict[str, Any] = {"size": size, "keep": keep, "own_pool": own_pool, "seed": seed}
    return start_step(step, study=study, user=user, title=title, **options)


def propose_gold_for(*, study: Study, user: Any, count: int) -> Job:
    """Queue the proposing of gold."""
    if study.task == Task.FORCED_CHOICE:
        corpus_of(study)
    elif not real_items(study).exists():
        raise InputError("Make the candidate sets first: gold is hidden among their sentences.")
    step, title = TASK_TYPES[study.task].propose_gold, "Proposing gold"
    return start_step(step, study=study, user=user, title=title, page="study-gold", count=count)


def _prepare(study: Study, task: str) -> None:
    require_task(study, task)
    require_editable(study)
    corpus_of(study)
