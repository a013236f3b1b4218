"""A new draft with another study's design and settings, and none of its answers."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from experiments.access import PRIVATE_SETTINGS
from experiments.bulk import as_json, ids_of, insert_in_pieces, with_ids
from experiments.editing import Outcome, batches, changing
from experiments.edits import settled
from experiments.generation import usable_corpora
from experiments.history import record_settings
from experiments.models import Item, Study
from experiments.protocol import Protocol
from experiments.stimuli import phrases_of
from experiments.studies import made_before, require_free_slug
from experiments.unseen import building
from jobs.models import Job
from jobs.queue import enqueue
from jobs.run import Run
from phraselab.errors import InputError

COPIED_AT_ONCE = 5_000  # items
_SETTINGS = (
    *("task", "seed", "overlap", "per_side", "fixed_sides", "planned_answers", "pay_per_answer"),
    *("currency", "sensitive_words", "register"),
)
# A completion code or URL that two studies shared would pay for either.
_NOT_COPIED = ("id", "study", *PRIVATE_SETTINGS)
_OF_THE_ANSWERS = ("withdrawn", "imports")  # provenance that a clone does not share
_PAGE = 20_000

Ids = dict[int, int]  # an original's id -> its copy's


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
        "experiments.cloning.clone_in_job",
        title=f"Cloning {study.title}",
        team=study.team,
        user=user,
        key=f"clone:{study.pk}:{user.pk}:{creation_key or slug}",
        arguments={"original": study.pk, "user_id": user.pk, **names},
    )


def clone_in_job(run: Run, *, original: int, user_id: int, **names: Any) -> dict[str, Any]:
    """The job that clones a large study."""
    if run.committed:
        return run.result
    if not (study := Study.objects.filter(pk=original).first()):
        raise InputError("The original study has been deleted.")
    return _result(study, _clone(run, study, User.objects.get(pk=user_id), **names))


def copy_design(run: Run, study: Study, *, original: Study) -> None:
    """Copy the materials and items into an empty study that nobody uses yet."""
    run.progress(0.05, "Copying the materials")
    _copy(original.words.all(), study, "role text frequency sensitive struck")
    _copy(original.gold.all(), study, "text label source distractors approved origin discarded")
    _copy(original.own_methods.all(), study, "name scores graded")
    columns = "text adjective noun struck struck_by expected_count uploaded"
    phrases = _copy(phrases_of(original), study, columns)
    sentences = _copy(original.sentences.all(), study, "text digest struck")
    links = {"source_id": sentences, "sentence_id": sentences}
    _copy(original.candidates.all(), study, "source_id sentence_id variant methods", links)
    # A retired item is copied too: a pair may be restored, and bad gold must not be made again.
    items = original.items.filter(replaced=False)
    columns = "kind source options methods correct feedback retired ready_made shuffle"
    links = {"left_id": phrases, "right_id": phrases}
    names = [*columns.split(), *links]
    rows = _rows(items, names, links, run)
    insert_in_pieces(Item, names, rows, study_id=study.pk, target=study.overlap)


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
            # The launch checklist asks for the new completion URL where the platform needs one.
            with changing(clone):
                clone.protocol.platform = platform
                clone.protocol.save(update_fields=["platform"])
                record_settings(clone)
            copy_design(run, clone, original=study)
    return clone.slug


def _outcome(original: Study) -> Outcome:
    return Outcome(f"Copied the design and settings of “{original.title}”.")


def _result(original: Study, slug: str) -> dict[str, Any]:
    return {**asdict(_outcome(original)), "url": reverse("study-design", args=[slug])}


def _copy(
    originals: models.QuerySet, study: Study, columns: str, links: Mapping[str, Ids] | None = None
) -> Ids:
    model, names = originals.model, columns.split()
    insert_in_pieces(model, names, _rows(originals, names, links or {}, Run()), study_id=study.pk)
    copies = model._base_manager.filter(study=study)
    return dict(zip(ids_of(originals), ids_of(copies), strict=True))


def _rows(
    originals: models.QuerySet, names: list[str], links: Mapping[str, Ids], run: Run
) -> Iterator[tuple]:
    """The rows in order, ready to insert, with their links pointing at the copies."""
    fields = {field.attname: field for field in originals.model._meta.fields}
    convert = [
        as_json
        if isinstance(fields[name], models.JSONField)
        else links[name].get
        if name in links
        else None
        for name in names
    ]
    ids = ids_of(originals)
    for number, page in enumerate(batches(ids, _PAGE)):
        run.progress(0.1 + 0.9 * number * _PAGE / len(ids), "Copying the items")
        for row in with_ids(originals.model, page).order_by("pk").values_list(*names):
            yield tuple(
                change(value) if change else value
                for change, value in zip(convert, row, strict=True)
            )
