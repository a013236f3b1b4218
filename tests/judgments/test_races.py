"""Requests at the same instant, against a server of several processes."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from harness.installation import Installation

STUDIES = """
from tests.support.crowd import open_study
open_study("twice", pairs=50)
open_study("slots", pairs=10)
open_study("same", pairs=50)
open_study("exact", pairs=15, overlap=12)
open_study("short", pairs=6, overlap=20)
open_study("churn", pairs=60, overlap=4, lease_minutes=0.01)
"""
AUDIT = """
import json
from experiments.models import Study
from tests.support.crowd import answers_per_item
study = Study.objects.get(slug="{}")
print(json.dumps([answers_per_item(study), study.annotators.count()]))
"""


class Site:
    def __init__(self, installation, http):
        self.installation, self.http = installation, http

    def send(self, path, person=None, body=None, method="POST"):
        headers = {"Authorization": f"Bearer {person['token']}"} if person else {}
        return self.http.request(method, path, json=body, headers=headers).raise_for_status().json()

    def join(self, slug, **fields):
        return self.send(f"studies/{slug}/join/", body={"consent": True, **fields})

    def answer(self, person, **fields):
        body = {"trial": person["trial"]["id"], "choice": [0], **fields}
        return person | self.send("answers/", person, body)

    def work(self, person, **fields):
        """Until the exit. Returns the last reply and the pairs answered."""
        pairs = []
        while person["status"] in ("working", "wait"):
            if person["trial"]:
                pairs.append(frozenset(person["trial"]["options"]))
                person = self.answer(person, **fields)
            else:
                threading.Event().wait(0.05)
                person = person | self.send("trial/", person, method="GET")
        return person, pairs

    def audit(self, slug):
        return json.loads(self.installation.python(AUDIT.format(slug)))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("races") / "home") as installation:
        installation.run("study", "list")
        installation.python(STUDIES)
        installation.serve("web", "--processes", 4)
        with httpx.Client(base_url=f"{installation.url}/api/v1/", timeout=120) as http:
            yield Site(installation, http)


def at_once(count, request):
    start = threading.Barrier(count)

    def run(index):
        start.wait()
        return request(index)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))


def test_one_answer_posted_many_times_at_once_is_one_row(site):
    person = site.join("twice")
    for _ in range(5):
        replies = at_once(8, lambda _, person=person: site.answer(person))
        assert all(reply == replies[0] for reply in replies)
        person = replies[0]
    assert sum(site.audit("twice")[0]) == 5


def test_fifty_people_and_ten_slots_give_ten_leases(site):
    people = at_once(50, lambda _: site.join("slots"))
    assert Counter(person["status"] for person in people) == {"working": 10, "wait": 40}
    assert len({frozenset(p["trial"]["options"]) for p in people if p["trial"]}) == 10


def test_one_entry_link_opened_many_times_at_once_is_one_participant(site):
    entry = {"PROLIFIC_PID": "abc", "SESSION_ID": "def"}
    people = at_once(8, lambda _: site.join("same", entry=entry))
    assert all(person == people[0] for person in people)
    assert site.audit("same")[1] == 1


def test_overlap_is_exact_under_contention(site):
    worked = at_once(20, lambda i: site.work(site.join("exact"), ahead=i % 3))
    assert all(len(set(pairs)) == len(pairs) for _, pairs in worked)
    assert site.audit("exact")[0] == [12] * 15


def test_an_item_locked_by_someone_else_does_not_end_a_persons_work(site):
    worked = at_once(16, lambda _: site.work(site.join("short")))
    assert {(person["status"], len(pairs)) for person, pairs in worked} == {("done", 6)}


def test_expiry_and_withdrawal_amid_answers_keep_the_counters_right(site):
    def take_part(index):
        person = site.join("churn", ahead=3)
        for _ in range(8):
            person = site.answer(person, ahead=3) if person["trial"] else person
        if index % 3 == 0:
            site.send("withdraw/", person)
        elif index % 3 == 1:
            site.work(person)

    at_once(15, take_part)
    for _ in range(4):
        site.work(site.join("churn"))
    assert min(site.audit("churn")[0]) >= 4  # more only where an answer came late
