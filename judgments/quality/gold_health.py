"""Finding gold that is itself wrong or unclear, and retiring it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import Count, F, Q

from accounts.teams import log_change
from common.writers import short_transaction
from experiments.models import Item, Kind, Study
from judgments.assignment.catching_up import catch_up
from judgments.assignment.sql import Sql, in_transaction
from judgments.assignment.state import AnnotatorState
from judgments.models import Annotator, Answer
from judgments.quality.exclusion import apply_gold_rule
from judgments.quality.rules import fails_gold
from judgments.quality.tally import flags_for

JUDGED_AFTER = 4  # answers by good annotators
GOOD_ON_THE_REST = 0.7


@dataclass
class GoldHealth:
    """A gold question with a source, or a gold text with all the questions that it is in."""

    text: str
    item_ids: list[int] = field(default_factory=list)
    seen: int = 0  # by good annotators
    right: int = 0
    retired: bool = True

    @property
    def accuracy(self) -> float | None:
        return self.right / self.seen if self.seen else None

    @property
    def suspect(self) -> bool:
        """It is held to the rule that people are held to."""
        return not self.retired and fails_gold(
            right=self.right, seen=self.seen, min_accuracy=GOOD_ON_THE_REST, min_gold=JUDGED_AFTER
        )


def gold_health(study: Study) -> list[GoldHealth]:
    """How good annotators do on each piece of gold: suspects first, then the most failed."""
    # Allowing one error more keeps in those whom the gold in question pulled under the line.
    good = (
        Annotator.objects.enrolled(study)
        .filter(gold_right__gte=GOOD_ON_THE_REST * (F("gold_seen") - 1))
        .exclude(excluded=True, decided_by_hand=True)
    )
    answers = Answer.objects.filter(study=study, gold=True, annotator__in=good).values_list("item")
    totals = answers.annotate(seen=Count("*"), right=Count("item", filter=Q(correct=True)))
    counts = {item: (seen, right) for item, seen, right in totals}
    units: dict[tuple[str, bool], GoldHealth] = defaultdict(lambda: GoldHealth(""))
    items = study.items.filter(kind=Kind.GOLD, replaced=False)
    for item, source, options, retired in items.values_list("pk", "source", "options", "retired"):
        seen, right = counts.get(item, (0, 0))
        for text in [source] if source else options:
            unit = units[text, retired]
            unit.text, unit.retired = text, retired
            unit.item_ids.append(item)
            unit.seen += seen
            unit.right += right
    # A sound text is not listed as retired just because some of its partners were.
    rows = [u for (text, gone), u in units.items() if not gone or (text, False) not in units]
    return sorted(rows, key=lambda u: (not u.suspect, u.retired, u.right - u.seen, u.text))


def retire_gold(
    *, study: Study, item_ids: Collection[int], user: Any = None, retired: bool = True
) -> int:
    """Stop showing these gold items and judge everyone without them; `retired=False` undoes it.

    Returns how many items changed.
    """
    items = Item.objects.filter(study=study, kind=Kind.GOLD, replaced=False, pk__in=item_ids)
    with short_transaction():
        changed = items.exclude(retired=retired).update(retired=retired)
        if changed:
            verb = "Retired" if retired else "Restored"
            log_change(study.team, user, f"{verb} {changed:,} gold item{'s' * (changed != 1)}")
            study.touch()
    # One person at a time, so that collection goes on. Calling again completes an interrupted run.
    answered = Answer.objects.filter(item__in=items).values_list("annotator", flat=True)
    holding = Annotator.objects.enrolled(study).filter(holding=True).values_list("pk", flat=True)
    for annotator_id in {*answered, *holding}:
        in_transaction(partial(_rescore, annotator_id))
        catch_up(annotator_id)
    return changed


def _rescore(annotator_id: int, sql: Sql) -> None:
    if not (state := AnnotatorState.by_id(sql, annotator_id)):
        return
    gold = Answer.objects.filter(annotator=annotator_id, gold=True, rejected=False)
    sound = Q(item__retired=False) | Q(item__replaced=True)  # a new design finds no fault with it
    marks = list(gold.filter(sound).values_list("correct", flat=True))
    right = marks.count(True)
    seen = right + marks.count(False)
    if (seen, right) != (state.person.gold_seen, state.person.gold_right):
        state.person.gold_seen, state.person.gold_right = seen, right
        state.person.flags = flags_for(state.person)
        apply_gold_rule(state, may_reinstate=True)
        state.save()
