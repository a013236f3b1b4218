"""The pairs of a forced-choice study, and the changes that make and unmake them."""

import random
from collections.abc import Mapping, Sequence
from itertools import chain

from django.db.models import Q, QuerySet

from experiments.bulk import as_json, delete_rows, insert_rows
from experiments.editing import (
    Outcome,
    batches,
    changing,
    counted,
    discard,
    quoted,
    require_editable,
    skipped,
    why_locked,
)
from experiments.models import Item, Kind, Stimulus, Study
from experiments.stimuli import stimulus_ids, store_stimuli, store_uploaded
from phraselab.design.pairing import balanced_pairs, feasible_per_side
from phraselab.errors import InputError

MAX_PAIRS = 5_000_000  # in one addition
PAIRED_AT_ONCE = 1_000  # up to this many phrases, every change rebuilds the design on the spot

Phrase = tuple[int, str]  # a stimulus's id and text


def real_items(study: Study) -> QuerySet[Item]:
    return study.items.filter(kind=Kind.REAL, retired=False)


def is_balanced(study: Study) -> bool:
    """Whether the pairs are ours to rebuild, rather than the researcher's own."""
    return study.provenance.get("design") == "balanced"


def add_phrases(*, study: Study, phrases: Sequence[str]) -> Outcome:
    """Add phrases, each paired `study.per_side` times on each side. Known phrases are skipped."""
    distinct = list(dict.fromkeys(phrases))
    _check_size(len(distinct) * study.per_side)
    with changing(study):
        known = stimulus_ids(study, distinct)
        texts = [text for text in distinct if text not in known]
        notes = skipped(len(phrases) - len(distinct), len(known), "phrase")
        if not texts and phrases:
            return Outcome("Added no phrases.", 0, notes)
        first = not study.stimuli.exists()
        if first:
            study.record(design="balanced")
        ids = store_uploaded(study, texts)
        if not first and _rebuilds_at_once(study):
            notes += rebuild_pairs(study=study).notes
        else:
            notes += _pair_up(study, [(ids[text], text) for text in texts], alone=first)
    return Outcome(f"Added {counted(len(texts), 'phrase')}.", len(texts), notes)


def add_pairs(*, study: Study, pairs: Sequence[tuple[str, str]]) -> Outcome:
    """Add ready (left, right) pairs, to be shown as given. Known pairs are skipped."""
    _check_size(len(pairs))
    distinct = list(dict.fromkeys(pairs))
    for left, right in distinct:
        if left == right:
            raise InputError(f"{quoted(left)} is paired with itself.")
    texts = list(dict.fromkeys(chain.from_iterable(distinct)))
    with changing(study):
        ids = stimulus_ids(study, texts)
        taken: set[tuple] = set()
        struck: list[int] = []
        for batch in batches(list(ids.values())):
            taken.update(Item.objects.filter(left__in=batch).values_list("left", "right"))
            struck += Stimulus.objects.filter(pk__in=batch, struck=True).values_list(
                "pk", flat=True
            )
        ids |= store_uploaded(study, [text for text in texts if text not in ids])
        number = {text: place for place, text in enumerate(texts)}
        new = [
            (number[left], number[right])
            for left, right in distinct
            if not taken or (ids[left], ids[right]) not in taken
        ]
        _store_pairs(study, [(ids[text], text) for text in texts], new, ready_made=True)
        for batch in batches(struck):
            _pairs_with(study, batch).update(retired=True)
        if new:
            _set_needs_pairing(study, False)
            study.record(design="given")
    notes = skipped(len(pairs) - len(distinct), len(distinct) - len(new), "pair")
    return Outcome(f"Added {counted(len(new), 'pair')}.", len(new), notes)


def replace_phrases(study: Study, expected_counts: Mapping[str, float]) -> list[str]:
    """Pair these phrases in place of the present ones. What is struck out stays so."""
    _check_size(len(expected_counts) * study.per_side)
    _clear_pairs(study)
    delete_rows(study.stimuli.filter(struck=False))
    struck = stimulus_ids(study, list(expected_counts))
    store_stimuli(study, [text for text in expected_counts if text not in struck], expected_counts)
    study.record(design="balanced")
    return rebuild_pairs(study=study).notes


def rebuild_pairs(*, study: Study) -> Outcome:
    """Make the balanced design afresh from the phrases that are not struck out."""
    with changing(study):
        require_editable(study)
        if not is_balanced(study):
            raise InputError("Only a design made from a list of phrases can be rebuilt.")
        _clear_pairs(study)
        kept = list(study.stimuli.filter(struck=False).order_by("pk").values_list("pk", "text"))
        notes = _pair_up(study, kept, alone=True)
        _set_needs_pairing(study, False)
    return Outcome(f"Paired {counted(len(kept), 'phrase')}.", len(kept), notes)


