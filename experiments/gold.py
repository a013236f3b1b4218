"""Gold, and the hidden, practice and quiz items that are made from it."""

from collections.abc import Sequence

from experiments.editing import (
    Outcome,
    batches,
    changing,
    counted,
    discard,
    is_frozen,
    quoted,
    skipped,
)
from experiments.models import Gold, Item, Kind, Study
from experiments.task_types.registry import TASK_TYPES
from phraselab.errors import InputError

MAX_GOLD = 20_000
QUIZ_TRIES = 2
ACTIONS = ("approve", "remove")


def add_gold(*, study: Study, gold: Sequence[Gold]) -> Outcome:
    """Store unsaved gold, approved unless it says otherwise, and make its items.

    Approved gold takes the place of an unapproved proposal for the same phrase or source.
    """
    with changing(study):
        known = {_subject(each): each for each in study.gold.all()}
        new, replaced = [], []
        for each in gold:
            old = known.get(_subject(each))
            if old and each.approved and not old.approved:
                replaced.append(old.pk)
            elif old and each.approved and (old.label, old.text) != (each.label, each.text):
                raise InputError(f"{quoted(_subject(each))} is gold already, with another answer.")
            elif old:
                continue
            each.study = study
            known[_subject(each)] = each
            new.append(each)
        if len(known) > MAX_GOLD:
            raise InputError(f"A study takes at most {MAX_GOLD:,} rows of gold.")
        for batch in batches(replaced):
            study.gold.filter(pk__in=batch).delete()
        Gold.objects.bulk_create(new, batch_size=500)
        make_known_items(study)
    noun = f"gold {TASK_TYPES[study.task].material_name}"
    verb = "Added" if all(each.approved for each in gold) else "Proposed"
    notes = skipped(0, len(gold) - len(new), noun)
    return Outcome(f"{verb} {counted(len(new), noun)}.", len(new), notes)


def review_gold(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    if action not in ACTIONS:
        raise InputError(f"The action must be one of: {', '.join(ACTIONS)}.")
    if not ids:
        raise InputError("Choose at least one row first.")
    return (approve_gold if action == "approve" else remove_gold)(study=study, ids=ids)


def approve_gold(*, study: Study, ids: Sequence[int]) -> Outcome:
    with changing(study):
        proposals = study.gold.filter(approved=False)
        count = sum(proposals.filter(pk__in=batch).update(approved=True) for batch in batches(ids))
        make_known_items(study)
    return Outcome(f"Approved {counted(count, 'gold proposal')}.", count)


def remove_gold(*, study: Study, ids: Sequence[int]) -> Outcome:
    with changing(study):
        count = 0
        for batch in batches(ids):
            chosen = study.gold.filter(pk__in=batch)
            if is_frozen(study) and chosen.filter(approved=True).exists():
                raise InputError(
                    "People have been judged on this gold. Retire a bad question under "
                    "gold health instead, which also corrects their accuracy."
                )
            count += chosen.delete()[0]
        make_known_items(study)
    return Outcome(f"Removed {counted(count, 'row')} of gold.", count)


def make_known_items(study: Study) -> None:
    """Bring the gold, practice and quiz items into line with the approved gold and the protocol.

    Once real answers exist, items are only added.
    """
    protocol = study.protocol
    approved = list(study.gold.filter(approved=True).order_by("pk"))
    wanted = protocol.practice_trials + QUIZ_TRIES * protocol.quiz_trials
    training, hidden = TASK_TYPES[study.task].known_items(study, approved, wanted)
    # Where these are too few, assignment borrows from the hidden gold.
    for place, item in enumerate(training):
        item.kind = Kind.PRACTICE if place < protocol.practice_trials else Kind.QUIZ
    for item in hidden:
        item.kind = Kind.GOLD

    existing = study.items.filter(kind__in=[Kind.GOLD, Kind.PRACTICE, Kind.QUIZ])
    made = set()
    if is_frozen(study):
        made = {_question(item) for item in existing}  # retired ones too, which must not come back
    else:
        discard(study, existing)
    new = [item for item in (*training, *hidden) if _question(item) not in made]
    for item in new:
        item.study = study
    Item.objects.bulk_create(new, batch_size=500)


def _subject(gold: Gold) -> str:
    return gold.source or gold.text


def _question(item: Item) -> str | frozenset[str]:
    return item.source or frozenset(item.options)
