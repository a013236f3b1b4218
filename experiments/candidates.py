"""The sentences and candidate sets of a rank-two study."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from experiments.bulk import as_json, delete_rows, insert_rows
from experiments.editing import (
    Outcome,
    batches,
    changing,
    check_texts,
    counted,
    discard,
    quoted,
    require_editable,
    skipped,
)
from experiments.models import (
    MAX_SENTENCE_LENGTH,
    Candidate,
    Item,
    Kind,
    Sentence,
    Study,
    new_shuffle,
)
from phraselab.design.candidate_sets import MOST_OPTIONS, CandidateSet, agreement, strike
from phraselab.errors import InputError


def add_sets(*, study: Study, sets: Sequence[CandidateSet]) -> Outcome:
    """Add an item for each set whose source the study does not have yet."""
    distinct = list({each.source: each for each in sets}.values())
    with changing(study):
        ids = _sentence_ids(study, [each.source for each in distinct])
        known: set[int] = set()
        for batch in batches(list(ids.values())):
            known.update(
                Candidate.objects.filter(source__in=batch).values_list("source", flat=True)
            )
        new = [each for each in distinct if ids.get(each.source) not in known]
        _store_sets(study, new)
    notes = skipped(len(sets) - len(distinct), len(known), "source")
    return Outcome(f"Added {counted(len(new), 'candidate set')}.", len(new), notes)


def replace_sets(study: Study, sets: Sequence[CandidateSet]) -> None:
    clear_sets(study)
    _store_sets(study, sets)


def add_sentences(*, study: Study, sentences: Sequence[str]) -> Outcome:
    """Add to the pool that candidate sets are chosen from."""
    with changing(study):
        require_editable(study)
        before = study.sentences.count()
        ids = store_sentences(study, sentences)
        count = study.sentences.count() - before
    notes = skipped(len(sentences) - len(ids), len(ids) - count, "sentence")
    return Outcome(f"Added {counted(count, 'sentence')} to the pool.", count, notes)


def strike_sentences(*, study: Study, ids: Sequence[int], struck: bool = True) -> Outcome:
    """Strike sentences out, as sources and as candidates, or restore them."""
    with changing(study):
        require_editable(study)
        count = 0
        for batch in batches(ids):
            count += study.sentences.filter(pk__in=batch, struck=not struck).update(struck=struck)
            for texts in batches(_sources_showing(study, batch)):
                discard(study, study.items.filter(kind=Kind.REAL, source__in=texts))
                rows = Candidate.objects.filter(source__in=_named(study, texts))
                _store_items(study, stored_sets(rows))
    verb = "Struck out" if struck else "Restored"
    return Outcome(f"{verb} {counted(count, 'sentence')}.", count)


def withdraw_sentences(*, study: Study, ids: Sequence[int]) -> Outcome:
    """Stop showing every set that holds these sentences. The answers already given are kept."""
    with changing(study):
        count = 0
        for batch in batches(ids):
            live = study.sentences.filter(pk__in=batch, struck=False)
            for texts in batches(_sources_showing(study, list(live.values_list("pk", flat=True)))):
                study.items.filter(kind=Kind.REAL, source__in=texts).update(retired=True)
            count += live.update(struck=True)
        study.record(withdrawn=study.provenance.get("withdrawn", 0) + count)
    return Outcome(f"Withdrew {counted(count, 'sentence')}; their answers are kept.", count)


def clear_sets(study: Study) -> None:
    discard(study, study.items.filter(kind=Kind.REAL))
    delete_rows(study.candidates.all())


def clear_sentences(study: Study) -> None:
    clear_sets(study)
    delete_rows(study.sentences.all())


def stored_sets(candidates: QuerySet[Candidate]) -> list[CandidateSet]:
    """The sets as they were made, struck sentences included."""
    picks = defaultdict(list)
    rows = candidates.order_by("pk").values_list("source__text", "sentence__text", "methods")
    for source, text, methods in rows:
        picks[source].append((text, methods))
    return [CandidateSet.merge(source, each) for source, each in picks.items()]


def shown_sets(study: Study, limit: int = 2_000) -> list[CandidateSet]:
    """The first sets as annotators see them."""
    items = study.items.filter(kind=Kind.REAL, retired=False).order_by("pk")
    return [CandidateSet(*row) for row in items.values_list("source", "options", "methods")[:limit]]


def sources(study: Study) -> QuerySet[Sentence]:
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


def store_sentences(study: Study, texts: Sequence[str]) -> dict[str, int]:
    """The id of each text, storing those that are new."""
    texts = list(dict.fromkeys(texts))
    check_texts(texts, MAX_SENTENCE_LENGTH)
    ids = _sentence_ids(study, texts)
    new = [text for text in texts if text not in ids]
    rows = ((text, _digest(text)) for text in new)
    insert_rows(Sentence, ["text", "digest"], rows, study_id=study.pk)
    return ids | _sentence_ids(study, new)


def _store_sets(study: Study, sets: Sequence[CandidateSet]) -> None:
    for each in sets:
        if not 2 <= len(each.options) <= MOST_OPTIONS:
            raise InputError(
                f"{quoted(each.source)} has {counted(len(each.options), 'candidate')}; "
                f"a source needs from 2 to {MOST_OPTIONS}."
            )
    ids = store_sentences(study, [text for each in sets for text in (each.source, *each.options)])
    rows = (
        (ids[each.source], ids[text], as_json(methods))
        for each in sets
        for text, methods in zip(each.options, each.methods, strict=True)
    )
    insert_rows(Candidate, ["source_id", "sentence_id", "methods"], rows, study_id=study.pk)
    _store_items(study, sets)


def _store_items(study: Study, sets: Sequence[CandidateSet]) -> None:
    struck = study.sentences.filter(struck=True).values_list("text", flat=True)
    rows = [
        (each.source, as_json(each.options), as_json(each.methods), new_shuffle())
        for each in (strike(sets, struck) if struck else sets)
    ]
    columns = ["source", "options", "methods", "shuffle"]
    insert_rows(Item, columns, rows, study_id=study.pk, target=study.overlap)


def _sources_showing(study: Study, ids: Collection[int]) -> list[str]:
    holding = Candidate.objects.filter(sentence__in=ids).values("source")
    affected = study.sentences.filter(Q(pk__in=ids) | Q(pk__in=holding))
    return list(affected.values_list("text", flat=True))


def _sentence_ids(study: Study, texts: Sequence[str]) -> dict[str, int]:
    ids: dict[str, int] = {}
    for batch in batches(texts) if study.sentences.exists() else ():
        ids.update(_named(study, batch).values_list("text", "pk"))
    return ids


def _named(study: Study, texts: Sequence[str]) -> QuerySet[Sentence]:
    return study.sentences.filter(digest__in=[_digest(text) for text in texts])


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
