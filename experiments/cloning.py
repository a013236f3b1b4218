"""A new draft with another study's design and settings, and none of its answers."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db import models, transaction

from experiments.access import PRIVATE_SETTINGS
from experiments.background import take_step
from experiments.bulk import as_json, insert_rows
from experiments.editing import Outcome, changing
from experiments.generation import usable_corpora
from experiments.history import record_settings
from experiments.items import is_balanced
from experiments.models import (
    Item,
    Study,
    new_shuffle,
)
from experiments.protocol import Protocol
from experiments.studies import create_study
from jobs.models import Job
from jobs.run import Run
from phraselab.errors import InputError

COPIED_AT_ONCE = 5_000  # items
_SETTINGS = (
    *("task", "seed", "overlap", "per_side", "planned_answers", "pay_per_answer", "currency"),
    *("sensitive_words", "register", "fixed_sides", "needs_pairing"),
)
# A completion code or URL that two studies shared would pay for either.
_NOT_COPIED = ("id", "study", *PRIVATE_SETTINGS)
_OF_THE_ANSWERS = ("withdrawn", "imports")  # provenance that a clone does not share
_PAGE = 50_000

Ids = dict[int, int]  # an original's id -> its copy's


@transaction.atomic
def clone_study(*, study: Study, user: Any, slug: str, title: str) -> tuple[Study, Outcome | Job]:
    rules = {
        field.name: getattr(study.protocol, field.name)
        for field in Protocol._meta.fields
        if field.name not in _NOT_COPIED
    }
    platform = rules.pop("platform")
    provenance = {**study.provenance, "cloned_from": study.slug}
    clone = create_study(
        slug=slug,
        title=title,
        owner=user,
        corpus=usable_corpora(user).filter(studies=study).first(),
        protocol=rules,
        provenance={key: fact for key, fact in provenance.items() if key not in _OF_THE_ANSWERS},
        **{name: getattr(study, name) for name in _SETTINGS},
    )
    # The launch checklist asks for the new completion URL where the platform needs one.
    clone.protocol.platform = platform
    clone.protocol.save(update_fields=["platform"])
    record_settings(clone)
    long = study.items.all()[COPIED_AT_ONCE:].exists()
    step, title = "experiments.cloning.copy_design", f"Copying {study.title}"
    return clone, take_step(step, study=clone, user=user, title=title, long=long, original=study.pk)


def copy_design(run: Run, study: Study, *, original: int) -> Outcome:
    if not (source := Study.objects.filter(pk=original).first()):
        raise InputError("The original study has been deleted.")
    outcome = Outcome(f"Copied the design and settings of “{source.title}”.")
    run.progress(0.05, "Copying the design")
    with changing(study):
        if study.stimuli.exists() or study.sentences.exists():  # a rerun after a killed worker
            return outcome
        _copy(source.words.all(), study, "role text frequency sensitive struck")
        _copy(source.gold.all(), study, "text label source distractors approved origin")
        _copy(source.own_methods.all(), study, "name scores graded")
        columns = "text adjective noun struck expected_count uploaded"
        phrases = _copy(source.stimuli.all(), study, columns)
        sentences = _copy(source.sentences.all(), study, "text digest struck")
        links = {"source_id": sentences, "sentence_id": sentences}
        _copy(source.candidates.all(), study, "source_id sentence_id methods", links)
        items = source.items.filter(retired=False)
        if not is_balanced(source):  # a struck ready pair comes back when its phrase is restored
            items |= source.items.filter(left__isnull=False)
        columns = "kind source options methods correct feedback retired ready_made left_id right_id"
        rows = _rows(items, columns.split(), {"left_id": phrases, "right_id": phrases})
        shuffled = [(*row, new_shuffle()) for row in rows]
        insert_rows(
            Item, [*columns.split(), "shuffle"], shuffled, study_id=study.pk, target=study.overlap
        )
        if source.provenance.get("withdrawn") and is_balanced(study):
            study.needs_pairing = True
            study.save(update_fields=["needs_pairing"])
    return outcome


def _copy(
    originals: models.QuerySet,
    study: Study,
    columns: str,
    links: Mapping[str, Ids] | None = None,
) -> Ids:
    model, names = originals.model, columns.split()
    old = list(originals.order_by("pk").values_list("pk", flat=True))
    rows = list(_rows(originals.filter(pk__lte=max(old, default=0)), names, links or {}))
    insert_rows(model, names, rows, study_id=study.pk)
    new = model._base_manager.filter(study=study).order_by("pk").values_list("pk", flat=True)
    return dict(zip(old, new, strict=True))


def _rows(
    originals: models.QuerySet, names: list[str], links: Mapping[str, Ids]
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
    for row in originals.order_by("pk").values_list(*names).iterator(_PAGE):
        yield tuple(
            change(value) if change else value for change, value in zip(convert, row, strict=True)
        )
