"""When a design may change, and what every change has in common."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from accounts.teams import log_change
from common.phrasing import counted, plain, quoted
from common.writers import short_transaction
from experiments.collected import collected
from experiments.models import Item, Kind, State, Study
from jobs.models import Job
from jobs.queue import latest
from phraselab.errors import InputError

NO_CORPUS = "This needs a corpus. Choose one in the study's settings."


@dataclass
class Outcome:
    """What a change did, in a sentence, and anything else that the researcher should know."""

    summary: str
    count: int = 0
    notes: list[str] = field(default_factory=list)


Changed = tuple[int, list[str]]  # how many materials a change has touched, and its notes


def strike_summary(struck: bool, count: int, noun: str) -> str:
    """The sentence that so many rows were struck out, or restored."""
    return f"{'Struck out' if struck else 'Restored'} {counted(count, noun)}."


def log_outcome(study: Study, user: Any, outcome: Outcome) -> Outcome:
    """Enter the outcome in the study's log of changes, and return it."""
    log_change(study.team, user, outcome.summary.removesuffix("."))
    return outcome


def real_items(study: Study) -> QuerySet[Item]:
    """The real items that are in use."""
    # `retired=False` becomes NOT retired, which SQLite cannot look up in an index or sort by.
    return study.items.filter(kind=Kind.REAL, retired__in=[False])


def step_key(study: Study) -> str:
    """The key that all jobs which change the study's design share."""
    return f"design:{study.pk}"


def require_idle(study: Study) -> None:
    """Refuse if a job is changing the design, or is about to."""
    if running := live_step(study):
        raise InputError(f"“{running.title}” is still running. Wait for it, or cancel it.")


def live_step(study: Study) -> Job | None:
    """The job that is changing the design, if any."""
    job = latest(step_key(study))
    return job if job and job.live else None


def is_frozen(study: Study) -> bool:
    """Whether real answers exist."""
    return collected().answer_count(study, at_most=1) > 0


def why_locked(study: Study) -> str:
    """Why the existing items may not change now; empty if they may."""
    if is_frozen(study):
        return (
            "The design is frozen, because real answers exist. "
            "You can add items, or clone the study to change it."
        )
    if study.state not in (State.DRAFT, State.PREVIEW):
        return f"The study is {study.state}. Return it to draft to change its design."
    return ""


def require_editable(study: Study) -> None:
    """Refuse unless the existing items may change."""
    if reason := why_locked(study):
        raise InputError(reason)


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """One short transaction on a study, which its results follow. Many rows need `edits`."""
    with short_transaction():
        # Not a key lock, which would hold up the foreign keys of incoming answers.
        study.refresh_from_db(from_queryset=Study.with_unseen.select_for_update(no_key=True))
        yield
        study.touch()


def refuse_gold(study: Study, texts: Iterable[str]) -> None:
    """Refuse new stimuli that are the study's gold."""
    if gold := {plain(each.subject) for each in study.gold.filter(approved=True)}:
        for text in texts:
            if plain(text) in gold:
                raise InputError(f"{quoted(text)} is gold, so it cannot be a stimulus too.")


def check_texts(texts: Sequence[str], limit: int) -> None:
    """Refuse a text that is blank, too long or unfit to store."""
    for text in texts:
        if len(text) > limit:
            raise InputError(f"{quoted(text)} is longer than the limit of {limit:,} characters.")
        if not text.strip() or "\0" in text:
            raise InputError("A stimulus is blank, or contains a null character.")
