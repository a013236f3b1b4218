"""The sentences and candidate sets of a rank-two study."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from common.phrasing import counted, quoted, skipped
from experiments.changes import (
    Changed,
    Outcome,
    check_texts,
    real_items,
    refuse_gold,
    require_editable,
)
from experiments.models import MAX_TEXT_LENGTH, Item, Study, new_shuffle
from experiments.storage.bulk import as_json, batches, id_list, json_or_null
from experiments.storage.discarding import discard_real_items
from experiments.storage.edits import Edit, editing
from phraselab.design.candidate_sets import MOST_OPTIONS, CandidateSet, agreement, strike
from phraselab.errors import InputError
from tasks.rank_two.models import Candidate, Sentence
from tasks.rank_two.sentences.own_columns import BySource, columns_of, keep_columns, stored_columns

_NONE: BySource = {}


def add_sets(*, study: Study, sets: Sequence[CandidateSet], columns: BySource = _NONE) -> Outcome:
    """Add an item for each set whose source the study does not have yet."""
    distinct = list({each.source: each for each in sets}.values())
    with editing(study) as edit:
        known = _set_counts(study, [each.source for each in distinct])
        new = [each for each in distinct if each.source not in known]
        refuse_gold(study, (each.source for each in new))
        ids = sentence_ids(edit, _texts_of(new))
        _stage_candidates(edit, new, ids, Counter())
        keep_columns(edit, {each.source: ids[each.source] for each in new}, columns)
        shown = _stage_items(edit, strike(new, struck_sentences(study)), columns=columns)
    notes = skipped(len(sets) - len(distinct), len(known), "source")
    if waiting := len(new) - len(shown):
        notes.append(f"A struck sentence keeps {counted(waiting, 'new set')} from being shown.")
    return Outcome(f"Added {counted(len(new), 'candidate set')}.", len(new), notes)


def stage_sets(
    edit: Edit,
    sets: Sequence[CandidateSet],
    answered: Sequence[int] | None = None,
    import_number: int | None = None,
) -> list[int]:
    """Stage an item for every set as it is, with the answers that it brings, and return the ids.

    A source may have several sets. One that holds a struck sentence is retired.
    """
    earlier = _set_counts(edit.study, list({each.source for each in sets}))
    _stage_candidates(edit, sets, sentence_ids(edit, _texts_of(sets)), earlier)
    return _stage_items(edit, sets, answered, struck_sentences(edit.study), import_number)


def replace_sets(
    edit: Edit, sets: Sequence[CandidateSet], new_pool: Sequence[str] | None = None
) -> int:
    """Put these sets in place of the present ones, and return how many can be shown.

    A `new_pool` replaces the sentences too. What is struck out stays so.
    """
    staying = edit.study.sentences.all()
    _clear_sets(edit)
    if new_pool is not None:
        edit.delete(staying.filter(struck=False))
        staying = staying.filter(struck=True)
    ids = sentence_ids(edit, [*(new_pool or ()), *_texts_of(sets)], staying)
    _stage_candidates(edit, sets, ids, Counter())
    return len(_stage_items(edit, strike(sets, struck_sentences(edit.study))))


def add_sentences(*, study: Study, sentences: Sequence[str], columns: BySource = _NONE) -> Outcome:
    """Add to the pool that candidate sets are chosen from."""
    distinct = list(dict.fromkeys(sentences))
    with editing(study) as edit:
        require_editable(study)
        known = len(_stored_ids(study.sentences.all(), distinct))
        ids = sentence_ids(edit, distinct)
        keep_columns(edit, ids, columns)
    count = len(ids) - known
    notes = skipped(len(sentences) - len(distinct), known, "sentence")
    return Outcome(f"Added {counted(count, 'sentence')} to the pool.", count, notes)


def strike_sentences(edit: Edit, ids: Sequence[int], struck: bool) -> Changed:
    """Strike sentences out, as sources and as candidates, or restore them."""
    study = edit.study
    chosen = study.sentences.filter(pk__in=id_list(ids), struck=not struck)
    out = struck_sentences(study) ^ set(chosen.values_list("text", flat=True))
    holding = Candidate.objects.filter(sentence__in=chosen).values("source")
    affected = study.sentences.filter(Q(pk__in=chosen) | Q(pk__in=holding))
    discard_real_items(edit, source__in=affected.values("text"))
    _stage_items(edit, strike(stored_sets(study.candidates.filter(source__in=affected)), out))
    return edit.update(chosen, struck=struck), []


def withdraw_sentences(edit: Edit, ids: Sequence[int]) -> Changed:
    """Stop showing every set that holds these sentences."""
    chosen = edit.study.sentences.filter(pk__in=id_list(ids), struck=False)
    out = set(chosen.values_list("text", flat=True))
    shown = real_items(edit.study).values_list("pk", "source", "options")
    holding = [pk for pk, source, options in shown if not out.isdisjoint([source, *options])]
    edit.update_ids(Item, holding, retired=True)
    return edit.update(chosen, struck=True), []


def clear_sentences(edit: Edit) -> None:
    """Remove every set and sentence."""
    _clear_sets(edit)
    edit.delete(edit.study.sentences.all())


def forget_sets(edit: Edit, ids: Collection[int], held: Collection[int]) -> None:
    """Remove the sets of the items `ids`, which are being discarded, and sentences left over."""
    study = edit.study
    items = Item.objects.filter(pk__in=id_list(ids)).values_list("source", "options")
    leaving = {(source, frozenset(options)) for source, options in items}
    sets = defaultdict(list)
    columns = ("source__text", "variant", "sentence__text", "pk", "source", "sentence")
    for source, variant, *rest in study.candidates.values_list(*columns):
        sets[source, variant].append(rest)
    gone: list[int] = []
    sentences: dict[bool, set[int]] = {True: set(), False: set()}
    for (source, _), rows in sets.items():
        leaves = (source, frozenset(row[0] for row in rows)) in leaving
        gone += [row[1] for row in rows if leaves]
        sentences[leaves].update(chain.from_iterable(row[2:] for row in rows))
    staged = Candidate.objects.filter(study=edit.staging_id).values_list("source", "sentence")
    sentences[False].update(chain.from_iterable(staged))
    edit.delete(study.candidates.filter(pk__in=id_list(gone)))
    unused = id_list(sentences[True] - sentences[False])
    edit.delete(study.sentences.filter(pk__in=unused, struck=False))


def struck_sentences(study: Study) -> set[str]:
    """The texts of the sentences that are struck out."""
    return set(study.sentences.filter(struck=True).values_list("text", flat=True))


def stored_sets(candidates: QuerySet[Candidate]) -> list[CandidateSet]:
    """The sets as they were made, struck sentences included."""
    picks = defaultdict(list)
    columns = ("source__text", "variant", "sentence__text", "methods")
    for source, variant, text, methods in candidates.order_by("pk").values_list(*columns):
        picks[source, variant].append((text, methods))
    return [CandidateSet.merge(source, each) for (source, _), each in picks.items()]


def shown_sets(study: Study, limit: int | None = 2_000) -> list[CandidateSet]:
    """The first sets as annotators see them."""
    items = real_items(study).order_by("pk")
    return [CandidateSet(*row) for row in items.values_list("source", "options", "methods")[:limit]]


def sources(study: Study) -> QuerySet[Sentence]:
    """The sentences that have candidates."""
    has_candidates = Exists(Candidate.objects.filter(source=OuterRef("pk")))
    return study.sentences.filter(has_candidates).order_by("pk")


def agreement_table(study: Study) -> list[dict[str, Any]]:
    """For each two methods, the share of picks in common: among all the generated sets, among
    those that were kept, and now, after strikes and uploads."""
    generated = study.provenance.get("generated", {}).get("agreement", [])
    rows = {(row["first"], row["second"]): {**row, "now": None} for row in generated}
    for (first, second), share in agreement(shown_sets(study)).items():
        blank = {"first": first, "second": second, "before": None, "after": None}
        rows.setdefault((first, second), blank)["now"] = share
    return list(rows.values())


def sentence_ids(
    edit: Edit, texts: Sequence[str], among: QuerySet[Sentence] | None = None
) -> dict[str, int]:
    """The id of each text, staging those that are not `among` the study's sentences."""
    texts = list(dict.fromkeys(texts))
    check_texts(texts, MAX_TEXT_LENGTH)
    ids = _stored_ids(edit.study.sentences.all() if among is None else among, texts)
    new = [text for text in texts if text not in ids]
    staged = edit.insert(Sentence, ["text", "digest"], ((text, _digest(text)) for text in new))
    return ids | dict(zip(new, staged, strict=True))


