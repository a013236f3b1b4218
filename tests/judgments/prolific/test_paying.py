"""Nobody is paid twice through Prolific, whatever fails and whenever."""

import os
import re
import signal
from datetime import timedelta
from decimal import Decimal
from itertools import count

import httpx
import pytest
from django.db import connection, connections

from judgments.models import Payment
from judgments.pay.ledger import record_payments, undo_payments
from judgments.prolific import paying
from judgments.prolific.attempts import open_attempts
from judgments.prolific.models import BonusAttempt
from phraselab.errors import InputError
from tests.support.crowd import Person

PAGE = "/studies/crowd/annotators/payments/"
OWED = {"bob": [30], "cat": [10]}


@pytest.fixture
def owing(lab):
    """Ann has finished, and Bob and Cat have left their batches."""
    lab.publish().worker("ann")
    lab.worker("bob", 3, "RETURNED"), lab.worker("cat", 1, "TIMED-OUT")
    return lab


def pay_what_is_due(lab):
    due, quote = paying.review(**lab.who)
    if due.approvals:
        paying.approve(**lab.who, submissions=[owed.visit.id for owed in due.approvals])
    if quote:
        paying.pay_bonuses(**lab.who, quote=quote)


def an_hour_later(lab):
    for model, time in (BonusAttempt, "made_at"), (Payment, "paid_at"):
        for row in model.objects.all():
            setattr(row, time, getattr(row, time) - timedelta(minutes=61))
            row.save()
    return paying.release_overdue(**lab.who)


def test_the_page_shows_the_totals_and_pays_them_once(owing, prolific, signed_in):
    assert "Review what is due" in signed_in.get(PAGE).text
    page = signed_in.post(f"{PAGE}prolific/").text
    assert "0.67 GBP" in page and "Pay 0.53 GBP" in page and not Payment.objects.exists()
    for shown in re.findall(r'name="shown" value="(.*?)"', page) * 2:
        last = signed_in.post(f"{PAGE}prolific/pay/", {"shown": shown}, follow=True).text
    assert "was not sent again" in last and 'name="undo"' not in last
    assert prolific.bonuses() == OWED and prolific.count("bulk-approve") == 1
    for payment in Payment.objects.all():
        undo_payments(study=owing.study, paid_at=payment.paid_at)
    assert owing.money.paid == owing.money.cost == Decimal("0.90")


@pytest.mark.parametrize("fault", ["done, then silence", "done, then 429", "done, then 502"])
def test_a_payment_without_an_answer_is_found_by_reading(owing, prolific, impatient, fault):
    prolific.pays_at_once = False
    prolific.fail("/pay/", fault)
    with pytest.raises(InputError, match="may have paid"):
        pay_what_is_due(owing)
    pay_what_is_due(owing)
    assert owing.money.bonus_lines() == "" and paying.release_overdue(**owing.who) == 0
    prolific.deliver()
    assert an_hour_later(owing) == 0 and not open_attempts(owing.study)
    assert prolific.bonuses() == OWED and prolific.count("/pay/") == 1


def test_a_payment_that_never_arrives_is_due_again_when_a_researcher_says(
    owing, prolific, signed_in
):
    prolific.fail("/pay/", 429)
    with pytest.raises(InputError, match="may have paid"):
        pay_what_is_due(owing)
    assert "2 bonuses have yet to show" in signed_in.get(PAGE).text
    assert owing.poll().money.due == 0
    assert an_hour_later(owing) == 2 and owing.money.due == Decimal("0.40")
    pay_what_is_due(owing)
    assert prolific.bonuses() == OWED


def test_a_refused_payment_stays_due(owing, prolific):
    prolific.balance = 1
    with pytest.raises(InputError, match=r"Insufficient funds\. Nothing was paid"):
        pay_what_is_due(owing)
    assert owing.money.due == Decimal("0.40")


