"""Everyone is paid once, and rightly."""

import random
import re
from collections import Counter, defaultdict
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from django.utils import timezone

from accounts.models import Membership, Role
from experiments.models import State, Study
from experiments.protocol import Protocol
from judgments.assignment.leases import expire_leases
from judgments.erasure import erase
from judgments.models import Annotator, Payment, Submission
from judgments.monitor.progress import progress
from judgments.pay.accounts import statement
from judgments.pay.ledger import price_unpriced, record_payments
from judgments.quality.exclusion import exclude, reinstate
from tests.support.crowd import Person, always_wrong, answers_per_item, open_study, set_to

pytestmark = pytest.mark.django_db
PAGE, API = "/studies/crowd/annotators/payments/", "/api/v1/studies/crowd/payments/"


def batches(slug="crowd", **more):
    defaults = {"pairs": 80, "rate": "0.10", "session_length": 5, "platform": "prolific"}
    return open_study(slug, **defaults | more)


def visit(study, pid, session="one", before=None, **fields):
    entry = {"PROLIFIC_PID": pid, "SESSION_ID": f"{pid}-{session}"}
    return Person(study, entry=entry, **fields, **{"token": before.token} if before else {})


def money(study):
    return statement(Study.objects.get(pk=study.pk))


def lists(study):
    return money(study).approval_lines().split(), money(study).bonus_lines().split()


def code(person):
    return person.reply.get("exit", {}).get("code")


def pay_bonuses(study):
    owed = {each.id: each.bonus for each in money(study).visits if each.due}
    record_payments(study=Study.objects.get(pk=study.pk), bonuses=owed)


def set_rate(study, rate):
    Study.objects.filter(pk=study.pk).update(pay_per_answer=rate)


def go_away(person):
    Annotator.objects.filter(token=person.token).update(
        last_seen_at=timezone.now() - timedelta(hours=2), lease_until=0
    )


@pytest.fixture
def editor(signed_in, researcher):
    def of(study, role=Role.EDITOR):
        Membership.objects.update_or_create({"role": role}, team=study.team, user=researcher)
        return signed_in

    return of


def test_the_reward_covers_its_batch_and_a_bonus_only_what_it_does_not():
    study = batches()
    done, quitter, withdrawer, busy = (visit(study, pid) for pid in "abcd")
    done.work()
    for person, count in (quitter, 3), (withdrawer, 1), (busy, 2):
        person.work(count)
    quitter.post("finish")
    withdrawer.post("withdraw")
    assert lists(study) == (["a"], ["b,0.30", "c,0.10"])
    assert (money(study).held, money(study).cost) == (Decimal("0.20"), Decimal("1.10"))
    exits = [person.reply["exit"] for person in (done, quitter, withdrawer)]
    told = [(way_out["pay"], way_out["next"]) for way_out in exits]
    assert told == [("complete", "submit"), ("bonus", "give_back"), ("bonus", "give_back")]


@pytest.mark.parametrize("entry", [{}, {"PROLIFIC_PID": "a"}])
def test_without_a_service_or_a_batch_every_answer_is_due(entry):
    study = batches(platform="open", session_length=None if entry else 5, rate="0.015")
    person = Person(study, entry=entry)
    person.work(5)
    person.post("finish")
    assert money(study).due == money(study).cost == Decimal("0.08")


def test_an_abandoned_batch_is_a_bonus_and_once_paid_earns_no_reward():
    study = batches()
    paid, unpaid = visit(study, "a"), visit(study, "b")
    paid.work(2), unpaid.work(2)
    go_away(paid)
    pay_bonuses(study)
    go_away(unpaid)
    assert lists(study) == ([], ["b,0.20"])
    assert (paid.refresh().reply["exit"]["reason"], code(paid)) == ("left", "")
    assert len(unpaid.refresh().work()) == 3
    assert lists(study) == (["b"], [])


def test_whoever_was_given_the_code_stays_on_the_list_and_gets_no_other():
    study = batches(gold=8, gold_rate=0.2, session_length=60, cap=60, pairs=200)
    reinstated, stopped, capped, withdrawn = people = [visit(study, pid) for pid in "abcd"]
    random.seed(1)
    for person in people:
        person.work(**{"choose": always_wrong} if person in (reinstated, stopped) else {})
    assert {code(person) for person in people} == {study.protocol.completed_code}
    reinstate(annotator=reinstated.row)
    assert code(reinstated.refresh()) == study.protocol.completed_code
    withdrawn.post("withdraw")
    assert code(withdrawn) == study.protocol.completed_code
    for pid, person, expected in ("b", stopped, ""), ("c", capped, study.protocol.full_code):
        again = visit(study, pid, "two", person)
        assert (code(again), again.reply["exit"]["pay"]) == (expected, "none")
        assert code(again.refresh()) == expected
    Protocol.objects.update(pay_excluded=False)
    assert lists(study) == (list("abcd"), [])
    assert money(study).cost == 4 * 6