def _clear_sets(edit: Edit) -> None:
    discard_real_items(edit)
    edit.delete(edit.study.candidates.all())


def _stage_candidates(
    edit: Edit, sets: Sequence[CandidateSet], ids: Mapping[str, int], variants: Counter[str]
) -> None:
    """`variants` says how many sets each source has had so far."""
    rows = []
    for each in sets:
        if not 2 <= len(each.options) <= MOST_OPTIONS:
            raise InputError(
                f"{quoted(each.source)} has {counted(len(each.options), 'candidate')}; "
                f"a source needs from 2 to {MOST_OPTIONS}."
            )
        rows += [
            (ids[each.source], variants[each.source], ids[text], as_json(methods))
            for text, methods in zip(each.options, each.methods, strict=True)
        ]
        variants[each.source] += 1
    edit.insert(Candidate, ["source_id", "variant", "sentence_id", "methods"], rows)


def _stage_items(
    edit: Edit,
    sets: Sequence[CandidateSet],
    answered: Sequence[int] | None = None,
    struck: Collection[str] = (),
    import_number: int | None = None,
    columns: BySource = _NONE,
) -> list[int]:
    own = {**stored_columns(edit.study), **columns}
    rows = (
        (
            *(each.source, as_json(each.options), as_json(each.methods), count, count),
            *(any(text in struck for text in (each.source, *each.options)), new_shuffle()),
            json_or_null(columns_of(each, own)),
        )
        for each, count in zip(sets, answered or repeat(0), strict=False)
    )
    names = ["source", "options", "methods", "answered", "taken", "retired", "shuffle", "columns"]
    return edit.insert_items(names, rows, import_number=import_number)


def _set_counts(study: Study, sources: Sequence[str]) -> Counter[str]:
    """For those of the sources that have sets, the number of their next variant."""
    texts = {pk: text for text, pk in _stored_ids(study.sentences.all(), sources).items()}
    rows = Candidate.objects.filter(source__in=id_list(texts)).values_list("source", "variant")
    return Counter({texts[source]: variant + 1 for source, variant in sorted(set(rows))})


def _texts_of(sets: Sequence[CandidateSet]) -> list[str]:
    return [text for each in sets for text in (each.source, *each.options)]


def _stored_ids(sentences: QuerySet[Sentence], texts: Sequence[str]) -> dict[str, int]:
    ids: dict[str, int] = {}
    for batch in batches(texts) if sentences.exists() else ():
        ids.update(sentences.filter(digest__in=list(map(_digest, batch))).values_list("text", "pk"))
    return ids


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
