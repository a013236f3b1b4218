"""The texts of a best-worst study, and the changes that make and unmake their tuples.

While the design may change, a small one is built afresh at every change. Otherwise the tuples that
exist stay, and further ones make up what each text lacks.
"""

import random
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from orjson import loads

from common.phrasing import counted, skipped
from experiments.changes import Changed, Outcome, refuse_gold, require_editable, why_locked
from experiments.design import own_columns
from experiments.design.own_columns import Cells
from experiments.design.stimuli import first_rows, stage_stimuli, with_progress
from experiments.models import Item, Kind, Stimulus, Study
from experiments.storage.bulk import as_json, id_list, json_or_null
from experiments.storage.discarding import discard, discard_real_items, held_items, retire_for_good
from experiments.storage.edits import Edit, editing
from experiments.storage.streaming import raw, stream
from phraselab.design.tuples import balanced_tuples, feasible_appearances, further_tuples
from phraselab.errors import InputError
from phraselab.progress import within
from tasks.best_worst.options import appearances_in, layout_of

BUILT_AT_ONCE = 40_000  # places in tuples; a larger design is built afresh only on request


def as_read(text: str) -> str:
    """What a person sees of a text. Capitals count: they may be the very thing that is scaled."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def texts_in_use(study: Study) -> list[str]:
    """The texts that are not struck out, in the order of their upload."""
    return list(study.stimuli.filter(struck=False).order_by("pk").values_list("text", flat=True))


def read_tuples(items: QuerySet[Item]) -> Iterator[tuple[int, list[str]]]:
    """Each item's id and texts."""
    return ((pk, loads(texts)) for pk, texts in stream(items.values_list("pk", raw("options"))))


def is_large(study: Study) -> bool:
    """Whether the tuples take too long to build while a researcher waits."""
    return study.stimuli.count() * appearances_in(study.options) > BUILT_AT_ONCE


def is_outdated(study: Study) -> bool:
    """Whether tuples that we built, and still may, have fallen behind the settings."""
    built_with = study.provenance.get("built_with")
    return bool(built_with) and built_with != layout_of(study) and not why_locked(study)


def add_texts(*, study: Study, texts: Sequence[str], columns: Cells | None = None) -> Outcome:
    """Add texts with the researcher's own `columns`, and put them into tuples."""
    rows = first_rows(map(as_read, texts))
    with editing(study) as edit:
        known = set(map(as_read, study.stimuli.values_list("text", flat=True)))
        fresh = [row for key, row in rows.items() if key not in known]
        notes = skipped(len(texts) - len(rows), len(rows) - len(fresh), "text")
        if new := [texts[row] for row in fresh]:
            refuse_gold(study, new)
            kept = texts_in_use(study) + new
            own = (json_or_null(own_columns.values_in(columns or {}, row)) for row in fresh)
            stage_stimuli(edit, new, ["columns"], zip(own))
            own_columns.record_stimulus_columns(edit, columns or {})
            afresh = len(kept) == len(new) or not why_locked(study)
            notes += _build(edit, kept) if afresh else _extend(edit, kept)
    return Outcome(f"Added {counted(len(new), 'text')}.", len(new), notes)


def rebuild_tuples(*, study: Study) -> Outcome:
    """Build the balanced design afresh from the texts that are not struck out."""
    with editing(study) as edit:
        require_editable(study)
        kept = texts_in_use(study)
        notes = _build(edit, kept)
    return Outcome(f"Built the tuples of {counted(len(kept), 'text')}.", len(kept), notes)


def strike_texts(edit: Edit, ids: Sequence[int], struck: bool) -> Changed:
    """Strike texts out, or restore them."""
    changed, kept = _mark(edit, ids, struck)
    if changed and is_large(edit.study) and _are_enough(edit.study, kept):
        return len(changed), _extend(edit, kept, _drop_tuples(edit, changed if struck else set()))
    return len(changed), _build(edit, kept) if changed else []


def withdraw_texts(edit: Edit, ids: Sequence[int]) -> Changed:
    """Stop showing texts. The other texts of their unfinished tuples get new ones."""
    changed, kept = _mark(edit, ids, True)
    dropped = _drop_tuples(edit, changed)
    if dropped and "built_with" in edit.study.provenance and _are_enough(edit.study, kept):
        return len(changed), _extend(edit, kept, dropped)
    return len(changed), []