def test_back_and_reload_show_the_same_code_and_start_nothing():
    study = batches()
    first = visit(study, "a")
    first.work(2)
    second = visit(study, "a", "two", first)  # the first timed out on the service
    assert len(second.work()) == 5
    third = visit(study, "a", "three", first)
    third.work(1)
    assert code(visit(study, "a", "two", first)) == study.protocol.completed_code
    assert len(third.refresh().work()) == 4
    for session in "one", "two", "three":
        assert code(visit(study, "a", session, first)) == study.protocol.completed_code
    assert lists(study) == (["a"], ["a,0.20"]) and Submission.objects.count() == 3


def test_an_offline_queue_never_overfills_the_batch_and_stray_answers_are_a_bonus():
    study = batches(pairs=12)
    person = visit(study, "a")
    person.answer(ahead=4)
    queue = [person.trial, *person.reply["ahead"]]
    person.time_out()
    # No slot is left in their items, as if others had taken them.
    study.items.filter(pk__in=[trial["item"] for trial in person.row.hand]).update(target=0)
    expire_leases(study.pk)
    dealt_since = {}
    for trial in queue:
        reply = person.answer(trial=trial, ahead=4).json()
        showing = [reply["trial"], *reply.get("ahead", ())] if reply["trial"] else []
        assert reply["answered"] + len(showing) <= 5
        dealt_since |= {each["id"]: each for each in showing}
    assert code(person) and len(dealt_since) == 3
    assert person.answer(trial=dealt_since.popitem()[1]).json()["answered"] == 5
    assert lists(study) == (["a"], ["a,0.10"])
    answers_per_item(study)


def test_a_pause_or_a_new_length_leaves_a_batch_under_way_alone():
    study = batches()
    person = visit(study, "a")
    Protocol.objects.update(session_length=2)
    study = set_to(study, State.PAUSED)
    assert len(person.work()) == 5 and person.reply["session_length"] == 5
    assert visit(study, "a", "two", person).reply["exit"]["reason"] == "paused"
    assert len(visit(set_to(study, State.OPEN), "a", "two", person).work()) == 2
    assert money(study).cost == Decimal("0.70")


def test_a_new_rate_prices_only_later_answers_and_erasure_lowers_no_cost():
    study = batches(session_length=None)
    person = visit(study, "a")
    person.work(3)
    pay_bonuses(study)
    set_rate(study, "0.25")
    assert money(study).due == 0
    person.work(2)
    assert lists(study) == ([], ["a,0.50"])
    erase(annotator=person.row)
    after = money(study)
    assert (after.cost, after.paid, after.due, after.unclaimed, after.erased) == (
        *map(Decimal, ("0.80", "0.30", "0", "0.50")),
        1,
    )
    assert list(Submission.objects.values_list("annotator", "session")) == [(None, "")]


def test_answers_given_before_any_pay_was_set_can_take_the_first_rate():
    study = batches(rate=0)
    visit(study, "a").work()
    (quitter := visit(study, "b")).work(2)
    go_away(quitter)
    set_rate(study, "0.10")
    assert money(study).cost == 0
    price_unpriced(study=Study.objects.get())
    assert (money(study).cost, lists(study)) == (Decimal("0.70"), (["a"], ["b,0.20"]))


def test_someone_excluded_while_away_saw_no_code_and_is_paid_as_the_study_says():
    study = batches()
    person = visit(study, "a")
    person.work(3)
    go_away(person)
    exclude(annotator=person.row, reason="Guessing")
    assert lists(study) == ([], ["a,0.30"])
    Protocol.objects.update(pay_excluded=False)
    assert lists(study) == ([], []) and money(study).cost == 0
    assert (code(person.refresh()), person.reply["exit"]["pay"]) == ("", "none")
    erase(annotator=person.row)
    assert money(study).cost == 0


def test_the_page_downloads_records_and_undoes_exactly_the_list_shown(editor, researcher):
    study = batches(session_length=None)
    client, person = editor(study), visit(study, "a")
    person.work(3)
    [shown] = re.findall(r'name="shown" value="(.*?)"', client.get(PAGE).text)
    person.work(1)
    assert client.post(PAGE, {"shown": shown, "download": ""}).text == "a,0.30\n"
    for _ in range(2):
        client.post(PAGE, {"shown": shown})
    payment = Payment.objects.get()
    assert (payment.amount, payment.user, payment.currency) == (Decimal("0.30"), researcher, "USD")
    assert lists(study) == ([], ["a,0.10"])
    client.post(PAGE, {"undo": re.search(r'name="undo" value="(.*?)"', client.get(PAGE).text)[1]})
    assert lists(study) == ([], ["a,0.40"])
    assert ",prolific,a,1,working,4," in client.get(f"{PAGE}ledger.csv").text
    assert "0.40 USD due" in editor(study, Role.OWNER).get("/studies/crowd/settings/delete/").text


