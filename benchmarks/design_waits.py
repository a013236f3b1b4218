"""How long annotators wait for an answer while a researcher changes a very large design."""

import argparse
import statistics
import tempfile
import threading
import time
from pathlib import Path

import httpx

from harness.installation import Installation

PRELUDE = """
from django.contrib.auth.models import User
from experiments.lifecycle.cloning import clone_in_job
from experiments.lifecycle.deleting import remove
from experiments.storage.edits import editing
from tasks.forced_choice.phrases.pairs import add_phrases, rebuild_pairs, replace_phrases
from experiments.design.materials import review
from experiments.models import Study
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study, update_study
from jobs.run import Run

big = Study.objects.filter(slug="big").first()
phrases = lambda word: [f"{word}{n * 7919 % 701} noun{n}" for n in range(COUNT)]
some = lambda: list(big.stimuli.filter(struck=False).values_list("pk", flat=True)[:120])
"""
SETUP = """
User.objects.create_user("researcher")
other = create_study(slug="other", task="forced-choice", overlap=1000, protocol={"cap": 10**6})
add_phrases(study=other, phrases=[f"plain {n}" for n in range(10_000)])
set_state(study=other, state="open")
create_study(slug="big", task="forced-choice", protocol={"cap": 10**6})
"""
IN_DRAFT = {
    "storing a list of phrases": 'add_phrases(study=big, phrases=phrases("first"))',
    "replacing it, as generating does": """
with editing(big) as edit:
    replace_phrases(edit, dict.fromkeys(phrases("second"), 0.5))""",
    "striking 120 phrases": 'review(study=big, action="strike", ids=some())',
    "pairing afresh": "rebuild_pairs(study=big)",
    "opening": 'set_state(study=big, state="open")',
}
WHILE_OPEN = {
    "raising the overlap": "update_study(study=big, overlap=2)",
    "withdrawing 120 phrases": 'review(study=big, action="withdraw", ids=some())',
    "cloning": """clone_in_job(Run(), original=big.pk, user_id=User.objects.get().pk,
        slug="copy", title="", creation_key=None)""",
    "deleting the clone": 'remove(Run(), study_id=Study.objects.get(slug="copy").pk)',
    "adding as many phrases again": 'add_phrases(study=big, phrases=phrases("third"))',
}


class Annotator(threading.Thread):
    """Answers twenty times a second over HTTP, and notes how long each answer took."""

    def __init__(self, url: str, slug: str) -> None:
        super().__init__(daemon=True)
        self.client, self.slug = httpx.Client(base_url=f"{url}/api/v1/", timeout=120), slug
        self.waits: list[float] = []
        self.done = threading.Event()
        self.start()

    def run(self) -> None:
        reply = self.client.post(f"studies/{self.slug}/join/", json={"consent": True}).json()
        self.client.headers["Authorization"] = f"Bearer {reply['token']}"
        while not self.done.wait(0.05):
            began, answer = time.perf_counter(), {"trial": reply["trial"]["id"], "choice": [0]}
            reply = self.client.post("answers/", json=answer).raise_for_status().json()
            self.waits.append(time.perf_counter() - began)


def measure(lab: Installation, crowd: list[Annotator], name: str, code: str) -> None:
    starts, began = [len(person.waits) for person in crowd], time.perf_counter()
    lab.python(code)
    seconds = time.perf_counter() - began
    assert all(person.is_alive() for person in crowd), "an answer was refused"
    waits = [wait for p, start in zip(crowd, starts, strict=True) for wait in p.waits[start:]]
    figures = f"{len(waits):,} | {statistics.median(waits):.3f} | {max(waits):.3f}"
    print(f"| {name} | {seconds:.1f} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not needed: the phrases are made up")
    parser.add_argument("--quick", action="store_true", help="110,000 pairs, not 1,100,000")
    count = 22_000 if parser.parse_args().quick else 220_000
    prelude = f"COUNT = {count}{PRELUDE}"
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as lab:
        lab.run("study", "list")
        lab.python(prelude + SETUP)
        crowd = [Annotator(lab.start(web_only=True).url, "other")]
        print(f"| with {5 * count:,} pairs | seconds | answers | median wait | longest wait |")
        print("|---|--:|--:|--:|--:|")
        measure(lab, crowd, "nothing", "import time; time.sleep(3)")
        for name, code in IN_DRAFT.items():
            measure(lab, crowd, name, prelude + code)
        crowd.append(Annotator(lab.url, "big"))
        for name, code in WHILE_OPEN.items():
            measure(lab, crowd, name, prelude + code)
        for person in crowd:
            person.done.set()
            person.join()


if __name__ == "__main__":
    main()
