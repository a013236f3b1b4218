"""Storing answers that were not given here: imported, restored or simulated ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from experiments.bulk import as_json, insert_rows
from experiments.models import Kind, Study
from judgments.assignment.seat import Seat
from judgments.assignment.sql import Sql, marks
from judgments.models import Answer
from judgments.quality.exclusion import apply_gold_rule
from judgments.quality.tally import flags_for, tally
from phraselab.errors import InputError

COLUMNS = (
    "item_id", "annotator_id", "number", "order", "choice", "gold", "correct", "late",
    "response_ms", "answered_at",
)  # fmt: skip
ITEMS_PER_UPDATE = 5000


class ReadyAnswer(NamedTuple):
    annotator_id: int
    item_id: int
    order: Sequence[int]  # indexes into item.options, as shown
    choice: Sequence[int]  # indexes into item.options, best first
    response_ms: int | None = None
    answered_at: datetime | None = None
    late: bool = False
    number: int | None = None  # its place among the person's trials; by default the next


@transaction.atomic
def store_answers(
    *,
    study: Study,
    answers: Iterable[ReadyAnswer],
    simulated: bool = False,
    judge_by_gold: bool = False,
) -> int:
    """Store answers to the study's items, and bring every counter up to date.

    Create their annotators first, with counters at zero and `excluded` as it should be.
    `judge_by_gold` applies the gold rule to them afterwards. Returns the number stored.
    """
    if simulated and not study.simulated:
        raise InputError("Simulated answers can only go into a study marked as simulated.")
    answers = list(answers)  # nothing else may query while the rows are being copied in
    sql, seats = Sql(), {}
    for annotator_id in sorted({answer.annotator_id for answer in answers}):
        seat = Seat.by_id(sql, annotator_id)
        if seat is None or seat.person.study_id != study.pk or seat.person.preview:
            raise InputError(f"Annotator {annotator_id} is not in this study.")
        seats[annotator_id] = seat
    gold = study.items.filter(kind=Kind.GOLD).values_list("pk", "correct", "retired")
    expected = {item: (correct, retired) for item, correct, retired in gold}
    counted: Counter[int] = Counter()
    insert_rows(Answer, COLUMNS, _rows(answers, seats, expected, counted, sql), study_id=study.pk)
    _count_on_items(sql, counted)
    for seat in seats.values():
        seat.person.flags = flags_for(seat.person)
        if judge_by_gold:
            apply_gold_rule(seat)
        seat.save()
    study.touch()
    return len(answers)


def _rows(
    answers: list[ReadyAnswer],
    seats: dict[int, Seat],
    expected: dict[int, tuple[int | None, bool]],
    counted: Counter[int],
    sql: Sql,
) -> Iterator[tuple]:
    adapt_time = sql.database.ops.adapt_datetimefield_value
    for annotator_id, item, order, choice, response_ms, answered_at, late, number in answers:
        seat = seats[annotator_id]
        person, gold, correct, scored = seat.person, item in expected, None, None
        if gold:
            option, retired = expected[item]
            correct = None if option is None else seat.task.passes(choice, option)
            scored = None if retired else correct
        elif not person.excluded:
            counted[item] += 1
        number = number or person.dealt + 1
        person.dealt = max(person.dealt, number)
        tally(seat, order, choice, gold=gold, correct=scored, response_ms=response_ms)
        shown = (item, annotator_id, number, as_json(order), as_json(choice))
        yield (*shown, gold, correct, late, response_ms, adapt_time(answered_at))


def _count_on_items(sql: Sql, counted: Counter[int]) -> None:
    by_count = defaultdict(list)
    for item, count in sorted(counted.items()):
        by_count[count].append(item)
    for count, items in by_count.items():
        for start in range(0, len(items), ITEMS_PER_UPDATE):
            some = items[start : start + ITEMS_PER_UPDATE]
            sql.run(
                "UPDATE experiments_item SET taken = taken + %s, answered = answered + %s"
                f" WHERE id IN ({marks(len(some))})",
                *(count, count, *some),
            )