def strike_phrases(*, study: Study, ids: Sequence[int], struck: bool = True) -> Outcome:
    """Strike phrases out, or restore them."""
    with changing(study):
        require_editable(study)
        count = sum(
            study.stimuli.filter(pk__in=batch, struck=not struck).update(struck=struck)
            for batch in batches(ids)
        )
        notes = follow_changes(study) if count else []
    verb = "Struck out" if struck else "Restored"
    return Outcome(f"{verb} {counted(count, 'phrase')}.", count, notes)


def withdraw_phrases(*, study: Study, ids: Sequence[int]) -> Outcome:
    """Stop showing phrases in a study under way. The answers already given are kept."""
    with changing(study):
        count = 0
        for batch in batches(ids):
            count += study.stimuli.filter(pk__in=batch, struck=False).update(struck=True)
            _pairs_with(study, batch).update(retired=True)
        study.record(withdrawn=study.provenance.get("withdrawn", 0) + count)
    return Outcome(f"Withdrew {counted(count, 'phrase')}; their answers are kept.", count)


def clear_phrases(study: Study) -> None:
    _clear_pairs(study)
    delete_rows(study.stimuli.all())
    _set_needs_pairing(study, False)


def follow_changes(study: Study) -> list[str]:
    """Bring the pairs into line with the phrases and settings, or note that this is due."""
    if _rebuilds_at_once(study) and study.stimuli.filter(struck=False)[1:].exists():
        return rebuild_pairs(study=study).notes
    struck = study.stimuli.filter(struck=True).values("pk")
    if is_balanced(study):
        _set_needs_pairing(study, True)
    else:
        restored = study.items.filter(kind=Kind.REAL, retired=True, left__isnull=False)
        restored.exclude(left__in=struck).exclude(right__in=struck).update(retired=False)
        _pairs_with(study, struck).update(retired=True)
    return []


def _clear_pairs(study: Study) -> None:
    pairs = study.items.filter(kind=Kind.REAL)
    discard(study, pairs)
    pairs.update(left=None, right=None)  # any that were only retired are out of the design for good


def _pairs_with(study: Study, stimuli: QuerySet | Sequence[int]) -> QuerySet[Item]:
    return real_items(study).filter(Q(left__in=stimuli) | Q(right__in=stimuli))


def _rebuilds_at_once(study: Study) -> bool:
    small = not study.stimuli.all()[PAIRED_AT_ONCE:].exists()
    return small and is_balanced(study) and not why_locked(study)


def _set_needs_pairing(study: Study, value: bool) -> None:
    study.needs_pairing = value
    study.save(update_fields=["needs_pairing"])


def _pair_up(study: Study, phrases: list[Phrase], *, alone: bool) -> list[str]:
    """Pair new phrases with each other; if they are too few, with older ones as well."""
    new, notes = len(phrases), []
    if not alone:
        older = study.stimuli.filter(struck=False, pk__lt=phrases[0][0]).order_by("-pk")
        short = max(0, 2 * study.per_side + 1 - new)
        spare = list(older.values_list("pk", "text")[: 100 * short])
        phrases = phrases + random.Random(phrases[0][0]).sample(spare, min(short, len(spare)))
        notes.append(
            "The new phrases are too few to pair among themselves, so they meet older ones too."
            if short
            else "The new phrases are paired among themselves; the existing pairs are unchanged."
        )
    pairs = balanced_pairs(len(phrases), study.per_side, study.seed)
    _store_pairs(study, phrases, pairs if alone else [pair for pair in pairs if min(pair) < new])
    per_side = feasible_per_side(len(phrases), study.per_side)
    if alone:
        study.record(per_side=per_side, seed=study.seed, additions=0)
    else:
        study.record(additions=study.provenance.get("additions", 0) + 1)
        if len(phrases) > new or per_side != study.provenance.get("per_side"):
            study.record(per_side=0)  # no one figure holds for every phrase now
    if per_side < study.per_side:
        result = f"each appears {counted(per_side, 'time')} on each side"
        notes.append(
            f"The design is scaled down: {study.per_side} showings on each side need "
            f"{2 * study.per_side + 1} phrases. With {len(phrases)}, "
            f"{result if per_side else 'there is one pair'}."
        )
    return notes


def _store_pairs(
    study: Study, phrases: list[Phrase], pairs: list[tuple[int, int]], ready_made: bool = False
) -> None:
    ids = [pk for pk, _ in phrases]
    encoded = [as_json(text) for _, text in phrases]
    rows = ((f"[{encoded[a]},{encoded[b]}]", ids[a], ids[b], random.random()) for a, b in pairs)
    columns = ["options", "left_id", "right_id", "shuffle"]
    insert_rows(Item, columns, rows, study_id=study.pk, target=study.overlap, ready_made=ready_made)


def _check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(f"That makes {pairs:,} pairs; at most {MAX_PAIRS:,} can be added at once.")
