"""Choosing a person's next trials: practice, the entry quiz, then real items among hidden gold."""

import random
import time

import orjson

from experiments.models import Kind
from judgments.assignment import pool
from judgments.assignment.seat import Seat, Trial
from judgments.models import Status
from judgments.quality.rules import gold_chance

# The lists in `Seat.training` of items that were shown but have no stored answer.
SHOWN_UNSTORED = ("practice", "quiz", "failed_quiz", "preview")


def deal(seat: Seat, size: int) -> None:
    """Fill the person's hand to `size` trials, as far as there is work for them."""
    if not _train(seat, size):
        return
    _renew(seat, size)
    while len(seat.showing) < size and seat.room > 0:
        if not (_deal_gold(seat) or _deal_real(seat)):
            break


def _take(seat: Seat, kind: str, item: tuple, *, leased: bool = False) -> None:
    item_id, source, options, correct, feedback = item
    options = orjson.loads(options)
    order = seat.task.arrange(len(options), known=kind != Kind.REAL)
    shown = [options[index] for index in order]
    seat.person.dealt += 1
    number, now = seat.person.dealt, time.time()
    seat.hand.append(
        Trial(number, item_id, kind, source, shown, order, correct, feedback, now, leased)
    )
    if seat.person.preview and kind in (Kind.REAL, Kind.GOLD):
        seat.training.setdefault("preview", []).append(item_id)


def _shown(seat: Seat, lists: tuple[str, ...] = SHOWN_UNSTORED) -> list[int]:
    held = [trial.item for trial in seat.hand]
    return held + [item for name in lists for item in seat.training.get(name, ())]


def _renew(seat: Seat, size: int) -> None:
    """Someone who comes back gets the same trials again, unless others have taken them since."""
    for trial in seat.hand:
        wanted = trial.lapsed and len(seat.showing) < size and seat.room > 0
        if wanted and pool.lease_again(seat, trial.item):
            trial.leased, trial.lapsed = True, False


def _deal_gold(seat: Seat) -> bool:
    position = seat.person.answers + len(seat.showing)
    if random.random() >= gold_chance(position, seat.rules.gold_rate):
        return False
    item = pool.draw_known_item(seat, Kind.GOLD, besides=_shown(seat))
    # Gold is paid for too, so it ends when the real work does.
    if item is None or not (seat.person.preview or pool.has_free_item(seat)):
        return False
    _take(seat, Kind.GOLD, item)
    return True


def _deal_real(seat: Seat) -> bool:
    preview = seat.person.preview
    item = pool.draw_preview_item(seat, besides=_shown(seat)) if preview else pool.lease_item(seat)
    if item:
        _take(seat, Kind.REAL, item, leased=not preview)
    return item is not None


def _train(seat: Seat, size: int) -> bool:
    """Deal practice and quiz trials. True once the person may go on to the real task."""
    training, rules = seat.training, seat.rules
    if training.get("passed"):
        return True
    for kind, wanted in (Kind.PRACTICE, rules.practice_trials), (Kind.QUIZ, rules.quiz_trials):
        while len(training.get(kind.value, ())) < wanted:
            if len(seat.showing) >= size:
                return False
            shown = _shown(seat, ("practice", "quiz"))  # a second try may repeat the first
            item = pool.draw_known_item(seat, kind, besides=shown)
            if not (item := item or pool.draw_known_item(seat, Kind.GOLD, besides=shown)):
                break
            _take(seat, kind, item)
            training.setdefault(kind.value, []).append(item[0])
    if any(trial.kind == Kind.QUIZ for trial in seat.hand):
        return False
    asked = len(training.get("quiz", ()))
    if not asked or training.pop("quiz_right", 0) / asked >= rules.min_accuracy:
        training["passed"] = True
        return True
    if "failed_quiz" in training:
        seat.person.status = Status.FAILED_QUIZ
        return False
    training["failed_quiz"] = training.pop("quiz")
    return _train(seat, size)
