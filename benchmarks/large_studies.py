"""Rating, comparing systems and best-worst scaling, each from creation to export, with their pages.

The answers are simulated, in a throwaway installation. They are imported into a second study, on
which everything after that is timed. Commands are timed whole, and pages inside one process.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.files import measure
from harness.installation import Installation
from phraselab.tables import write_table

SYSTEMS, CONDITIONS = 20, "abcd"
SLOWEST_PAGES = """
import time
from django.contrib.auth.models import User
from django.test import Client
from harness.routes import study_paths
client, times = Client(HTTP_HOST="localhost"), []
user = User.objects.first() or User.objects.create_superuser("researcher")
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
for path in study_paths("made") + study_paths("judged"):
    if client.get(path).status_code == 200:
        start = time.process_time()
        client.get(path)
        times.append((time.process_time() - start, path))
for seconds, path in sorted(times, reverse=True)[:8]:
    print(f"| {path} | | {seconds:.3f} | |")
"""

Rows = Iterator[tuple]  # the header, and then the rows


def sentence(*parts: object) -> str:
    return f"The sentence that the linguist numbered {' '.join(map(str, parts))} was judged."


def rating_items(answers: int) -> Rows:
    yield "set", "item", "condition", "text"
    for item in range(1, answers // 100 + 1):
        yield from (("main", item, each, sentence(item, each)) for each in CONDITIONS)


def rating_answers(answers: int) -> Rows:
    yield "materials", "participant", "item", "condition", "position", "rating1", "content"
    chance, items = random.Random(1), answers // 100
    merits = [chance.gauss(0, 0.5) for _ in range(items + 1)]
    for person in range(answers // 100):
        leniency = chance.gauss(3.5, 0.7)
        for position, item in enumerate(chance.sample(range(1, items + 1), 100), 1):
            level = (item + person) % len(CONDITIONS)
            point = min(max(round(chance.gauss(leniency + merits[item] + level / 3, 1)), 1), 7)
            each = CONDITIONS[level]
            yield "main", person, item, each, position, point, sentence(item, each)


def compare_items(answers: int) -> Rows:
    yield "prompt", "system", "text"
    for prompt in range(answers // 100):
        for system in range(SYSTEMS):
            yield sentence(prompt), f"system {system}", " ".join([sentence(prompt, system)] * 10)


def compare_answers(answers: int) -> Rows:
    yield "prompt", "worker", "left", "right", "winner"
    chance = random.Random(1)
    for person in range(answers // 100):
        for prompt in chance.sample(range(answers // 100), 100):
            left, right = chance.sample(range(SYSTEMS), 2)
            lead = chance.gauss((left - right) / SYSTEMS, 1)
            winner = "tie" if abs(lead) < 0.2 else "left" if lead > 0 else "right"
            yield sentence(prompt), f"worker{person}", f"system {left}", f"system {right}", winner


def best_worst_items(answers: int) -> Rows:
    yield ("text",)
    yield from ((f"term {number}",) for number in range(answers // 6))


def best_worst_answers(answers: int) -> Rows:
    yield "Item1", "Item2", "Item3", "Item4", "BestItem", "WorstItem"
    chance = random.Random(1)
    merits = {f"term {number}": chance.gauss(0, 1) for number in range(answers // 6)}
    terms = list(merits)
    for _ in range(answers // 3):
        shown = chance.sample(terms, 4)
        for _ in range(3):
            ranked = sorted(shown, key=lambda term: chance.gauss(merits[term], 1))
            yield *shown, ranked[-1], ranked[0]


INPUTS = {
    "rating": (rating_items, rating_answers),
    "compare": (compare_items, compare_answers),
    "best-worst": (best_worst_items, best_worst_answers),
}


def time_task(task: str, answers: int, folder: Path) -> None:
    items, judgments = folder / "items.csv", folder / "judgments.csv"
    for path, make in zip((items, judgments), INPUTS[task], strict=True):
        rows = make(answers)
        write_table(path, next(rows), rows)
    with Installation(folder / "home") as site:
        site.run("study", "list")  # makes the database
        for command in (
            ("create", "made", "--task", task, "--items", items),
            ("import", "judged", judgments, "--task", task),
            ("results", "judged"),
            ("export", "judged", "--out", folder / "export"),
        ):
            measure(f"{task}: {command[0]}", site.command("study", *command), site.env)
        print(site.python(SLOWEST_PAGES), end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000, help="at least 10,000")
    parser.add_argument("--tasks", nargs="+", choices=INPUTS, default=list(INPUTS))
    options = parser.parse_args()
    print(f"| {options.answers:,} answers | s | CPU s | peak MB |\n|---|---|---|---|")
    for task in options.tasks:
        with tempfile.TemporaryDirectory() as folder:
            time_task(task, options.answers, Path(folder))


if __name__ == "__main__":
    main()
