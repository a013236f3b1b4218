"""One annotator's state, locked for the length of a transaction.

The trials that a person holds are stored on their own row. That one lock therefore orders
everything they do, from any number of tabs, and guards their leases too.
"""

import time
from dataclasses import dataclass
from typing import Any

import orjson
from django.utils import timezone

from experiments.bulk import as_json
from experiments.models import Kind
from experiments.protocol import Protocol
from judgments.assignment.sql import Sql, postgres_only
from judgments.models import Annotator, Status
from judgments.task_types import TASK_TYPES, TaskType

# A trial's id is its annotator's id and its number, so it says nothing about the item.
TRIALS_PER_PERSON = 10_000_000
PREVIEW_LENGTH = 20

CHANGING = (
    "status", "excluded", "decided_by_hand", "answers", "real_answers", "gold_seen", "gold_right",
    "timed_answers", "total_ms", "fast_answers", "first_picks", "last_picks", "tab_leaves",
    "withdrawn_answers", "dealt", "session_start", "holding", "lease_until",
)  # fmt: skip
FIXED = ("id", "study_id", "pseudonym", "preview")
PERSON = FIXED + CHANGING
RULES = (
    "cap", "session_length", "lease_minutes", "gold_rate", "min_accuracy", "min_gold",
    "practice_trials", "quiz_trials", "fast_ms",
)  # fmt: skip

# Statistics lag behind a study that was loaded a moment ago. PostgreSQL would then scan or sort
# whole tables, and keep that plan; every statement here has an index made for it.
_USE_INDEXES = postgres_only(
    ", set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true)"
    ", set_config('jit', 'off', true)"
)
_LOAD = f"""
    SELECT a.hand, a.training, a.flags, s.state, s.task,
        {", ".join(f"a.{name}" for name in PERSON)}, {", ".join(f"p.{name}" for name in RULES)}
        {_USE_INDEXES}
    FROM judgments_annotator a
    JOIN experiments_study s ON s.id = a.study_id
    JOIN experiments_protocol p ON p.study_id = a.study_id
    WHERE a.{{column}} = %s {postgres_only("FOR NO KEY UPDATE OF a")}"""
_BY_TOKEN, _BY_ID = _LOAD.format(column="token"), _LOAD.format(column="id")
_SAVE = f"""
    UPDATE judgments_annotator
    SET hand = %s, training = %s, flags = %s, last_seen_at = COALESCE(%s, last_seen_at),
        {", ".join(f"{name} = %s" for name in CHANGING)}
    WHERE id = %s"""


@dataclass(slots=True)
class Trial:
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
    lapsed: bool = False  # its lease ended: not shown, but an answer is still accepted


def _partial(model: type, names: tuple[str, ...], values: tuple) -> Any:
    """A model instance with just these fields, at a tenth of the cost of constructing one."""
    instance: Any = object.__new__(model)
    instance.__dict__.update(zip(names, values, strict=False))
    return instance


class Seat:
    """`person` and `rules` hold only the fields listed above; store changes with `save`."""

    def __init__(self, sql: Sql, row: tuple) -> None:
        hand, training, flags, self.study_state, task = row[:5]
        self.sql = sql
        self.task: TaskType = TASK_TYPES[task]
        self.hand = [Trial(**trial) for trial in orjson.loads(hand)]
        self.training: dict[str, Any] = orjson.loads(training)
        self.person: Annotator = _partial(Annotator, PERSON, row[5:])
        self.person.flags = orjson.loads(flags)
        self.rules: Protocol = _partial(Protocol, RULES, row[5 + len(PERSON) :])

    @classmethod
    def by_token(cls, sql: Sql, token: str) -> "Seat | None":
        row = sql.row(_BY_TOKEN, token)
        return cls(sql, row) if row else None

    @classmethod
    def by_id(cls, sql: Sql, annotator_id: int) -> "Seat | None":
        """None if the person has just been erased."""
        row = sql.row(_BY_ID, annotator_id)
        return cls(sql, row) if row else None

    @property
    def working(self) -> bool:
        return self.person.status == Status.WORKING

    @property
    def showing(self) -> list[Trial]:
        return [trial for trial in self.hand if not trial.lapsed]

    @property
    def session_answers(self) -> int:
        return max(0, self.person.answers - self.person.session_start)

    @property
    def room(self) -> int:
        """How many more real or gold trials this person may be dealt."""
        limit = min(self.rules.cap, PREVIEW_LENGTH) if self.person.preview else self.rules.cap
        if self.rules.session_length:
            limit = min(limit, self.person.session_start + self.rules.session_length)
        held = sum(trial.kind in (Kind.REAL, Kind.GOLD) for trial in self.showing)
        return limit - self.person.answers - held

    def trial_id(self, trial: Trial) -> int:
        return self.person.id * TRIALS_PER_PERSON + trial.number

    def save(self, *, active: bool = False) -> None:
        """`active` means that the person made this request, which extends their leases."""
        person, seen_at = self.person, None
        person.holding = any(trial.leased for trial in self.hand)
        if active:
            person.lease_until = time.time() + 60 * self.rules.lease_minutes
            seen_at = self.sql.database.ops.adapt_datetimefield_value(timezone.now())
        self.sql.run(
            _SAVE,
            as_json(self.hand),
            as_json(self.training),
            as_json(person.flags),
            seen_at,
            *(getattr(person, name) for name in CHANGING),
            person.id,
        )
