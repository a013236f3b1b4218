"""The counters kept for each annotator, and the flags that follow from them."""

from collections.abc import Sequence

from judgments.assignment.state import AnnotatorRow, AnnotatorState
from judgments.models import Flag
from judgments.task_interface import on_a_scale

FLAG_AFTER = 20  # answers; fewer say little about a habit
SPEEDING_SHARE = 0.3
ONE_SIDE_SHARE = 0.9
TAB_SHARE = 0.2
# These need no long habit, so they show in a short batch.
RUSHING_AFTER, RUSHING_SHARE = 5, 0.8
IMPOSSIBLE_AFTER, IMPOSSIBLE_SHARE = 3, 0.2
ONE_RATING_AFTER, ONE_RATING_SHARE = 8, 0.9
ALL_WRONG_AFTER = 2  # a careful person gets one wrong one time in ten, and two in a hundred

COUNTERS = (
    "answers", "real_answers", "gold_seen", "gold_right", "timed_answers", "total_ms",
    "fast_answers", "first_picks", "last_picks", "repeats", "tab_leaves", "impossible_times",
)  # fmt: skip


def tally(
    state: AnnotatorState,
    order: Sequence[int],
    choice: Sequence[int],
    *,
    gold: bool,
    correct: bool | None,
    response_ms: int | None,
) -> None:
    """Count one stored answer. `correct` is None unless it bears on accuracy."""
    person = state.person
    person.answers += 1
    person.real_answers += not gold
    if on_a_scale(state.task):
        person.repeats += choice[0] == person.last_point
        person.last_point = choice[0]
    elif order and choice:  # an imported file may not record the order, and a tie has no side
        person.first_picks += choice[0] == order[0]
        person.last_picks += choice[0] == order[-1]
    if correct is not None:
        person.gold_seen += 1
        person.gold_right += correct
    if response_ms is not None:
        person.timed_answers += 1
        person.total_ms += response_ms
        person.fast_answers += response_ms < state.rules.fast_ms


def flags_for(person: AnnotatorRow) -> list[str]:
    """The warning signs that a person's counters show."""
    habits = (
        (Flag.SPEEDING, person.fast_answers, person.timed_answers, SPEEDING_SHARE),
        (Flag.ONE_SIDE, max(person.first_picks, person.last_picks), person.answers, ONE_SIDE_SHARE),
        (Flag.LEAVES_TAB, person.tab_leaves, person.answers, TAB_SHARE),
    )
    flags = [flag for flag, count, of, share in habits if of >= FLAG_AFTER and count >= share * of]
    rushing = person.fast_answers >= max(RUSHING_AFTER, RUSHING_SHARE * person.timed_answers)
    if rushing and Flag.SPEEDING not in flags:
        flags.insert(0, Flag.SPEEDING)
    if person.answers >= ONE_RATING_AFTER and person.repeats >= ONE_RATING_SHARE * (
        person.answers - 1
    ):
        flags.append(Flag.ONE_RATING)
    if person.impossible_times >= max(IMPOSSIBLE_AFTER, IMPOSSIBLE_SHARE * person.timed_answers):
        flags.append(Flag.IMPOSSIBLE_TIMES)
    if person.gold_seen >= ALL_WRONG_AFTER and not person.gold_right:
        flags.append(Flag.ALL_GOLD_WRONG)
    return list(flags)
