"""When a design may change, and what every change has in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db.models import QuerySet

from accounts.teams import log_change
from common.writers import short_transaction
from experiments.bulk import delete_rows
from experiments.models import Item, State, Study
from phraselab.errors import InputError

T = TypeVar("T")


@dataclass
class Outcome:
    """What a change did, in a sentence, and anything else that the researcher should know."""

    summary: str
    count: int = 0
    notes: list[str] = field(default_factory=list)


def log_outcome(study: Study, user: Any, outcome: Outcome) -> Outcome:
    log_change(study.team, user, outcome.summary.removesuffix("."))
    return outcome


def is_frozen(study: Study) -> bool:
    return study.answers.exists()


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


def discard(study: Study, items: QuerySet[Item]) -> None:
    """Delete items; or retire them if a real annotator may be about to answer one."""
    if study.annotators.filter(preview=False).exists():
        items.update(retired=True)
    else:
        delete_rows(items)


def batches(values: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices short enough for an IN clause on any database."""
    return (values[start : start + size] for start in range(0, len(values), size))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: str) -> str:
    """A stimulus, short enough and on one line, for a message."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def check_texts(texts: Sequence[str], limit: int) -> None:
    for text in texts:
        if len(text) > limit:
            raise InputError(f"{quoted(text)} is longer than the limit of {limit:,} characters.")
        if not text.strip() or "\0" in text:
            raise InputError("A stimulus is blank, or contains a null character.")


def skipped(repeated: int, known: int, noun: str) -> list[str]:
    notes = []
    if repeated:
        notes.append(f"Skipped {counted(repeated, f'repeated {noun}')}.")
    if known:
        notes.append(f"Skipped {counted(known, noun)} that the study already has.")
    return notes
