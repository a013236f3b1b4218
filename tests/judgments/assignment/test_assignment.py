import random

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiments.lifecycle.studies import create_study
from experiments.models import State, Study
from judgments.assignment import pool
from judgments.assignment.sql import Sql
from judgments.assignment.state import AnnotatorState
from judgments.erasure import erase
from judgments.models import Annotator, Answer
from judgments.quality.exclusion import exclude, reinstate
from phraselab.design.candidate_sets import CandidateSet
from tasks.forced_choice.phrases.pairs import add_pairs
from tasks.rank_two.sentences.candidates import add_sets
from tests.support.crowd import Person, answers_per_item, open_study, pairs_of, set_to

pytestmark = pytest.mark.django_db


def shown(trials):
    return [frozenset(trial["options"]) for trial in trials]


def test_overlap_is_met_exactly_and_nobody_gets_an_item_twice():
    study = open_study(pairs=12, overlap=3)
    people = [Person(study) for _ in range(5)]
    seen = [[] for _ in people]
    while any(person.status in ("working", "wait") for person in people):
        for person, trials in zip(people, seen, strict=True):
            trials += shown(person.refresh().work(1))
    assert answers_per_item(study) == [3] * 12
    assert all(len(set(trials)) == len(trials) for trials in seen)
    assert {person.status for person in people} == {"done"}
    assert Person(study).status == "full"


def test_least_answered_come_first_in_a_fresh_random_order():
    study = open_study(pairs=30, overlap=2)
    first = shown(Person(study).work(20))
    second = shown(Person(study).work())
    assert not set(first) & set(second[:9])
    assert first != list(map(frozenset, pairs_of(20)))
    assert [pair for pair in second if pair in first] != first
    assert set(second) == set(map(frozenset, pairs_of(30)))


def test_fewer_people_than_the_overlap_each_end_in_done():
    study = open_study(pairs=4, overlap=3)
    people = [Person(study), Person(study)]
    assert [len(person.work()) for person in people] == [4, 4]
    assert [person.status for person in people] == ["done", "done"]


def test_a_plain_client_holds_one_slot_and_look_ahead_holds_what_was_asked():
    study = open_study(pairs=10)
    plain, eager = Person(study), Person(study, ahead=3)
    assert "ahead" not in eager.reply  # until they have answered
    eager.answer(ahead=3)
    assert "ahead" not in plain.reply and len(eager.reply["ahead"]) == 3
    assert sum(study.items.values_list("taken", flat=True)) == 6
    eager.post("finish")
    assert sum(study.items.values_list("taken", flat=True)) == 2


@pytest.mark.parametrize("limit", [{"cap": 5}, {"session_length": 5}])
def test_limits_hold_with_gold_and_look_ahead(limit):
    study = open_study(pairs=20, gold=8, **limit)
    person = Person(study, ahead=10)
    person.answer(ahead=10)
    assert len(person.reply["ahead"]) == 3
    assert len(person.work(ahead=10)) == 4
    assert person.status == "done" and person.reply["exit"]["reason"] == "completed"


def test_a_newcomer_waits_for_leased_work_and_gets_it_on_expiry():
    study = open_study(pairs=1)
    holder, newcomer = Person(study), Person(study)
    assert (newcomer.status, newcomer.trial) == ("wait", None)
    assert newcomer.refresh().status == "wait"
    holder.time_out()
    assert shown([newcomer.refresh().trial]) == shown([holder.trial])
    assert holder.refresh().status == "wait"
    newcomer.work()
    assert (newcomer.status, holder.refresh().status) == ("done", "full")


def test_every_item_reaches_its_target_when_three_in_ten_quit():
    study = open_study(pairs=40, overlap=2)
    people = [Person(study, ahead=2) for _ in range(10)]
    for person in people:
        person.work(3, ahead=2)
    for quitter in people[:3]:
        quitter.time_out()
    for _ in range(3):
        for person in people[3:]:
            person.refresh().work()
    assert answers_per_item(study) == [2] * 40


def test_a_late_answer_is_kept_and_marked():
    study = open_study(pairs=1)
    slow = Person(study)
    slow.time_out()
    Person(study).work()
    assert slow.answer().status_code == 200
    assert list(study.answers.order_by("pk").values_list("late", flat=True)) == [False, True]
    assert answers_per_item(study) == [2]


def test_coming_back_after_expiry_gives_the_same_trial_if_it_is_still_free():
    study = open_study(pairs=1, overlap=1)
    person = Person(study)
    trial = person.trial
    person.time_out()
    Person(study).post("finish")
    assert person.refresh().trial == trial
    person.work()
    assert answers_per_item(study) == [1] and not study.answers.get().late


