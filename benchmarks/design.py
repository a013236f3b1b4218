"""From a file of phrases or pairs to a study that is ready to open, and adding to one."""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness.installation import Installation
from phraselab.design.pairing import balanced_pairs
from phraselab.tables import write_table

# The same pairs stored in the ordinary Django way, without reading or pairing.
PLAIN_DJANGO = """
import time
from django.db import transaction
from experiments.models import Item
from experiments.lifecycle.studies import create_study, find_study

pairs = list(find_study("paper").items.values_list("options", "left", "right"))
study, began = create_study(slug="plain", task="forced-choice"), time.perf_counter()
with transaction.atomic():
    items = [Item(study=study, options=o, left_id=a, right_id=b) for o, a, b in pairs]
    Item.objects.bulk_create(items, batch_size=2000)
print(time.perf_counter() - began)
"""
ADDING = """
import json, statistics, time
from tasks.forced_choice.phrases.pairs import add_pairs
from experiments.lifecycle.studies import create_study, find_study

def add(study, turn):
    pairs = [(f"new {turn} {n}", f"new {turn} {(n + step) % 200}")
             for n in range(200) for step in range(1, 6)]
    began = time.perf_counter()
    assert add_pairs(study=study, pairs=pairs).count == 1000
    return time.perf_counter() - began

turns = [[add(create_study(slug=f"empty-{turn}", task="forced-choice"), turn),
          *(add(find_study(slug), turn) for slug in SLUGS)] for turn in range(9)]
print(json.dumps([statistics.median(times) for times in zip(*turns)]))
"""


def made_up_phrases(count: int, chance: random.Random) -> list[str]:
    letters = "abcdefghilmnoprstu"
    words = ["".join(chance.choices(letters, k=chance.randint(6, 11))) for _ in range(4700)]
    return [
        f"{words[n % 700]} {words[700 + n // 700]}" for n in chance.sample(range(2_800_000), count)
    ]


def create(lab: Installation, slug: str, path: Path) -> tuple[float, int, float]:
    """Seconds, pairs and peak megabytes of the whole command, start-up included."""
    words = [
        "study",
        "create",
        slug,
        "--task",
        "forced-choice",
        "--items",
        path,
        "--open",
        "--json",
    ]
    began = time.perf_counter()
    with subprocess.Popen(lab.command(*words), env=lab.env, stdout=subprocess.PIPE) as process:
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - began
        return seconds, json.loads(process.communicate()[0])["items"], usage.ru_maxrss / 1024


def add_items(lab: Installation, slug: str, folder: Path, chance: random.Random) -> float:
    write_table(folder / "more.csv", ["phrase"], zip(made_up_phrases(200, chance)))
    lab.run("study", "open", slug)  # a small draft would be paired afresh
    began = time.perf_counter()
    lab.run("study", "add-items", slug, folder / "more.csv")
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not needed: the phrases are made up")
    parser.add_argument("--quick", action="store_true", help="leave out ten times the paper's size")
    quick, chance = parser.parse_args().quick, random.Random(1)
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as lab:
        lab.run("study", "list")
        print("| task | pairs | seconds | peak MB |\n|---|--:|--:|--:|")
        lists = {"small": 200, "paper": 25_000} | ({} if quick else {"large": 250_000})
        for slug, count in lists.items():
            path = Path(folder, f"{slug}.csv")
            write_table(path, ["phrase"], zip(made_up_phrases(count, chance)))
            seconds, pairs, memory = create(lab, slug, path)
            print(
                f"| `study create`, {count:,} phrases | {pairs:,} | {seconds:.2f} | {memory:.0f} |"
            )
        if not quick:
            path, phrases = Path(folder, "pairs.csv"), made_up_phrases(230_000, chance)
            rows = ((phrases[a], phrases[b]) for a, b in balanced_pairs(len(phrases)))
            write_table(path, ["left", "right"], rows)
            seconds, pairs, memory = create(lab, "ready", path)
            print(f"| `study create`, ready pairs | {pairs:,} | {seconds:.2f} | {memory:.0f} |")
        seconds = float(lab.python(PLAIN_DJANGO))
        print(f"| Django's `bulk_create`, storing alone | 125,000 | {seconds:.2f} | |")
        grown = {
            slug: f"a study of {5 * count:,}" for slug, count in lists.items() if slug != "small"
        }
        times = json.loads(lab.python(f"SLUGS = {list(grown)}\n{ADDING}"))
        for name, seconds in zip(["an empty study", *grown.values()], times, strict=True):
            print(f"| adding to {name}, database alone | 1,000 | {seconds:.3f} | |")
        for slug, name in {"empty-0": "a study of 1,000", **grown}.items():
            seconds = statistics.median(
                add_items(lab, slug, Path(folder), chance) for _ in range(3)
            )
            print(f"| `study add-items` to {name} | 1,000 | {seconds:.2f} | |")


if __name__ == "__main__":
    main()
