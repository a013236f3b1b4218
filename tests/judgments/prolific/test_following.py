"""Polling: Prolific follows the study, and the study follows Prolific's submissions."""

import random
from decimal import Decimal

import pytest

from accounts.models import Role
from experiments.lifecycle.states import set_state
from experiments.models import Study
from judgments.prolific import drafting
from judgments.prolific.notices import notices
from judgments.prolific.polling import poll_due
from judgments.prolific.tokens import save_token
from judgments.quality.exclusion import exclude
from tests.support.crowd import answers_per_item
from tests.support.prolific import TOKEN, with_fees


@pytest.mark.parametrize("stopped", ["COMPLETED", "AWAITING REVIEW"])
def test_pause_resume_close_and_reopening_follow_the_study(lab, prolific, stopped):
    prolific.stopped_status = stopped
    lab.publish(budget=10)
    moves = [lab.move(state) for state in ("paused", "open", "closed")]
    assert moves == ["PAUSED", "ACTIVE", stopped]
    calls = len(prolific.calls)
    poll_due()
    assert len(prolific.calls) == calls and lab.listing.next_poll is None
    assert lab.move("open") == "ACTIVE"


def test_a_pause_made_on_prolific_is_left_alone(lab, prolific):
    lab.publish()
    prolific.study["status"] = "PAUSED"
    assert lab.poll().listing.status == "PAUSED"
    assert "Resume it there" in notices(lab.listing)[0]


def test_a_failed_pause_is_shown_and_made_up_for(lab, prolific, signed_in):
    lab.publish()
    prolific.fail("transition", 429)
    assert lab.move("paused") == "ACTIVE"
    assert "Prolific is not following" in signed_in.get("/studies/crowd/").text
    assert lab.poll().listing.status == "PAUSED"


def test_closing_stops_prolific_even_if_its_submissions_cannot_be_read(lab, prolific):
    lab.publish()
    prolific.fail("submissions/", 404)
    assert lab.move("closed") == "COMPLETED" and "404" in lab.listing.problem


def test_an_unknown_status_ends_nobodys_work(lab):
    person = lab.publish().worker("ann", answers=2, then="UNKNOWN")
    lab.poll()
    assert len(person.refresh().work()) == 3


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_a_return_or_time_out_frees_its_work_at_once(lab, status):
    person = lab.publish().worker("ann", answers=2, then=status)
    assert person.row.holding and lab.money.due == 0
    lab.poll()
    assert not person.row.holding and sum(answers_per_item(lab.study)) == 2
    assert lab.money.due == Decimal("0.20")
    assert person.refresh().reply["exit"]["pay"] == "bonus"


def test_places_are_added_within_the_budget_until_the_design_is_full(lab, prolific):
    lab.publish(budget="3.40")
    people = [lab.worker(name) for name in "abcd"]
    assert lab.poll().listing.places == 4
    for person in people[:2]:
        exclude(annotator=person.row, reason="Guessing")
    prolific.fail(f"studies/{lab.listing.remote_id}/", "", "done, then 504")
    assert (lab.poll().listing.places, prolific.study["status"]) == (5, "ACTIVE")
    assert "at least 1 more place" in notices(lab.listing)[0]
    drafting.set_budget(**lab.who, budget=Decimal(100))
    assert lab.poll().listing.places == 6
    lab.worker("e"), lab.worker("f")
    assert lab.poll().listing.places == 6 and notices(lab.listing) == []


def test_a_full_design_pauses_prolific_until_work_reopens(new_lab, prolific):
    lab = new_lab(pairs=5).publish()
    person = lab.worker("ann")
    assert lab.poll().listing.status == "PAUSED" and notices(lab.listing) == []
    exclude(annotator=person.row, reason="Guessing")
    assert lab.poll().listing.status == "ACTIVE"


@pytest.mark.parametrize(("seed", "budget"), [(1, 100), (2, 3)])
def test_any_crowd_fills_the_design_or_spends_the_budget(new_lab, prolific, seed, budget):
    chance = random.Random(seed)
    lab = new_lab(pairs=12, overlap=2, gold=3).publish(budget=budget, places=1)
    while prolific.study["status"] == "ACTIVE":
        name = f"worker{len(prolific.submissions)}"
        if chance.random() < 0.3:
            lab.worker(name, chance.randrange(3), "RETURNED")
        else:
            lab.worker(name)
        lab.poll()
        assert with_fees(50 * prolific.study["total_available_places"]) <= 100 * budget
    full = answers_per_item(lab.study) == [2] * 12
    assert (full, bool(lab.listing.places_short)) == (budget == 100, budget != 100)


def test_slow_batches_warn_of_underpay_until_the_reward_is_raised(lab, prolific):
    lab.publish()
    for name, seconds in ("a", 100), ("b", 400), ("c", 900):
        assert notices(lab.poll().listing) == []
        lab.worker(name, seconds=seconds)
    [warning] = notices(lab.poll().listing)
    assert "pays 4.50 GBP an hour" in warning and "at least 0.67" in warning
    prolific.study["reward"] = 70
    Study.objects.update(pay_per_answer="0.14")
    assert notices(lab.poll().listing) == []
    assert lab.money.rewards_due == Decimal("2.10")


def test_settings_changed_midway_leave_the_reward_as_prolific_pays_it(lab):
    protocol = lab.publish().study.protocol
    protocol.session_length = 8
    protocol.save()
    lab.worker("ann", answers=8)
    assert (lab.poll().money.rewards_due, lab.money.due) == (Decimal("0.50"), Decimal("0.30"))
    assert "session length and pay" in notices(lab.listing)[0]


def test_a_token_serves_only_while_its_owner_is_an_editor(lab, prolific, django_user_model):
    colleague = django_user_model.objects.create_user("colleague")
    lab.publish().study.team.memberships.update(user=colleague, role=Role.OWNER)
    set_state(study=lab.study, state="paused")
    calls = len(prolific.calls)
    poll_due()
    assert len(prolific.calls) == calls and "no longer an editor" in lab.listing.problem
    save_token(colleague, TOKEN)
    drafting.set_budget(study=lab.study, user=colleague, budget=Decimal(5))
    assert lab.poll().listing.status == "PAUSED"
