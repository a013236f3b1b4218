"""Choosing a person's next trials: practice, the entry quiz, then real items among hidden gold."""

import random
import time

import orjson

from experiments.models import Kind
from judgments.assignment import leases, lists, pool
from judgments.assignment.state import AnnotatorState, Trial
from judgments.models import Status
from judgments.quality.rules import gold_chance

# The lists in `AnnotatorState.training` of items that were shown but have no stored answer.
TRAINING = ("practice", "quiz", "failed_quiz")
SHOWN_UNSTORED = (*TRAINING, "preview")


def deal(state: AnnotatorState, size: int) -> None:
    """Fill the person's hand to `size` trials, as far as there is work for them."""
    if not _train(state, size):
        return
    if state.rules.lists:
        _deal_list(state, size)
        return
    # Answers from an offline queue can fill the batch after further trials were dealt for it.
    if (room := state.room) < 0:
        leases.take_back(state, state.paid_trials[room:])
    _renew(state, size)
    while len(state.showing) < size and state.room > 0:
        if not (_deal_gold(state) or _deal_real(state)):
            break


def _deal_list(state: AnnotatorState, size: int) -> None:
    """Real and gold items alike come in the list's order. Retired ones are passed over."""
    if not lists.keep_place(state, _unstored(state, TRAINING)):
        return
    for trial in state.hand:
        trial.lapsed = trial.lapsed and not pool.item_in_use(state.sql, trial.item)
    while len(state.showing) < size and state.room > 0 and (due := lists.next_item(state)):
        if item := pool.item_in_use(state.sql, due[1]):
            _take(state, item[0], item[1:])
            state.hand[-1].block = due[0]
    state.person.list_left = lists.undealt(state) + len(state.paid_trials)


def _take(
    state: AnnotatorState, kind: str, item: tuple, *, leased: bool = False, turned: bool = False
) -> None:
    item_id, source, options, correct, feedback, details, reversible = item
    options = orjson.loads(options)
    order = state.task.arrange(len(options), known=kind != Kind.REAL)
    if turned:
        order.reverse()
    shown = [options[index] for index in order]
    state.person.dealt += 1
    number, now = state.person.dealt, time.time()
    trial = Trial(number, item_id, kind, source, shown, order, correct, feedback, now, leased)
    trial.fixed = bool(reversible and state.rules.fixed_sides)
    trial.details = details and orjson.loads(details)
    state.hand.append(trial)
    if state.person.preview and kind in (Kind.REAL, Kind.GOLD):
        state.training.setdefault("preview", []).append(item_id)


def _unstored(state: AnnotatorState, names: tuple[str, ...]) -> list[int]:
    return [item for name in names for item in state.training.get(name, ())]


def _shown(state: AnnotatorState, names: tuple[str, ...] = SHOWN_UNSTORED) -> list[int]:
    return [trial.item for trial in state.hand] + _unstored(state, names)


def _renew(state: AnnotatorState, size: int) -> None:
    """Someone who comes back gets the same trials again, unless others have taken them since."""
    for trial in state.hand:
        if not (trial.lapsed and len(state.showing) < size and state.room > 0):
            continue
        if trial.kind == Kind.GOLD:
            trial.lapsed = False
        elif not state.person.preview and pool.lease_again(state, trial):
            trial.leased, trial.lapsed = True, False


def _deal_gold(state: AnnotatorState) -> bool:
    position = state.person.answers + len(state.showing)
    if random.random() >= gold_chance(position, state.rules.gold_rate):
        return False
    item = pool.draw_known_item(state, Kind.GOLD, besides=_shown(state))
    # Gold is paid for too, so it ends when the real work does.
    if item is None or not (state.person.preview or pool.has_free_item(state)):
        return False
    _take(state, Kind.GOLD, item)
    return True


def _deal_real(state: AnnotatorState) -> bool:
    if state.person.preview:
        if item := pool.draw_preview_item(state, besides=_shown(state)):
            either_way = item[-1] and not state.rules.fixed_sides
            _take(state, Kind.REAL, item, turned=either_way and random.random() < 0.5)
        return item is not None
    if lease := pool.lease_item(state):
        _take(state, Kind.REAL, lease[0], leased=True, turned=lease[1])
    return lease is not None


def _train(state: AnnotatorState, size: int) -> bool:
    """Deal practice and quiz trials. True once the person may go on to the real task."""
    training, rules = state.training, state.rules
    if training.get("passed"):
        return True
    for kind, wanted in (Kind.PRACTICE, rules.practice_trials), (Kind.QUIZ, rules.quiz_trials):
        while len(training.get(kind.value, ())) < wanted:
            if len(state.showing) >= size:
                return False
            shown = _shown(state, ("practice", "quiz"))  # a second try may repeat the first
            if kind == Kind.PRACTICE:
                item = pool.next_practice_item(state, besides=shown)
            else:
                item = pool.draw_known_item(state, kind, besides=shown)
            if not (item := item or pool.draw_known_item(state, Kind.GOLD, besides=shown)):
                break
            _take(state, kind, item)
            training.setdefault(kind.value, []).append(item[0])
    if any(trial.kind == Kind.QUIZ for trial in state.hand):
        return False
    asked = len(training.get("quiz", ()))
    if not asked or training.pop("quiz_right", 0) / asked >= rules.min_accuracy:
        training["passed"] = True
        return True
    if "failed_quiz" in training:
        state.person.status = Status.FAILED_QUIZ
        return False
    training["failed_quiz"] = training.pop("quiz")
    return _train(state, size)
