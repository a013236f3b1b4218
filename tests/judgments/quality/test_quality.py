import random

import pytest

from judgments.models import Answer
from judgments.quality.exclusion import exclude, reinstate
from judgments.quality.gold_health import gold_health, retire_gold
from phraselab.errors import InputError
from tasks.rank_two import answering
from tests.support.crowd import (
    Person,
    always_wrong,
    answers_per_item,
    careful,
    is_gold,
    open_study,
)

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def seeded():
    random.seed(3)
    yield
    random.seed()


def test_gold_gives_no_tell_is_balanced_denser_at_first_and_never_repeats():
    study = open_study(pairs=1000, gold=12)
    person, replies = Person(study), []
    for _ in range(600):
        person.work(1)
        replies.append(person.reply)
    trials = [reply["trial"] for reply in replies]
    gold = [trial for trial in trials if is_gold(trial)]
    assert {(tuple(r), tuple(r["trial"]), r["trial"]["source"]) for r in replies} == {
        (("status", "trial", "answered"), ("id", "source", "options"), "")
    }
    assert [reply["answered"] for reply in replies] == list(range(1, 601))
    assert [trial["id"] - trials[0]["id"] for trial in trials] == list(range(600))
    assert len({frozenset(trial["options"]) for trial in gold}) == len(gold) > 40
    assert 0.3 < sum(careful(trial)[0] for trial in gold) / len(gold) < 0.7
    assert sum(map(is_gold, trials[:50])) / 50 > 1.5 * sum(map(is_gold, trials[100:])) / 500
    assert person.row.gold_accuracy == 1


def test_a_failed_gold_answer_resent_five_times_is_one_failure():
    person = Person(open_study(pairs=200, gold=8))
    while not is_gold(person.trial):
        person.work(1)
    trial = person.trial
    assert {person.answer(always_wrong(trial), trial).status_code for _ in range(6)} == {200}
    assert (person.row.gold_seen, person.row.gold_right, person.status) == (1, 0, "working")


def test_failing_gold_stops_excludes_reopens_slots_and_still_pays():
    study = open_study(pairs=100, gold=8)
    person = Person(study, entry={"PROLIFIC_PID": "abc", "SESSION_ID": "s"}, ahead=2)
    trials = person.work(choose=always_wrong, ahead=2)
    assert person.status == "stopped" and sum(map(is_gold, trials)) == 6
    assert person.reply["exit"]["code"] == study.protocol.completed_code
    assert study.answers.count() == len(trials) and not any(answers_per_item(study))
    assert person.row.decisions.get().reason == "0 of 6 gold answers right"


def test_exclusion_and_reinstatement_move_slots_and_results_but_delete_nothing(researcher):
    study = open_study(pairs=4)
    first = Person(study)
    first.work()
    with pytest.raises(InputError, match="reason"):
        exclude(annotator=first.row, reason=" ")
    for _ in range(2):
        exclude(annotator=first.row, reason="Not a native speaker", user=researcher)
    assert answers_per_item(study) == [0] * 4 and Answer.objects.count() == 4
    second = Person(study)
    second.work(1)
    reinstate(annotator=first.row, user=researcher)
    assert sorted(answers_per_item(study)) == [1, 1, 1, 2]
    log = list(first.row.decisions.values_list("excluded", "user", "reason"))
    assert log == [(True, researcher.pk, "Not a native speaker"), (False, researcher.pk, "")]
    revision = study.revision
    study.refresh_from_db()
    assert study.revision == revision + 2


def test_a_reinstated_person_is_not_stopped_again():
    person = Person(open_study(pairs=200, gold=8))
    person.work(choose=always_wrong)
    reinstate(annotator=person.row)
    assert len(person.refresh().work(40, choose=always_wrong)) == 40


def test_flags_inform_and_do_not_exclude(clock):
    study = open_study(pairs=100)
    hasty, steady = Person(study), Person(study)
    for turn in range(25):
        clock.wait(2.6)
        hasty.answer([1], response_ms=200, left_tab=True)
        steady.answer([turn % 2], response_ms=2500.4)
    assert hasty.row.flags == ["speeding", "one_side", "leaves_tab"]
    assert (steady.row.flags, steady.row.mean_ms) == ([], 2500)
    assert hasty.status == "working" and not hasty.row.excluded


def test_bad_gold_is_flagged_and_retiring_it_recomputes_everyone():
    study = open_study(pairs=300, overlap=9, gold=10, gold_rate=0.2)

    def failing(*phrases):
        return lambda t: (always_wrong if set(phrases) & set(t["options"]) else careful)(t)

    people = [Person(study) for _ in range(8)]
    for person in people:
        person.work(60, choose=failing("good 0"))
    worst, *others = gold_health(study)
    assert (worst.text, worst.suspect, worst.right) == ("good 0", True, 0)
    assert not any(row.suspect for row in others)
    assert retire_gold(study=study, item_ids=worst.item_ids) == 10
    assert {person.row.gold_accuracy for person in people} == {1}
    assert [row.text for row in gold_health(study) if row.retired] == ["good 0"]
    assert not any("good 0" in trial["options"] for trial in Person(study).work(100))


def test_retiring_gold_takes_back_those_whom_it_stopped():
    study = open_study(pairs=100, gold=8)
    person = Person(study)
    person.work(choose=always_wrong)
    failed = list(study.answers.filter(gold=True).values_list("item", flat=True))
    retire_gold(study=study, item_ids=failed)
    assert not person.row.excluded and sum(answers_per_item(study)) == person.row.real_answers
    retire_gold(study=study, item_ids=failed, retired=False)
    assert person.row.excluded and not any(answers_per_item(study))


def test_practice_gives_the_expected_answer_and_the_quiz_does_not():
    study = open_study(gold=20, practice_trials=2, quiz_trials=3)
    person = Person(study, ahead=10)
    trials = [person.trial, *person.reply["ahead"]]
    assert [trial["phase"] for trial in trials] == ["practice"] * 2 + ["quiz"] * 3
    assert [[trial["expected"]] for trial in trials[:2]] == list(map(careful, trials[:2]))
    assert not any("expected" in trial for trial in trials[2:])
    person.work(2, choose=always_wrong)
    person.work(3)
    assert "phase" not in person.trial and not study.answers.exists()


def test_the_quiz_allows_two_tries_and_ends_in_its_own_exit():
    study = open_study(gold=20, quiz_trials=3)
    learner = Person(study)
    learner.work(3, choose=always_wrong)
    assert [trial["phase"] for trial in learner.work(3)] == ["quiz_again"] * 3
    assert learner.status == "working"
    failing = Person(study, entry={"PROLIFIC_PID": "abc"})
    assert len(failing.work(choose=always_wrong)) == 6
    way_out = failing.reply["exit"]
    assert (way_out["reason"], way_out["code"]) == ("failed_quiz", study.protocol.failed_quiz_code)


def test_rank_two_gold_passes_in_either_place():
    assert [answering.passes(choice, 3, None) for choice in ([3, 0], [0, 3], [0, 1])] == [
        True,
        True,
        False,
    ]
