"""The counters kept for each annotator, and the flags that follow from them."""

from collections.abc import Sequence

from judgments.assignment.seat import Seat
from judgments.models import Annotator, Flag

FLAG_AFTER = 20  # answers; fewer say little about a habit
SPEEDING_SHARE = 0.3
ONE_SIDE_SHARE = 0.9
TAB_SHARE = 0.2

COUNTERS = (
    "answers", "real_answers", "gold_seen", "gold_right", "timed_answers", "total_ms",
    "fast_answers", "first_picks", "last_picks", "tab_leaves",
)  # fmt: skip


def tally(
    seat: Seat,
    order: Sequence[int],
    choice: Sequence[int],
    *,
    gold: bool,
    correct: bool | None,
    response_ms: int | None,
) -> None:
    """Count one stored answer. `correct` is None unless it bears on accuracy."""
    person = seat.person
    person.answers += 1
    person.real_answers += not gold
    if order:  # an imported file may not record it
        person.first_picks += choice[0] == order[0]
        person.last_picks += choice[0] == order[-1]
    if correct is not None:
        person.gold_seen += 1
        person.gold_right += correct
    if response_ms is not None:
        person.timed_answers += 1
        person.total_ms += response_ms
        person.fast_answers += response_ms < seat.rules.fast_ms


def flags_for(person: Annotator) -> list[str]:
    habits = (
        (Flag.SPEEDING, person.fast_answers, person.timed_answers, SPEEDING_SHARE),
        (Flag.ONE_SIDE, max(person.first_picks, person.last_picks), person.answers, ONE_SIDE_SHARE),
        (Flag.LEAVES_TAB, person.tab_leaves, person.answers, TAB_SHARE),
    )
    return [flag for flag, count, of, share in habits if of >= FLAG_AFTER and count >= share * of]
