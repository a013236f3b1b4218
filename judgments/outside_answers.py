"""Storing and counting answers that were not given here: imported or simulated ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import compress, repeat
from types import SimpleNamespace
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Case, F, When

from experiments.models import Item, Kind, Study
from experiments.storage.bulk import as_json, batches, insert_rows, update_ids
from judgments.assignment.catching_up import catch_up
from judgments.assignment.sql import Sql
from judgments.assignment.state import AnnotatorState
from judgments.models import Annotator, Answer, Status
from judgments.pay.ledger import credit_simulated
from judgments.quality.exclusion import apply_gold_rule
from judgments.quality.sides import forgive_shared_sides
from judgments.quality.tally import COUNTERS, flags_for, tally
from judgments.task_interface import answering
from phraselab.errors import InputError

COLUMNS = (
    "annotator_id", "item_id", "number", "order", "choice", "gold", "correct", "response_ms",
    "answered_at",
)  # fmt: skip

Change = tuple[int, int, dict[str, int]]  # an annotator, their last trial, and counters' changes


class OutsideAnswer(NamedTuple):
    """An answer that was not dealt here: an imported or a simulated one."""

    annotator_id: int
    item_id: int
    order: Sequence[int]  # indexes into item.options, as shown
    choice: Sequence[int]  # indexes into item.options, best first
    response_ms: int | None = None
    answered_at: datetime | None = None
    late: bool = False
    number: int | None = None  # its place among the person's trials; by default the next


class Tallies:
    """What some answers add to their people's counters, worked out without holding any lock."""

    def __init__(self, study: Study) -> None:
        # Gold that an edit has only staged so far is graded too.
        gold = Item.objects.filter(study__in=[study.pk, -study.pk], kind=Kind.GOLD)
        self._gold = {
            pk: (correct, details, retired and not replaced)
            for pk, correct, details, retired, replaced in gold.values_list(
                "pk", "correct", "details", "retired", "replaced"
            )
        }
        task, rules = answering(study.task), study.protocol
        self._passes, zeros = task.passes, dict.fromkeys(COUNTERS, 0) | {"last_point": None}
        self.people: dict[int, Any] = defaultdict(
            lambda: SimpleNamespace(person=SimpleNamespace(**zeros), rules=rules, task=task)
        )

    def count(
        self,
        annotator: int,
        item: int,
        order: Sequence[int],
        choice: Sequence[int],
        response_ms: int | None,
        rejected: bool = False,
    ) -> tuple[bool, bool | None]:
        """Count one answer. Returns whether it is to gold, and then whether it is right."""
        theirs, gold, correct, scored = self.people[annotator], item in self._gold, None, None
        if gold:
            option, details, retired = self._gold[item]
            correct = None if option is None else self._passes(choice, option, details)
            scored = None if retired else correct
        elif rejected:
            theirs.person.real_answers -= 1
        tally(theirs, order, choice, gold=gold, correct=scored, response_ms=response_ms)
        return gold, correct

    def changes(self, last_trials: Mapping[int, int], sign: int = 1) -> list[Change]:
        """The argument of `count_on_people`; with a `sign` of -1, to take the answers away."""
        return [
            (pk, last_trials.get(pk, 0), {k: sign * counts[k] for k in COUNTERS if counts[k]})
            for pk, each in sorted(self.people.items())
            for counts in [vars(each.person)]
        ]


def count_on_people(changes: Iterable[Change], judge_by_gold: bool = False) -> None:
    """Change people's counters and flags. Those who have withdrawn meanwhile are left alone."""
    sql = Sql()
    for annotator, last_trial, counters in changes:
        state = AnnotatorState.by_id(sql, annotator)
        if state is None or state.person.status == Status.WITHDRAWN:
            continue
        for name, change in counters.items():
            setattr(state.person, name, max(0, getattr(state.person, name) + change))
        state.person.dealt = max(state.person.dealt, last_trial)
        state.person.flags = flags_for(state.person)
        if judge_by_gold:
            apply_gold_rule(state)
        state.save()


class ItemCounts:
    """What some counted answers add to their items' counters."""

    def __init__(self) -> None:
        self.answers: Counter[int] = Counter()
        self.turned: Counter[int] = Counter()

    def count(self, items: Sequence[int], orders: Iterable[Sequence[int]]) -> None:
        """Count an answer to each item, given the order in which it showed the options."""
        self.answers.update(items)
        self.turned.update(compress(items, [len(order) == 2 and order[0] for order in orders]))

    def take(self, items: Sequence[int]) -> tuple[list[int], list[int]]:
        """These items' answers, and how many were turned. All counts are then let go."""
        answers, turned, self.answers, self.turned = self.answers, self.turned, Counter(), Counter()
        return list(map(answers.get, items, repeat(0))), list(map(turned.get, items, repeat(0)))

    def changes(self, sign: int = 1) -> Iterator[tuple[list[int], int, int]]:
        """The arguments of `count_on_items`, once for all stored items with the same counts."""
        groups = defaultdict(list)
        for item in sorted(item for item in self.answers if item > 0):
            groups[self.answers[item], self.turned[item]].append(item)
        for (answers, turned), items in groups.items():
            yield items, sign * answers, sign * turned


def count_on_items(items: Sequence[int], answers: int, turned: int) -> None:
    """Give each of these items so many more counted answers, or fewer."""
    if_reversible = Case(When(reversible=True, then=turned), default=0)
    changes: dict[str, Any] = {"taken": answers, "answered": answers, "turned": if_reversible}
    update_ids(Item, items, {name: F(name) + change for name, change in changes.items()})


@transaction.atomic
def store_answers(
    *,
    study: Study,
    answers: Iterable[OutsideAnswer],
    simulated: bool = False,
    judge_by_gold: bool = False,
) -> int:
    """Store answers to the study's items in one transaction, and bring every counter up to date.

    Create their annotators first, with counters at zero and `excluded` as it should be.
    `judge_by_gold` applies the gold rule to them afterwards. Returns the number stored.
    """
    if simulated and not study.simulated:
        raise InputError("Simulated answers can only go into a study marked as simulated.")
    people = Annotator.objects.enrolled(study)
    last_trials = dict(people.values_list("pk", "dealt"))
    excluded = set(people.filter(excluded=True).values_list("pk", flat=True))
    tallies, rows, adapt_time = Tallies(study), [], connection.ops.adapt_datetimefield_value
    counts, counted = ItemCounts(), []
    for who, item, order, choice, response_ms, answered_at, late, number in answers:
        if who not in last_trials:
            raise InputError(f"Annotator {who} is not in this study.")
        number = number or last_trials[who] + 1
        last_trials[who] = max(last_trials[who], number)
        gold, correct = tallies.count(who, item, order, choice, response_ms)
        if not gold and who not in excluded:
            counted.append((item, order))
        shown = (who, item, number, as_json(order), as_json(choice))
        rows.append((*shown, gold, correct, response_ms, adapt_time(answered_at), late))
    counts.count([item for item, _ in counted], (order for _, order in counted))
    insert_rows(Answer, [*COLUMNS, "late"], rows, study_id=study.pk)
    for items, *change in counts.changes():
        for some in batches(items):
            count_on_items(some, *change)
    count_on_people(tallies.changes(last_trials), judge_by_gold)
    for who in tallies.people if judge_by_gold else ():
        catch_up(who)
    forgive_shared_sides(study)
    if simulated:
        credit_simulated(study, {who: each.person.answers for who, each in tallies.people.items()})
    study.touch()
    return len(rows)
