"""Gold, and the hidden, practice and quiz items that are made from it."""

from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet

from common.phrasing import counted, plain, quoted, skipped
from experiments.changes import Outcome, check_texts, is_frozen
from experiments.design.interface import design_of
from experiments.models import MAX_TEXT_LENGTH, Gold, Item, Kind, State, Study
from experiments.storage.bulk import as_json, id_list, json_or_null
from experiments.storage.discarding import discard, held_items, retire_for_good
from experiments.storage.edits import Edit, editing
from phraselab.errors import InputError
from phraselab.tables import Table

MAX_GOLD = 20_000
QUIZ_TRIES = 2
ACTIONS = ("approve", "remove")
_GOLD_COLUMNS = ["text", "label", "source", "distractors", "approved", "origin"]


def gold_of(study: Study) -> QuerySet[Gold]:
    """Approved gold and open proposals."""
    return study.gold.filter(discarded=False)


def read_labelled(table: Table, column: str, labels: Sequence[str]) -> list[Gold]:
    """Unsaved gold from a table with a text in `column`, and one of the `labels` beside it."""
    texts, cells = table.text(column, required=True), table.text("label", required=True)
    check_texts(texts, MAX_TEXT_LENGTH)
    gold: dict[str, Gold] = {}
    for row, (text, cell) in enumerate(zip(texts, cells, strict=True)):
        if (label := cell.strip().lower()) not in labels:
            allowed = f"{', '.join(labels[:-1])} or {labels[-1]}"
            raise table.error(row, f"the label {quoted(cell)} must be {allowed}.")
        if (first := gold.setdefault(plain(text), Gold(text=text, label=label)).label) != label:
            both = " and ".join(sorted([first, label], key=labels.index))
            raise table.error(row, f"{quoted(text)} is labelled both {both}.")
    return list(gold.values())


def add_gold(*, study: Study, gold: Sequence[Gold]) -> Outcome:
    """Store unsaved gold, approved unless it says otherwise, and make its items.

    Approved gold takes the place of a proposal for the same text or source.
    """
    with editing(study) as edit:
        known = {plain(each.subject): each for each in study.gold.all()}
        new, replaced = [], []
        for each in gold:
            old = known.get(plain(each.subject))
            if old and each.approved and not old.approved:
                replaced.append(old.pk)
            elif old and each.approved and _answer(old) != _answer(each):
                raise InputError(f"{quoted(each.subject)} is gold already, with another answer.")
            elif old:
                continue
            known[plain(each.subject)] = each
            new.append(each)
        if sum(not each.discarded for each in known.values()) > MAX_GOLD:
            raise InputError(f"A study takes at most {MAX_GOLD:,} rows of gold.")
        edit.delete(study.gold.filter(pk__in=id_list(replaced)))
        rows = (
            (g.text, g.label, g.source, as_json(g.distractors), g.approved, g.origin) for g in new
        )
        edit.insert(Gold, _GOLD_COLUMNS, rows)
        if approved := [each for each in new if each.approved]:
            _refuse_stimuli(study, approved)
            make_known_items(edit, approved=[*_approved(study), *approved])
    noun = f"gold {design_of(study.task).material_name}"
    verb = "Added" if all(each.approved for each in gold) else "Proposed"
    notes = skipped(0, len(gold) - len(new), noun)
    return Outcome(f"{verb} {counted(len(new), noun)}.", len(new), notes)


def add_proposals(study: Study, gold: Sequence[Gold]) -> Outcome:
    """Store gold that a program has proposed, and record the corpus that it drew on."""
    with editing(study) as edit:
        if study.corpus:
            edit.record(gold_corpus=study.corpus.name)
        return add_gold(study=study, gold=gold)


