"""A new draft with another study's design and settings, and none of its answers."""

from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from experiments.access import PRIVATE_SETTINGS
from experiments.changes import Outcome, changing
from experiments.design.generation import usable_corpora
from experiments.design.interface import design_of
from experiments.history import record_settings
from experiments.lifecycle.clone_hooks import ALSO_COPY
from experiments.lifecycle.studies import made_before, require_free_slug
from experiments.lifecycle.unseen import building
from experiments.models import Item, Study
from experiments.protocol import Protocol
from experiments.storage.bulk import insert_in_pieces
from experiments.storage.copying import copy_rows, rows_to_copy
from experiments.storage.edits import settled
from jobs.calls import Call
from jobs.models import Job
from jobs.queue import enqueue
from jobs.run import Run
from phraselab.errors import InputError

COPIED_AT_ONCE = 5_000  # items
_SETTINGS = (
    *("task", "seed", "overlap", "fixed_sides", "planned_answers", "pay_per_answer"),
    *("currency", "sensitive_words"),
)
_OF_AN_ITEM = (
    *("kind", "source", "options", "methods", "group", "condition", "columns", "details"),
    *("correct", "feedback", "retired", "reversible", "target", "shuffle"),
)
# A completion code or URL that two studies shared would pay for either.
_NOT_COPIED = ("id", "study", *PRIVATE_SETTINGS)
_OF_THE_ANSWERS = ("withdrawn", "imports")  # provenance that a clone does not share


def clone_study(
    *, study: Study, user: Any, slug: str, title: str, creation_key: str | None = None
) -> tuple[str, Outcome | Job]:
    """Clone the study, by a job if it is large. Returns the clone's short name too.

    A repeated `creation_key` leads to the clone that it has already made.
    """
    if earlier := made_before(creation_key):
        return earlier.slug, _outcome(study)
    names = {"slug": slug, "title": title, "creation_key": creation_key}
    if not study.items.all()[COPIED_AT_ONCE:].exists():
        return _clone(Run(), study, user, **names), _outcome(study)
    require_free_slug(slug)
    return slug, enqueue(
        Call(clone_in_job, original=study.pk, user_id=user.pk, **names),
        title=f"Cloning {study.title}",
        team=study.team,
        user=user,
        key=f"clone:{study.pk}:{user.pk}:{creation_key or slug}",
    )


def clone_in_job(run: Run, *, original: int, user_id: int, **names: Any) -> dict[str, Any]:
    """The job that clones a large study."""
    if run.committed:
        return run.result
    study = _original(original)
    return _result(study, _clone(run, study, User.objects.get(pk=user_id), **names))


def fill_empty_clone(run: Run, study: Study, *, original: int) -> Outcome:
    """The step that a stored job of release 1 may name: it made the clone, then filled it."""
    source = _original(original)
    if not study.items.exists():
        with transaction.atomic():
            copy_design(run, study, original=source)
    return _outcome(source)


def copy_design(run: Run, study: Study, *, original: Study) -> None:
    """Copy the materials and items into an empty study that nobody uses yet."""
    run.progress(0.05, "Copying the materials")
    copy_rows(original.gold.all(), study, "text label source distractors approved origin discarded")
    links = design_of(study.task).copy_materials(original, study)
    # A retired item is copied too: a pair may be restored, and bad gold must not be made again.
    items = original.items.filter(replaced=False)
    names = [*_OF_AN_ITEM, *links]
    rows = rows_to_copy(items, names, links, run)
    insert_in_pieces(Item, names, rows, study_id=study.pk)


def _clone(run: Run, study: Study, user: Any, *, creation_key: str | None, **names: Any) -> str:
    with settled(study):
        if earlier := made_before(creation_key):  # the first of two clicks held the lock
            return earlier.slug
        rules = {
            field.name: getattr(study.protocol, field.name)
            for field in Protocol._meta.fields
            if field.name not in _NOT_COPIED
        }
        platform = rules.pop("platform")
        provenance = {**study.provenance, "cloned_from": study.slug}
        with building(
            run,
            _result(study, names["slug"]),
            owner=user,
            corpus=usable_corpora(user).filter(studies=study).first(),
            protocol=rules,
            provenance={key: v for key, v in provenance.items() if key not in _OF_THE_ANSWERS},
            creation_key=creation_key,
            **names,
            **{name: getattr(study, name) for name in _SETTINGS},
        ) as clone:
            with changing(clone):
                clone.options = study.options
                clone.save(update_fields=["options"])
                # The launch checklist asks for the new completion URL if the platform needs one.
                clone.protocol.platform = platform
                clone.protocol.save(update_fields=["platform"])
                record_settings(clone)
            copy_design(run, clone, original=study)
            for copy in ALSO_COPY:
                copy(study, clone)
    return clone.slug


def _original(study_id: int) -> Study:
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise InputError("The original study has been deleted.")


def _outcome(original: Study) -> Outcome:
    return Outcome(f"Copied the design and settings of “{original.title}”.")


def _result(original: Study, slug: str) -> dict[str, Any]:
    return {**asdict(_outcome(original)), "url": reverse("study-design", args=[slug])}
