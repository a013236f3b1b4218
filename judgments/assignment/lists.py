"""Lists that are answered whole, each by `Study.overlap` people.

Nothing counts a list's places: they are read from the people. Someone has a place if they have
finished their list or are at work on it, and are not excluded. So one who quits, falls silent,
withdraws or is excluded frees theirs by that alone. Whoever has begun a list may always finish it.
"""

import random
import time
from typing import NamedTuple

from judgments.assignment.sql import IS_POSTGRES, Sql
from judgments.assignment.state import PAID_KINDS, AnnotatorState

_LOCKS = 1  # the first half of a PostgreSQL advisory lock's key; the study is the second


class Places(NamedTuple):
    """The people who have a place on one list."""

    finished: int = 0
    at_work: int = 0
    judgments: int = 0  # their real answers


def places(sql: Sql, study_id: int, lists: int) -> dict[int, Places]:
    """How many people have a place on each list, by the list's number."""
    rows = sql.rows(
        """SELECT list_number, COUNT(*) FILTER (WHERE list_left = 0),
            COUNT(*) FILTER (WHERE list_left > 0), SUM(real_answers)
        FROM judgments_annotator
        WHERE study_id = %s AND list_number > 0 AND NOT preview AND NOT excluded AND (
            (list_left = 0 AND status <> 'withdrawn') OR (status = 'working' AND lease_until > %s))
        GROUP BY list_number""",
        study_id,
        time.time(),
    )
    found = {number: Places(*counts) for number, *counts in rows}
    return {number: found.get(number, Places()) for number in range(1, lists + 1)}


def has_unfinished_list(sql: Sql, study_id: int, lists: int, wanted: int) -> bool:
    """Whether a place is free, or may yet come free."""
    return any(each.finished < wanted for each in places(sql, study_id, lists).values())


def keep_place(state: AnnotatorState, seen: list[int]) -> bool:
    """See that the person has a list, without the items `seen` in training. False if none is free.

    Someone whose place lapsed before their first answer is a newcomer again.
    """
    person = state.person
    if person.list_number and (person.answers or person.preview or not has_lapsed(state)):
        return True
    number = random.randint(1, state.rules.lists) if person.preview else _furthest_behind(state)
    blocks = state.task.list_order(person.study_id, number, person.pseudonym) if number else []
    queue = [[name, [item for item in items if item not in seen]] for name, items in blocks]
    queue = [block for block in queue if block[1]]
    length = sum(len(items) for _, items in queue)
    # The trial on their screen stays if this list begins with it too, as with a shared filler.
    first = queue[0][1][0] if queue else None
    state.hand = [t for t in state.hand if t.kind not in PAID_KINDS or t.item == first]
    state.training["list"] = queue
    if any(trial.item == first for trial in state.hand):
        next_item(state)
    person.list_number, person.list_left = number, length
    person.session_length = length or person.session_length
    return bool(number)


def has_lapsed(state: AnnotatorState) -> bool:
    """Whether the person was silent for so long that their place could go to another."""
    return bool(state.person.list_number) and state.person.lease_until <= time.time()


def next_item(state: AnnotatorState) -> tuple[str, int] | None:
    """Take the next block's name and item off what is left of the person's list."""
    if not (queue := state.training["list"]):
        return None
    name, items = queue[0]
    item = items.pop(0)
    if not items:
        del queue[0]
    return name, item


def undealt(state: AnnotatorState) -> int:
    """How many trials of their list have not been handed out."""
    return sum(len(items) for _, items in state.training["list"])


def _furthest_behind(state: AnnotatorState) -> int:
    """The list with the fewest people, or 0 if all are full. Newcomers choose one at a time."""
    person, rules = state.person, state.rules
    if IS_POSTGRES:  # SQLite has only one writer anyway
        state.sql.rows("SELECT pg_advisory_xact_lock(%s::int, %s::int)", _LOCKS, person.study_id)
    taken, *_, number = min(
        (each.finished + each.at_work, number != person.list_number, each.finished, number)
        for number, each in places(state.sql, person.study_id, rules.lists).items()
    )
    return number if taken < rules.overlap else 0