def follow_settings(edit: Edit, former: Mapping[str, Any]) -> list[str]:
    """Bring the tuples into line with a new seed, size or number of appearances."""
    study, kept = edit.study, texts_in_use(edit.study)
    before, wanted = map(appearances_in, (former.get("options", study.options), study.options))
    if not kept or former.keys().isdisjoint(["seed", "options"]):
        return []
    if not why_locked(study):
        return ["Rebuild the tuples on the Design page."] if is_large(study) else _build(edit, kept)
    if wanted < before:
        raise InputError("Collection has begun, so the tuples for each text can only be raised.")
    return _extend(edit, kept) if wanted > before else []


def clear_texts(edit: Edit) -> None:
    """Remove every tuple and text."""
    discard_real_items(edit)
    edit.delete(edit.study.stimuli.all())


def forget_tuples(edit: Edit, ids: Collection[int], held: Collection[int]) -> None:
    """Remove the texts that only the items `ids` have, which are being discarded."""
    leaving: set[str] = set()
    staying: set[str] = set()
    for pk, texts in read_tuples(edit.with_staged(Item).filter(kind=Kind.REAL)):
        (leaving if pk in ids else staying).update(texts)
    leaving -= staying
    stored = edit.study.stimuli.filter(struck=False).values_list("pk", "text")
    unused = id_list(pk for pk, text in stored if text in leaving)
    edit.delete(edit.study.stimuli.filter(pk__in=unused))


def _are_enough(study: Study, texts: list[str]) -> bool:
    return len(texts) >= study.options["tuple_size"]


def _mark(edit: Edit, ids: Sequence[int], struck: bool) -> tuple[set[str], list[str]]:
    """Strikes or restores. Returns the texts that this changes, and all that are then in use."""
    stimuli = edit.study.stimuli.order_by("pk")
    chosen = dict(stimuli.filter(pk__in=id_list(ids), struck=not struck).values_list("pk", "text"))
    by = Stimulus.StruckBy.HAND if struck else ""
    edit.update_ids(Stimulus, list(chosen), struck=struck, struck_by=by)
    rows = stimuli.values_list("pk", "text", "struck")
    return set(chosen.values()), [text for pk, text, out in rows if out == (pk in chosen)]


def _drop_tuples(edit: Edit, texts: set[str]) -> set[int]:
    """Takes the tuples that hold any of the texts out of the design, and returns their ids."""
    study = edit.study
    in_use = read_tuples(study.items.filter(kind=Kind.REAL, replaced=False))
    ids = [pk for pk, options in in_use if not texts.isdisjoint(options)]
    if why_locked(study):  # any of them may be dealt this moment
        retire_for_good(edit, ids)
    else:
        discard(edit, ids, held_items(study))
    return set(ids)


def _build(edit: Edit, texts: list[str]) -> list[str]:
    layout = layout_of(edit.study)
    tuples = balanced_tuples(len(texts), **layout, progress=within(edit.run.progress, 0.3, 0.5))
    if not why_locked(edit.study):
        discard_real_items(edit)
    _stage(edit, texts, tuples)
    edit.record(built_with=layout)
    wanted = layout["appearances"]
    if (possible := feasible_appearances(len(texts), layout["size"], wanted)) == wanted:
        return []
    return [f"With so few texts, each can be in {counted(possible, 'tuple')}, not {wanted}."]


def _extend(edit: Edit, texts: list[str], dropped: Collection[int] = ()) -> list[str]:
    """Adds the tuples that the texts lack. One that has all its answers counts even if dropped."""
    study, numbers = edit.study, {text: number for number, text in enumerate(texts)}
    finished = Q(answered__gte=F("target"))
    in_use = Q(retired=False) & ~Q(pk__in=id_list(dropped))
    existing = [
        list({numbers[text] for text in options if text in numbers})
        for _, options in read_tuples(study.items.filter(finished | in_use, kind=Kind.REAL))
    ]
    layout, progress = layout_of(study), within(edit.run.progress, 0.3, 0.5)
    tuples = further_tuples(len(texts), existing, **layout, progress=progress)
    _stage(edit, texts, tuples)
    if why_locked(study):
        edit.record(built_with=layout)
    return [f"Added {counted(len(tuples), 'tuple')} to give each text its share."] * bool(tuples)


def _stage(edit: Edit, texts: list[str], tuples: list[list[int]]) -> None:
    encoded = list(map(as_json, texts))
    # The tuples are shuffled already, and rising keys write few pages of the dealing index.
    keys = sorted(random.random() for _ in tuples)
    options = (f"[{','.join(encoded[text] for text in row)}]" for row in tuples)
    rows, progress = zip(options, keys, strict=True), within(edit.run.progress, 0.5, 0.9)
    edit.insert_items(
        ["options", "shuffle"], with_progress(rows, len(keys), progress, "Storing the tuples")
    )