@pytest.mark.parametrize("how", ["another tab", "marked by hand", "pasted and not marked"])
def test_what_was_paid_since_the_review_is_not_paid_again(owing, prolific, how):
    due, quote = paying.review(**owing.who)
    bob = due.bonuses[0]
    if how == "another tab":
        prolific.pays_at_once = False
        pay_what_is_due(owing)
    elif how == "marked by hand":
        record_payments(study=owing.study, bonuses={bob.visit.id: bob.bonus})
    else:
        prolific.submissions[bob.remote.id]["bonus_payments"].append(30)
    with pytest.raises(InputError, match="has changed"):
        paying.pay_bonuses(**owing.who, quote=quote)
    assert prolific.count(quote.batch) == 0


def test_where_prolific_and_the_ledger_disagree_each_is_paid_once(new_lab, prolific):
    lab = new_lab(pairs=40).publish(places=9)
    lab.worker("timed-out", then="TIMED-OUT")
    lab.worker("approved-there", 2, "APPROVED")
    for name, status in ("no-code", "AWAITING REVIEW"), ("not-returned", None):
        lab.worker(name, 2, status).post("finish")
    lab.worker("not-back", then=None)
    taken = prolific.enter("somebody")
    Person(lab.study, entry=taken | {"PROLIFIC_PID": "impostor"}).work(5)
    for _ in range(2):
        pay_what_is_due(lab)
    due, _ = paying.review(**lab.who)
    assert prolific.bonuses() == {"timed-out": [50]} and not prolific.count("bulk-approve")
    held_back = [visit.platform_id for visit, _ in due.held_back]
    assert held_back == ["no-code", "not-returned", "not-back", "impostor"] and due.strangers == 1
    assert lab.money.paid == 1


def test_an_earlier_bonus_is_not_taken_for_the_reward(lab, prolific):
    protocol = lab.publish().study.protocol
    protocol.session_length = 12
    protocol.save()
    person = lab.worker("ann", answers=12, then=None)
    pay_what_is_due(lab)
    prolific.end(person.entry, "TIMED-OUT")
    for _ in range(2):
        pay_what_is_due(lab)
    assert prolific.bonuses() == {"ann": [70, 50]} and lab.money.paid == Decimal("1.20")


def die_at(step):
    """Be killed at this step: one follows each write, commit and call that posts."""
    steps = count()

    def guarded(function, counts):
        def call(*arguments, **options):
            result = function(*arguments, **options)
            if counts(*arguments) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    def writes(execute, sql, *rest):
        return sql.startswith(("INSERT", "UPDATE")) and "prolificstudy" not in sql

    httpx.Client.send = guarded(httpx.Client.send, lambda _, request: request.method == "POST")
    connection.commit = guarded(connection.commit, lambda: True)
    connection.execute_wrappers.append(guarded(lambda run, *rest: run(*rest), writes))


def test_a_kill_at_any_step_pays_nobody_twice_and_leaves_nobody_out(
    transactional_db, owing, prolific
):
    ann = next(iter(prolific.submissions.values()))
    owing.poll()
    outcomes = set()
    for step in count():
        Payment.objects.all().delete(), BonusAttempt.objects.all().delete()
        ann["status"], prolific.pays_at_once = "AWAITING REVIEW", False
        for submission in prolific.submissions.values():
            submission["bonus_payments"] = []
        connections.close_all()
        if not (child := os.fork()):
            try:
                die_at(step)
                pay_what_is_due(owing)
                os._exit(0)
            finally:
                os._exit(1)
        ended = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        outcomes.add((BonusAttempt.objects.exists(), bool(prolific.in_transit)))
        pay_what_is_due(owing)  # at once, while the first payment may be on its way
        prolific.deliver()
        if an_hour_later(owing):
            pay_what_is_due(owing)
            prolific.deliver()
        assert (prolific.bonuses(), ann["status"]) == (OWED, "APPROVED"), step
        assert owing.money.paid == Decimal("0.90")
        if ended != -signal.SIGKILL:
            break
    assert ended == 0
    assert outcomes == {(False, False), (True, False), (True, True)}  # recorded, and sent
