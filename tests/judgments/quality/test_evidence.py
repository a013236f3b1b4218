"""What the server knows for itself: times, sides, and who has been here before."""

import random
from collections import Counter

import pytest

from experiments.models import Study
from judgments.models import Annotator, ErasedFingerprint
from judgments.quality.exclusion import exclude
from judgments.quality.sides import forgive_shared_sides
from tests.support.crowd import Person, always_wrong, answers_per_item, is_gold, open_study

pytestmark = pytest.mark.django_db
ENTRY = {"PROLIFIC_PID": "5f1a", "SESSION_ID": "first"}
BETTER_ON_THE_LEFT = [(f"better {i}", f"worse {i}") for i in range(30)]


def better(trial):
    return [int(trial["options"][1].startswith("better"))]


@pytest.mark.parametrize("idle_first", [0, 300])
def test_times_that_cannot_have_passed_are_flagged_and_the_servers_own_kept(clock, idle_first):
    study = open_study(pairs=20)
    script = Person(study, ahead=10)
    clock.wait(idle_first)
    script.work(6, response_ms=60_000, ahead=10)
    assert script.row.flags == ["impossible_times"]
    first, *rest = study.answers.order_by("pk")
    assert first.impossible_time == (not idle_first) and first.server_ms >= 1000 * idle_first
    assert all(answer.impossible_time and answer.server_ms < 30_000 for answer in rest)


@pytest.mark.parametrize(("passed", "impossible"), [(25, 0), (6, 4)])
def test_an_offline_queue_of_trials_dealt_ahead_fits_if_its_times_add_up(clock, passed, impossible):
    person = Person(open_study(pairs=20))
    person.answer(ahead=4, response_ms=0)
    queue = [person.trial, *person.reply["ahead"]]
    clock.wait(passed)
    for trial in queue:
        person.answer(trial=trial, response_ms=5000, ahead=4)
    assert person.row.impossible_times == impossible


@pytest.mark.parametrize(("fast", "flags"), [(7, []), (8, ["speeding"])])
def test_rushing_through_a_short_batch_is_flagged(clock, fast, flags):
    person = Person(open_study(pairs=20, session_length=10))
    for response_ms in [100] * fast + [2000] * (10 - fast):
        clock.wait(2)
        person.answer(response_ms=response_ms)
    assert person.row.flags == flags


def test_leasing_ahead_and_claiming_no_time_hides_no_speed(clock):
    study = open_study(pairs=20, fast_ms=10_000)
    script = Person(study, ahead=10)
    while script.trial:
        clock.wait(4)
        script.answer(ahead=10)
    assert "speeding" in script.row.flags and script.row.fast_answers == 20
    assert study.answers.last().server_ms > 40_000


def test_every_gold_answer_wrong_is_flagged_long_before_the_rule_can_stop_anyone():
    person, gold = Person(open_study(pairs=200, gold=8, gold_rate=0.2, fast_ms=0)), 0
    while gold < 2:
        assert person.row.flags == []
        gold += is_gold(person.work(1, choose=always_wrong)[0])
    assert (person.row.flags, person.status) == (["all_gold_wrong"], "working")


def test_ready_pairs_are_shown_in_both_orders_equally_whoever_drops_out():
    random.seed(0)
    study = open_study(pairs=BETTER_ON_THE_LEFT, overlap=4)
    people = []
    for _ in range(4):
        Person(study).post("finish")
        people.append(Person(study))
        people[-1].work(choose=better)
    exclude(annotator=people[0].row, reason="Testing")
    Person(study).work(choose=better)
    assert answers_per_item(study) == [4] * 30
    counted = study.answers.counted(study)
    assert set(Counter((a.item_id, *a.order) for a in counted).values()) == {2}
    assert {answer.choice[0] for answer in counted} == {0}
    assert not any("one_side" in person.row.flags for person in people)


def test_fixed_sides_stay_and_choosing_one_of_them_is_no_habit():
    person = Person(open_study(pairs=BETTER_ON_THE_LEFT, fixed_sides=True))
    assert {tuple(trial["options"]) for trial in person.work()} == set(BETTER_ON_THE_LEFT)
    assert "one_side" not in person.row.flags


@pytest.mark.parametrize(
    ("firsts", "flagged"), [([29, 28, 26, 0], [3]), ([30, 14, 16, 15], [0]), ([30], [])]
)
def test_a_side_that_the_others_chose_too_is_forgiven(firsts, flagged):
    study = open_study()
    for index, first in enumerate(firsts):
        flags = ["one_side"] if max(first, 30 - first) >= 27 else []
        counts = {"answers": 30, "first_picks": first, "last_picks": 30 - first}
        study.annotators.create(pseudonym=index, flags=flags, **counts)
    forgive_shared_sides(study)
    assert [int(person.pseudonym) for person in study.annotators.exclude(flags=[])] == flagged


def test_erasure_lets_nobody_past_screening_and_keeps_no_id(client):
    study = open_study(countries="GB")
    Person(study, entry=ENTRY, details={"country": "FR"}).post("erase")
    for entry in ENTRY, ENTRY | {"SESSION_ID": "second"}:
        again = Person(study, entry=entry, details={"country": "GB"})
        assert (again.token, again.reply["exit"]["reason"]) == ("", "erased")
    assert '"reason": "erased"' in client.get("/s/crowd/", ENTRY).text
    assert not Annotator.objects.exists()
    assert "5f1a" not in [*ErasedFingerprint.objects.values_list("fingerprint", flat=True)]
    assert Person(open_study("another"), entry=ENTRY).status == "working"


def test_someone_excluded_is_known_again_where_their_id_was_left_behind():
    study = open_study()
    exclude(annotator=Person(study, entry=ENTRY).row, reason="A bot")
    Annotator.objects.update(platform_id="")
    again = Person(Study.objects.get(), entry=ENTRY)
    assert (again.status, again.token, again.reply["exit"]["code"]) == ("stopped", "", "")


def test_a_preview_keeps_nothing_that_was_typed():
    study = open_study(countries="GB", demographics="Name")
    details = {"country": "GB", "Name": "Ann"}
    assert Person(study, entry={"preview": study.preview_key}, details=details).row.details == {}
