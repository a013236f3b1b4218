"""How long others wait on SQLite while someone with very many answers is excluded or erased."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic, sleep

import httpx

from harness.installation import Installation

FILL = """
from itertools import combinations, islice
from judgments.outside_answers import OutsideAnswer, store_answers
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from tasks.forced_choice.phrases.pairs import add_pairs
pairs = list(islice(combinations([f"phrase {{i}}" for i in range(2000)], 2), {answers}))
study = create_study(slug="crowd", task="forced-choice", overlap=2, protocol={{"cap": 1_000_000}})
add_pairs(study=study, pairs=pairs)
set_state(study=study, state="open")
person = study.annotators.create(pseudonym="large")
items = study.items.order_by("shuffle").values_list("pk", flat=True)
store_answers(study=study, answers=[OutsideAnswer(person.pk, item, [0, 1], [0]) for item in items])
"""
ACT = """
from judgments.erasure import erase
from judgments.models import Annotator
from judgments.quality.exclusion import exclude, reinstate
{}(annotator=Annotator.objects.get(pseudonym="large"){})
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=300_000)
    answers = parser.parse_args().answers
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder, "home"), DATABASE_URL="", REDIS_URL="") as site,
        httpx.Client(base_url=f"{site.url}/api/v1/", timeout=120) as http,
        ThreadPoolExecutor() as threads,
    ):
        site.run("study", "list")
        site.python(FILL.format(answers=answers))
        site.start(web_only=True)
        reply = http.post("studies/crowd/join/", json={"consent": True}).json()
        http.headers["Authorization"] = f"Bearer {reply['token']}"
        print("| action | seconds | answers meanwhile | longest wait, ms |\n|---|---|---|---|")
        for action, more in ("exclude", ", reason='Timing'"), ("reinstate", ""), ("erase", ""):
            acting, began, waits = (
                threads.submit(site.python, ACT.format(action, more)),
                monotonic(),
                [],
            )
            while not acting.done():
                sent, answer = monotonic(), {"trial": reply["trial"]["id"], "choice": [0]}
                reply = http.post("answers/", json=answer).raise_for_status().json()
                waits.append(monotonic() - sent)
                sleep(0.02)
            acting.result()
            seconds, longest = monotonic() - began, 1000 * max(waits)
            print(f"| {action} | {seconds:.1f} | {len(waits):,} | {longest:.0f} |")


if __name__ == "__main__":
    main()
