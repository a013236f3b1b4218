"""Services die one after another while people answer."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from harness.installation import Installation
from harness.servers import Postgres, Redis, wait_for

STORED = """
import json
from experiments.models import Study
from tests.support.crowd import answers_per_item
study = Study.objects.get()
assert max(answers_per_item(study)) == 1
rows = study.answers.values_list("annotator__pseudonym", "item__options", "order", "choice")
print(json.dumps([
    [person, *(options[i] for i in order), order.index(choice[0])]
    for person, options, order, choice in rows
]))
"""


class Crowd:
    def __init__(self, url):
        self.http = httpx.Client(base_url=f"{url}/api/v1/", timeout=120)
        self.acknowledged, self.ending = [], threading.Event()

    def send(self, path, body, token=""):
        """As the page does: again and again, until it is acknowledged."""

        def attempt():
            try:
                headers = {"Authorization": f"Bearer {token}"} if token else {}
                response = self.http.post(path, json=body, headers=headers)
            except httpx.TransportError:
                return None
            return None if response.status_code == 503 else response.raise_for_status().json()

        return wait_for(attempt)

    def work(self, index):
        person = reply = self.send("studies/crowd/join/", {"consent": True, "key": f"{index:024}"})
        while not self.ending.wait(0.02):
            trial, side = reply["trial"], len(self.acknowledged) % 2
            reply = self.send("answers/", {"trial": trial["id"], "choice": [side]}, person["token"])
            self.acknowledged.append([person["participant"], *trial["options"], side])

    def goes_on(self):
        enough = len(self.acknowledged) + 60
        wait_for(lambda: len(self.acknowledged) >= enough, what="more answers")


@pytest.mark.cold
def test_every_acknowledged_answer_is_stored_exactly_once(tmp_path):
    with ExitStack() as stack:
        env, servers = {}, []
        if os.environ.get("DATABASE_URL"):
            if not (Postgres.available and Redis.available):
                pytest.skip("This test starts its own PostgreSQL and Redis, which are not here.")
            servers = postgres, redis = [stack.enter_context(kind()) for kind in (Postgres, Redis)]
            env = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        site = stack.enter_context(Installation(tmp_path / "home", **env)).start()
        site.python("from tests.support.crowd import *; open_study(pairs=40_000, cap=40_000)")
        crowd = Crowd(site.url)
        threads = stack.enter_context(ThreadPoolExecutor(6))
        stack.callback(crowd.ending.set)
        working = [threads.submit(crowd.work, index) for index in range(6)]

        for service in "web", "worker":
            crowd.goes_on()
            site.kill(service)
        crowd.goes_on()
        if servers:
            redis.kill()
            crowd.goes_on()
            assert crowd.send("studies/crowd/join/", {"consent": True})["status"] == "working"
            redis.start()
            postgres.kill()
            postgres.start()
            crowd.goes_on()

        crowd.ending.set()
        for person in working:
            person.result()
        assert sorted(json.loads(site.python(STORED))) == sorted(crowd.acknowledged)
