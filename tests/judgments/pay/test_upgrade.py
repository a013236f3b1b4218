"""Release 1's counters become submissions, earnings and payments."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.apps import apps
from django.utils import timezone

from judgments.migrations._release_1 import upgrade_study
from judgments.models import Answer, Decision
from judgments.pay.accounts import statement
from tests.support.crowd import Person, open_study

pytestmark = pytest.mark.django_db
LONG_AGO = timezone.now() - timedelta(days=2)


@pytest.fixture
def study():
    return open_study(pairs=30, rate="0.10", session_length=5, platform="prolific")


def stored(study, pid, status, answers, platform="prolific", **fields):
    times = {"joined_at": LONG_AGO, "last_seen_at": LONG_AGO}
    return study.annotators.create(
        platform=platform, platform_id=pid, status=status, answers=answers, **times, **fields
    )


def test_codes_once_given_are_approved_and_only_the_rest_is_a_bonus(study):
    stored(study, "done", "completed", 5)
    stored(study, "capped", "full", 10, session_start=10)
    stored(study, "second", "left", 7, session_start=5)
    stored(study, "imported", "completed", 9, platform="")
    reinstated = stored(study, "reinstated", "working", 4)
    reinstated.decisions.create(excluded=True, reason="0 of 4 gold answers right")
    reinstated.decisions.create(excluded=False, reason="")
    old = {
        stored(study, "withdrew", "withdrawn", 0).pk: {"withdrawn_answers": 1},
        stored(study, "part", "left", 3).pk: {"paid_answers": 2},
        stored(study, "twice", "completed", 5).pk: {"paid_answers": 5},
    }
    upgrade_study(apps, study.pk, old)
    money = statement(study)
    assert money.approval_lines().split() == ["done", "capped", "second", "reinstated", "twice"]
    assert money.bonus_lines().split() == ["second,0.20", "withdrew,0.10", "part,0.10"]
    assert (money.cost, money.paid, money.overpaid) == tuple(map(Decimal, ("4.10", "0.70", "0.50")))
    assert [*Decision.objects.values_list("made_by", flat=True)] == ["rule", "researcher"]


def test_someone_in_mid_batch_goes_on_in_the_same_visit(study):
    old = {stored(study, "a", "working", 2).pk: {"platform_session": "s"}}
    upgrade_study(apps, study.pk, old)
    assert len(Person(study, entry={"PROLIFIC_PID": "a", "SESSION_ID": "s"}).work()) == 3
    assert (statement(study).approval_lines(), statement(study).due) == ("a\n", 0)


@pytest.mark.parametrize(("apart", "flags"), [(0.01, ["impossible_times"]), (3.1, [])])
def test_stored_claims_are_checked_and_previews_cleared(study, apart, flags):
    person = stored(study, "a", "completed", 5, timed_answers=5, total_ms=15_000)
    for number, item in enumerate(study.items.all()[:5], 1):
        at = LONG_AGO + timedelta(seconds=number * apart)
        given = {"order": [0, 1], "choice": [0], "response_ms": 3000, "answered_at": at}
        Answer.objects.create(study=study, annotator=person, item=item, number=number, **given)
    preview = study.annotators.create(preview=True, details={"Name": "Ann"})
    upgrade_study(apps, study.pk, {})
    person.refresh_from_db(), preview.refresh_from_db()
    assert (person.flags, preview.details) == (flags, {})
