"""Every page of a study at the paper's size and at ten times that, through the real server."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import httpx

from harness.installation import Installation

SET_UP = """
from django.contrib.auth.models import User
from django.test import Client
from experiments.design.gold import add_gold
from tasks.forced_choice.phrases.pairs import add_phrases
from experiments.models import Gold
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from modeling.task_interface import analyst
from judgments.simulated_crowd import SimulatedCrowd
import random

user, chance, answers = User.objects.create_superuser("researcher"), random.Random(1), {answers}
study = create_study(slug="large", task="forced-choice", simulated=True, pay_per_answer=1)
words = ["".join(chance.choices("abcdeilmnoprstu", k=chance.randint(7, 12))) for _ in range(4700)]
pairs = chance.sample(range(700 * 4000), answers // 5)
add_phrases(study=study, phrases=[f"{{words[n % 700]}} {{words[700 + n // 700]}}" for n in pairs])
labels = ["acceptable", "deviant"]
add_gold(study=study, gold=[Gold(text=f"gold {{n}}", label=labels[n % 2]) for n in range(180)])
set_state(study=study, state="open")
analyst(study).prepare(Run(), study)
SimulatedCrowd(study, answers // 130).deliver(1)
client = Client()
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
print(client.cookies["sessionid"].value)
"""
PAGES = [
    *("", "progress/", "design/", "design/?q=ab", "gold/", "settings/collection/", "plan/"),
    *("launch/", "annotators/", "annotators/?sort=-gold", "annotators/5/", "annotators/gold/"),
    *("annotators/payments/", "items/", "items/?sort=-score", "items/?q=abc", "items/?page=400"),
    *("items/?questions=1", "items/?questions=1&q=abc", "items/?questions=1&sort=-answers"),
    *("items/?questions=1&q=abcdei", "items/77/", "items/phrases/77/", "results/", "files/"),
]
DOCUMENTS = ["results/report/", "ethics/document/"]
API = ["", "progress/", "results/", "payments/", "answers/", "answers/?page=1000"]


def measure(answers: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as lab:
        lab.run("study", "list")
        session = lab.python(SET_UP.format(answers=answers)).strip()
        began = time.perf_counter()
        lab.run("study", "results", "large")
        times = {"(`study results`, cold)": f"{1000 * (time.perf_counter() - began):,.0f}"}
        paths = ["/", *(f"/studies/large/{page}" for page in PAGES + DOCUMENTS)]
        paths += [f"/api/v1/studies/large/{page}" for page in API]
        lab.start()
        with httpx.Client(base_url=lab.url, cookies={"sessionid": session}, timeout=60) as client:
            for path in paths:
                replies = [client.get(path).raise_for_status() for _ in range(5)]
                ms = [1000 * reply.elapsed.total_seconds() for reply in replies]
                times[path] = f"{statistics.median(ms):,.0f} ({ms[0]:,.0f})"
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, nargs="+", default=[125_000, 1_250_000])
    sizes = parser.parse_args().answers
    columns = [measure(answers) for answers in sizes]
    print(
        "| page: median (first request) |",
        " | ".join(f"ms at {answers:,} answers" for answers in sizes),
        "|",
    )
    print("|---|" + "--:|" * len(sizes))
    for page in columns[0]:
        print(f"| {page} |", " | ".join(times[page] for times in columns), "|")


if __name__ == "__main__":
    main()