def test_reloading_keeps_the_trial_and_its_sides():
    person = Person(open_study(pairs=50, gold=10, gold_rate=0.2))
    for _ in range(15):
        trial = person.trial
        assert person.refresh().trial == trial
        person.work(1)


def test_a_repeat_stores_nothing_and_never_lands_on_the_next_trial():
    study = open_study()
    person = Person(study)
    first = person.trial
    reply = person.answer([1]).json()
    assert person.answer([1], first).json() == reply
    changed = person.answer([0], first)
    assert (changed.status_code, changed.json()["code"]) == (409, "already_answered")
    assert study.answers.get().choice == [study.answers.get().order[1]]


def test_a_pause_lets_people_work_on_and_closing_keeps_the_answers_in_flight():
    study = open_study()
    person = Person(study)
    set_to(study, State.PAUSED)
    person.answer()
    second = person.trial
    assert (person.status, Person(study).status) == ("working", "full")
    set_to(study, State.CLOSED)
    assert person.refresh().reply["exit"]["reason"] == "completed"
    assert person.answer(trial=second).status_code == 200
    assert sum(answers_per_item(study)) == 2


def test_twenty_previews_change_nothing():
    study = open_study(pairs=3, gold=8, practice_trials=1)
    before = list(study.items.values())
    for _ in range(20):
        person = Person(study, entry={"preview": study.preview_key})
        assert len(person.work()) >= 4
    assert person.reply["exit"]["code"] == "PREVIEW"
    assert list(study.items.values()) == before
    assert not Answer.objects.exists() and not Annotator.objects.enrolled(study).exists()
    assert Study.objects.get().revision == study.revision


def test_added_items_are_dealt_next():
    study = open_study(pairs=3, overlap=2)
    Person(study).work()
    add_pairs(study=study, pairs=[("new left", "new right")])
    assert shown([Person(study).trial]) == [{"new left", "new right"}]


def test_finding_the_next_item_neither_scans_nor_sorts(monkeypatch):
    """What keeps its time flat at any size; benchmarks.collecting measures it."""
    person = Person(open_study(pairs=300))
    state = AnnotatorState.by_token(Sql(), person.token)
    explain, run = "EXPLAIN" if connection.vendor == "postgresql" else "EXPLAIN QUERY PLAN", Sql.run
    steps = []
    monkeypatch.setattr(Sql, "row", lambda sql, *query: steps.extend(sql.rows(*query)))
    monkeypatch.setattr(Sql, "run", lambda sql, text, *v: run(sql, f"{explain} {text}", *v))
    pool.lease_item(state)
    plan = str(steps)
    assert "unfinished_items" in plan
    assert not any(step in plan for step in ("Seq Scan", "Sort", "SCAN", "TEMP B-TREE")), plan


def test_rank_two_shuffles_each_showing_and_records_it():
    study = create_study(slug="ranks", task="rank-two", overlap=8)
    options = [f"Candidate {i}." for i in range(6)]
    add_sets(study=study, sets=[CandidateSet("The source.", options, [["bigram"]] * 6)])
    study = set_to(study, State.OPEN)
    item = study.items.get()
    for _ in range(8):
        person = Person(study)
        trial = person.trial
        assert b"bigram" not in person.joining.content
        for bad in [0], [2, 2], [0, 1, 2], [0, 6]:
            assert person.answer(bad).status_code == 400
        person.answer([4, 1])
        answer = study.answers.latest("pk")
        assert [item.options[i] for i in answer.order] == trial["options"]
        assert [item.options[i] for i in answer.choice] == [trial["options"][i] for i in (4, 1)]
    assert len({str(answer.order) for answer in study.answers.all()}) > 1


STEPS = ["answer"] * 4 + ["late", "expire", "exclude", "reinstate", "finish", "withdraw", "erase"]


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(STEPS)), min_size=15, max_size=30))
def test_counters_match_the_rows_after_any_history(steps):
    study = open_study(f"s{random.SystemRandom().getrandbits(60)}", pairs=5, overlap=2)
    people = [Person(study, ahead=ahead) for ahead in range(3)]
    for index, step in steps:
        person = people[index]
        if not person.token:
            continue
        if step == "answer":
            person.refresh(ahead=index).work(1)
        elif step == "late" and person.trial:
            person.answer()
        elif step == "expire":
            person.time_out()
            Person(study).post("finish")
        elif step in ("exclude", "reinstate"):
            (exclude if step == "exclude" else reinstate)(annotator=person.row, reason="Testing")
        elif step in ("finish", "withdraw"):
            person.post(step)
        elif step == "erase":
            erase(annotator=person.row)
            people[index] = Person(study)
        answers_per_item(study)
    pairs = list(study.answers.values_list("annotator", "item"))
    assert len(set(pairs)) == len(pairs)