def test_the_api_records_by_submission_or_by_answers(editor):
    study = batches()
    client, quitter = editor(study), visit(study, "a")
    quitter.work(3), quitter.post("finish"), visit(study, "b").work()
    a, b = client.get(API).json()["results"]
    assert [(row["approve"], row["due"]) for row in (a, b)] == [(False, "0.30"), (True, "0.00")]

    def post(**body):
        return client.post(API, body, "application/json").status_code

    assert post(paid=[{"annotator_id": row["annotator_id"], "answers": 2} for row in (a, b)]) == 204
    assert lists(study) == (["b"], ["a,0.10"])
    assert post(approved=[a["submissions"][0]["id"]]) == post(approved=[10**9]) == post() == 400
    assert post(bonuses=[a["submissions"][0] | {"bonus": "30"}]) == 400
    for _ in range(2):
        assert post(bonuses=a["submissions"], approved=[b["submissions"][0]["id"]]) == 204
    assert lists(study) == ([], []) and money(study).paid == money(study).cost == Decimal("0.80")


@pytest.mark.parametrize(("role", "found"), [(Role.EDITOR, 1), (Role.VIEWER, 0)])
def test_only_editors_find_people_by_platform_id(editor, role, found):
    study = batches()
    client, name = editor(study, role), visit(study, "zq9").row.pseudonym
    assert client.get("/api/v1/studies/crowd/annotators/?q=zq9").json()["count"] == found
    assert client.get("/studies/crowd/annotators/?q=zq9").text.count(name) == found


class Witness:
    """Books kept from the workers' side: only what they sent, and what they were told."""

    def __init__(self, study):
        self.study, self.rate = study, Fraction("0.015")
        self.people, self.sessions = {}, Counter()
        self.rates = defaultdict(list)  # of each answer, by (id, session)
        self.offers, self.coded, self.bonuses, self.erased = {}, set(), Counter(), set()

    def act(self, pid, step, rng):
        study, person = self.study, self.people.get(pid)
        if step == "rate":
            set_rate(study, rate := rng.choice(["0.015", "0.0333", "0.2"]))
            self.rate = Fraction(rate)
        elif step == "pay":
            for line in lists(study)[1]:
                self.bonuses[line.split(",")[0]] += Fraction(line.split(",")[1])
            pay_bonuses(study)
        elif pid in self.erased:
            assert visit(study, pid, "again").status == "done"
        elif step == "new session" or not person:
            self.sessions[pid] += 1
            self.offers[pid, self.sessions[pid]] = self.rate
            self.people[pid] = visit(study, pid, self.sessions[pid], person)
        elif step == "answer":
            self.rates[pid, self.sessions[pid]] += [self.rate] * len(
                person.refresh().work(rng.randint(1, 3))
            )
        elif step == "back":
            visit(study, pid, rng.randint(1, self.sessions[pid]), person)
            person.refresh()
        elif step == "away":
            go_away(person)
        elif step in ("exclude", "reinstate"):
            (exclude if step == "exclude" else reinstate)(annotator=person.row, reason="Testing")
        elif step == "erase":
            erase(annotator=person.row)
            self.erased.add(pid)
        else:
            person.post(step)
        if pid in self.people and code(self.people[pid]) == study.protocol.completed_code:
            self.coded.add((pid, self.sessions[pid]))

    def earned(self, pid):
        """The rewards, and the bonuses, each rounded half up for its visit."""

        def cents(amount):
            return Fraction(int(100 * amount + Fraction(1, 2)), 100)

        visits = [(pid, session) for session in range(1, self.sessions[pid] + 1)]
        rewards = sum(cents(3 * self.offers[key]) for key in visits if key in self.coded)
        return rewards, sum(
            cents(sum(self.rates[key][3 * (key in self.coded) :])) for key in visits
        )


STEPS = {
    "answer": 12, "new session": 6, "back": 2, "away": 3, "finish": 2, "exclude": 1,
    "reinstate": 2, "withdraw": 0.4, "erase": 0.4, "rate": 2, "pay": 3,
}  # fmt: skip


@pytest.mark.parametrize("seed", range(12))
def test_after_any_history_everyone_is_paid_once_and_the_totals_agree(seed):
    rng = random.Random(seed)
    study = batches(pairs=12, overlap=4, rate="0.015", session_length=3, cap=11)
    witness = Witness(study)
    for step in rng.choices(list(STEPS), list(STEPS.values()), k=50):
        witness.act(rng.choice("abc"), step, rng)
        now = money(study)
        assert now.cost == sum(sum(witness.earned(pid)) for pid in "abc")
        assert now.unclaimed == sum(
            sum(witness.earned(pid)) - witness.bonuses[pid] for pid in witness.erased
        )
        assert set(lists(study)[0]) == {pid for pid, _ in witness.coded} - witness.erased
        assert all(witness.bonuses[pid] <= witness.earned(pid)[1] for pid in "abc")
        assert all(witness.rates[key] for key in witness.coded)
    for person in witness.people.values():
        go_away(person)
    witness.act("", "pay", rng)
    assert all(witness.bonuses[pid] == witness.earned(pid)[1] for pid in {*"abc"} - witness.erased)
    assert money(study).paid == sum(witness.bonuses.values())
    assert progress(Study.objects.get()).cost == money(study).cost
    answers_per_item(study)