def review_gold(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    """Approve proposals, or remove gold."""
    if action not in ACTIONS:
        raise InputError(f"The action must be one of: {', '.join(ACTIONS)}.")
    if not ids:
        raise InputError("Choose at least one row first.")
    return (approve_gold if action == "approve" else remove_gold)(study=study, ids=ids)


def approve_gold(*, study: Study, ids: Sequence[int]) -> Outcome:
    """Put proposals to use."""
    with editing(study) as edit:
        chosen = gold_of(study).filter(approved=False, pk__in=id_list(ids))
        _refuse_stimuli(study, chosen)
        count = edit.update(chosen, approved=True)
        make_known_items(edit, approved=list((_approved(study) | chosen).order_by("pk")))
    return Outcome(f"Approved {counted(count, 'gold proposal')}.", count)


def remove_gold(*, study: Study, ids: Sequence[int]) -> Outcome:
    """Remove gold. What was proposed is remembered, so that it is not proposed again."""
    with editing(study) as edit:
        chosen = gold_of(study).filter(pk__in=id_list(ids))
        if chosen.filter(approved=True).exists():
            if is_frozen(study):
                raise InputError(
                    "People have been judged on this gold. Retire a bad question under "
                    "gold health instead, which also corrects their accuracy."
                )
            make_known_items(edit, approved=list(_approved(study).exclude(pk__in=chosen)))
        proposed = chosen.filter(origin=Gold.Origin.PROPOSED)
        count = edit.update(proposed, approved=False, discarded=True)
        count += edit.delete(chosen.exclude(pk__in=proposed))
    return Outcome(f"Removed {counted(count, 'row')} of gold.", count)


def make_known_items(
    edit: Edit, *, approved: Sequence[Gold] | None = None, struck: Collection[str] | None = None
) -> None:
    """Bring the gold, practice and quiz items into line with the approved gold and the protocol.

    Give `approved` gold or `struck` texts if this edit changes them. Once real answers exist,
    items are only added, but for those that show a withdrawn text.
    """
    study, protocol = edit.study, edit.study.protocol
    if not (known_items := design_of(study.task).known_items):
        return
    approved = list(_approved(study)) if approved is None else approved
    struck = struck_texts(study) if struck is None else struck
    usable = [each for each in approved if each.source not in struck and each.text not in struck]
    wanted = protocol.practice_trials + QUIZ_TRIES * protocol.quiz_trials
    training, hidden = known_items(study, usable, wanted, struck)
    # Where these are too few, assignment borrows from the hidden gold.
    for place, item in enumerate(training):
        item.kind = Kind.PRACTICE if place < protocol.practice_trials else Kind.QUIZ
    for item in hidden:
        item.kind = Kind.GOLD
    made = _make_way(edit, struck)
    new = [item for item in (*training, *hidden) if _question(item) not in made]
    rows = (
        (it.kind, it.source, as_json(it.options), it.correct, json_or_null(it.details), it.shuffle)
        for it in new
    )
    edit.insert(Item, ["kind", "source", "options", "correct", "details", "shuffle"], rows)


def struck_texts(study: Study) -> set[str]:
    """The texts of the materials that are struck out, which nobody is to be shown."""
    struck = design_of(study.task).materials(study).filter(struck=True)
    return set(struck.values_list("text", flat=True))


def _make_way(edit: Edit, struck: Collection[str]) -> set[str | frozenset[str]]:
    """Take out the known items that are to be made again, and return the questions that stay."""
    study = edit.study
    kinds = [Kind.GOLD, Kind.PRACTICE, Kind.QUIZ]
    existing = list(study.items.filter(kind__in=kinds, replaced=False))
    if is_frozen(study):
        # One that a researcher retired stays too, so that it does not come back.
        spoilt = {
            item.pk
            for item in existing
            if not item.retired and any(text in struck for text in (item.source, *item.options))
        }
        retire_for_good(edit, sorted(spoilt))
        return {_question(item) for item in existing if item.pk not in spoilt}
    ids = [item.pk for item in existing]
    if study.state in (State.OPEN, State.PAUSED):  # any of them may be dealt this moment
        retire_for_good(edit, ids)
    else:
        discard(edit, ids, held_items(study))
    return set()


def _refuse_stimuli(study: Study, gold: Iterable[Gold]) -> None:
    task = design_of(study.task)
    judged, struck = set(map(plain, task.judged(study))), set(map(plain, struck_texts(study)))
    for each in gold:
        if out := next((t for t in (each.source, each.text) if plain(t) in struck), None):
            raise InputError(f"{quoted(out)} is struck out, so it cannot be gold.")
        if plain(each.subject) in judged:
            raise InputError(
                f"{quoted(each.subject)} is one of the study's stimuli, so it cannot be gold too: "
                "people would be stopped for the very judgment that you ask of them."
            )


def _approved(study: Study) -> QuerySet[Gold]:
    return study.gold.filter(approved=True).order_by("pk")


def _answer(gold: Gold) -> tuple[str, str]:
    return gold.label, plain(gold.text)


def _question(item: Item) -> str | frozenset[str]:
    return item.source or frozenset(item.options)
