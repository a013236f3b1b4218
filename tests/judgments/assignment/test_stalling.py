"""Nobody holds the others up: not by joining and leaving, nor by having very many answers."""

import pytest

from judgments.assignment import catching_up
from judgments.assignment.leases import expire_leases
from judgments.erasure import erase
from judgments.quality.exclusion import exclude, reinstate
from tests.support.crowd import Person, answers_per_item, open_study

pytestmark = pytest.mark.django_db


def test_people_who_join_and_leave_hold_one_slot_for_under_a_minute(clock):
    study = open_study(pairs=50)
    for _ in range(50):
        assert Person(study, ahead=10).status == "working"
    person = Person(study)
    assert person.status == "wait"
    clock.wait(50)
    assert len(person.refresh().work()) == 50


def test_someone_who_has_answered_keeps_their_trials_for_the_whole_lease(clock):
    study = open_study(pairs=2)
    Person(study).answer()
    clock.wait(240)
    assert Person(study).status == "wait"


def test_a_pair_withdrawn_meanwhile_is_not_shown_again_but_its_answer_is_kept():
    study = open_study()
    person = Person(study)
    trial = person.trial
    study.items.filter(pk=person.row.hand[0]["item"]).update(retired=True)
    assert person.refresh().trial["id"] != trial["id"]
    assert person.answer(trial=trial).status_code == 200 and sum(answers_per_item(study)) == 1


@pytest.fixture
def busy(monkeypatch):
    """A study, and a person with several steps' worth of answers and more trials in hand."""
    monkeypatch.setattr(catching_up, "ANSWERS_PER_STEP", 3)
    study = open_study(pairs=20)
    person = Person(study)
    person.work(10, ahead=2)
    return study, person


def test_decisions_and_erasure_reach_every_answer_in_steps(busy):
    study, person = busy
    exclude(annotator=person.row, reason="Testing")
    assert sum(answers_per_item(study)) == 0
    reinstate(annotator=person.row)
    assert sum(answers_per_item(study)) == 10
    erase(annotator=person.row)
    assert sum(answers_per_item(study)) == 0 and not study.answers.exists()


@pytest.mark.parametrize("action", ["exclude", "erase"])
def test_steps_that_a_dead_process_left_are_taken_by_the_sweep(busy, monkeypatch, action):
    study, person = busy

    def die(_):
        if person.row.status != "working":
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(catching_up, "catch_up", die)
        erase(annotator=person.row) if action == "erase" else exclude(
            annotator=person.row, reason="Testing"
        )
    assert sum(study.items.values_list("answered", flat=True)) == 7
    person.time_out()
    while expire_leases(study.pk):
        pass
    assert sum(answers_per_item(study)) == 0
    assert study.answers.count() == (0 if action == "erase" else 10)


def test_an_answer_that_arrives_in_the_middle_of_a_recount_is_counted_rightly(monkeypatch):
    monkeypatch.setattr(catching_up, "ANSWERS_PER_STEP", 3)
    study = open_study(pairs=20)
    person = Person(study)
    person.answer(ahead=1)
    skipped = person.trial
    for _ in range(9):
        person.answer(trial=person.reply["ahead"][0], ahead=1)
    with monkeypatch.context() as patch:
        patch.setattr(catching_up, "catch_up", lambda _: None)
        exclude(annotator=person.row, reason="Testing")
    assert person.row.recount_up_to and person.answer(trial=skipped).status_code == 200
    assert not person.row.recount_up_to and sum(answers_per_item(study)) == 0
