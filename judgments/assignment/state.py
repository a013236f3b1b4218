"""One annotator's state, locked for the length of a transaction.

The trials that a person holds are stored on their own row. That one lock therefore orders
everything they do, from any number of tabs, and guards their leases and their pay too. The row is
read into plain dataclasses, which cost a tenth of what model instances do.
"""

import time
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
from django.utils import timezone

from experiments.models import Kind
from experiments.storage.bulk import as_json
from judgments.assignment.sql import Sql, postgres_only
from judgments.models import Status
from judgments.task_interface import answering

# A trial's id is its annotator's id and its number, so it says nothing about the item.
TRIALS_PER_PERSON = 10_000_000
PREVIEW_LENGTH = 20
PAID_KINDS = frozenset({Kind.REAL.value, Kind.GOLD.value})
# Until their first answer a person holds one slot, this long: many who join never answer.
FIRST_LEASE_SECONDS = 45


@dataclass(slots=True)
class AnnotatorRow:
    """The columns of `Annotator` that collection uses. All but the first four are saved."""

    id: int
    study_id: int
    pseudonym: str
    preview: bool
    status: str
    excluded: bool
    decided_by_hand: bool
    answers: int
    real_answers: int
    gold_seen: int
    gold_right: int
    timed_answers: int
    total_ms: int
    fast_answers: int
    first_picks: int
    last_picks: int
    repeats: int
    last_point: int | None
    tab_leaves: int
    impossible_times: int
    claimed_until: float
    dealt: int
    list_number: int
    list_left: int
    session_start: int
    session_length: int
    holding: bool
    lease_until: float
    unbooked: int
    unbooked_rate: Any  # a float from SQLite, a Decimal from PostgreSQL
    recount_up_to: int
    flags: list[str]


class Rules(NamedTuple):
    """The columns of `Study` (the first six) and of `Protocol` that collection goes by."""

    state: str
    task: str
    pay_per_answer: Any  # as `unbooked_rate`
    fixed_sides: bool
    lists: int
    overlap: int
    cap: int
    lease_minutes: float
    gold_rate: float
    min_accuracy: float
    min_gold: int
    practice_trials: int
    quiz_trials: int
    fast_ms: int


@dataclass(slots=True)
class Trial:
    """An item as it was dealt to one person."""

    number: int
    item: int
    kind: str
    source: str
    options: list[str]  # as shown
    order: list[int]  # their indexes in the item
    correct: int | None
    feedback: str
    dealt_at: float
    leased: bool  # it holds one of the item's slots
    lapsed: bool = False  # taken back: not shown, but an answer is still accepted
    fixed: bool = False  # its sides mean something, so choosing one is no habit
    details: Any = None  # see `Item.details`
    block: str = ""  # of the person's list


_PERSON = [field.name for field in fields(AnnotatorRow)]
_SAVED = _PERSON[4:-1]  # `flags` is JSON, and is saved beside the other JSON columns
_saved_values = attrgetter(*_SAVED)
_COLUMNS = [
    *(f"s.{name}" for name in Rules._fields[:6]),
    *(f"p.{name}" for name in Rules._fields[6:]),
    *(f"a.{name}" for name in (*_PERSON, "hand", "training")),
]
_FIRST_OF_PERSON, _FLAGS = len(Rules._fields), _COLUMNS.index("a.flags")

# Statistics lag behind a study that was loaded a moment ago. PostgreSQL would then scan or sort
# whole tables, and keep that plan; every statement here has an index made for it.
_USE_INDEXES = postgres_only(
    ", set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true)"
    ", set_config('jit', 'off', true)"
)
_LOAD = f"""
    SELECT {", ".join(_COLUMNS)} {_USE_INDEXES}
    FROM judgments_annotator a
    JOIN experiments_study s ON s.id = a.study_id
    JOIN experiments_protocol p ON p.study_id = a.study_id
    WHERE a.{{column}} = %s {postgres_only("FOR NO KEY UPDATE OF a")}"""
_BY_TOKEN, _BY_ID = _LOAD.format(column="token"), _LOAD.format(column="id")
_SAVE = f"""
    UPDATE judgments_annotator
    SET hand = %s, training = %s, flags = %s, last_seen_at = COALESCE(%s, last_seen_at),
        {", ".join(f"{name} = %s" for name in _SAVED)}
    WHERE id = %s"""


class AnnotatorState:
    """A person's counters and trials, with their study's rules. Store changes with `save`."""

    def __init__(self, sql: Sql, row: tuple) -> None:
        flags, hand, training = map(orjson.loads, row[_FLAGS : _FLAGS + 3])
        self.sql = sql
        self.rules = Rules._make(row[:_FIRST_OF_PERSON])
        self.task = answering(self.rules.task)
        self.person = AnnotatorRow(*(*row[_FIRST_OF_PERSON:_FLAGS], flags))
        self.hand = [Trial(**trial) for trial in hand]
        self.training: dict[str, Any] = training

    @classmethod
    def by_token(cls, sql: Sql, token: str) -> "AnnotatorState | None":
        """Lock and read the person who holds this token."""
        row = sql.row(_BY_TOKEN, token)
        return cls(sql, row) if row else None

    @classmethod
    def by_id(cls, sql: Sql, annotator_id: int) -> "AnnotatorState | None":
        """Lock and read a person. None if they have just been erased."""
        row = sql.row(_BY_ID, annotator_id)
        return cls(sql, row) if row else None

    @property
    def working(self) -> bool:
        return self.person.status == Status.WORKING

    @property
    def behind(self) -> bool:
        """Whether an exclusion, reinstatement or withdrawal has yet to reach all their answers."""
        person = self.person
        return bool(person.recount_up_to or (person.status == Status.WITHDRAWN and person.answers))

    @property
    def showing(self) -> list[Trial]:
        return [trial for trial in self.hand if not trial.lapsed]

    @property
    def paid_trials(self) -> list[Trial]:
        """Those on show that count towards the batch."""
        return [trial for trial in self.hand if not trial.lapsed and trial.kind in PAID_KINDS]

    @property
    def session_answers(self) -> int:
        return max(0, self.person.answers - self.person.session_start)

    @property
    def answers_left(self) -> int:
        """How many more answers their batch and the cap allow."""
        person = self.person
        if person.list_number:
            return person.list_left
        limit = min(self.rules.cap, PREVIEW_LENGTH) if person.preview else self.rules.cap
        if person.session_length:
            limit = min(limit, person.session_start + person.session_length)
        return limit - person.answers

    @property
    def room(self) -> int:
        """How many more real or gold trials they may be dealt. Below 0, they hold too many."""
        left = self.answers_left
        if not (self.person.answers or self.person.preview):
            left = min(left, 1)
        return left - len(self.paid_trials)

    def trial_id(self, trial: Trial) -> int:
        """The id by which the person's browser knows the trial."""
        return self.person.id * TRIALS_PER_PERSON + trial.number

    def save(self, *, active: bool = False) -> None:
        """`active` means that the person made this request, which extends their leases."""
        person, seen_at = self.person, None
        person.holding = any(trial.leased for trial in self.hand) or self.behind
        if active:
            seconds = 60 * self.rules.lease_minutes
            if not person.answers:
                seconds = min(seconds, FIRST_LEASE_SECONDS)
            person.lease_until = time.time() + seconds
            seen_at = self.sql.database.ops.adapt_datetimefield_value(timezone.now())
        texts = map(as_json, (self.hand, self.training, person.flags))
        self.sql.run(_SAVE, *texts, seen_at, *_saved_values(person), person.id)
