"""Rating studies at full size, through the commands and the annotator API. Answers are simulated.

python -m benchmarks.rating_studies norming|l_rex|storing|live
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.rating import SEVEN, factorial, norming, simulated
from harness.installation import Installation
from harness.servers import wait_for
from phraselab.design.rating.sets import LATIN_SQUARE
from phraselab.stats.rating.simulate import Crowd, layout

STORING = """
import time
from django.test import Client
client, spent = Client(), dict.fromkeys(["pairs", "lists", "words"], 0.0)
def post(path, body, token=""):
    headers = {"Authorization": f"Bearer {token}"}
    return client.post(f"/api/v1/{path}/", body, "application/json", headers=headers).json()
for _ in range(15):
    for slug in spent:
        start = time.process_time()
        reply = post(f"studies/{slug}/join", {"consent": True})
        token = reply["token"]
        for _ in range(96):
            body = {"trial": reply["trial"]["id"], "choice": [1], "ahead": 4}
            reply = post("answers", body, token)
        spent[slug] += time.process_time() - start
print({slug: f"{1000 * seconds / 15 / 96:.2f} ms an answer" for slug, seconds in spent.items()})
"""
LAST_REFIT = """
from experiments.models import Study
study = Study.objects.get()
result, last = study.results.first(), study.answers.last()
print(result.judgments, (result.created_at - last.answered_at).total_seconds())
"""


def timed(site: Installation, name: str, *arguments: object) -> None:
    """Run a command, and print its CPU time and peak memory."""
    process = subprocess.Popen(site.command(*arguments), env=site.env, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, memory = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
    print(f"{name}: {seconds:.1f} CPU s, {memory:.2f} GB", flush=True)


def create(site: Installation, slug: str, table: pd.DataFrame, task: str, *flags: object) -> None:
    """An open study of these materials."""
    table.to_csv(path := site.home.with_name(f"{slug}.csv"), index=False)
    site.run("study", "create", slug, "--task", task, "--items", path, "--open", *flags)


def cube(items: int) -> pd.DataFrame:
    """The materials of a 2x2x2 experiment."""
    levels = pd.DataFrame(factorial((2, 2, 2))).rename_axis("condition").reset_index()
    table = pd.DataFrame({"item": range(items)}).merge(levels, how="cross")
    return table.assign(text="Sentence " + table.index.astype(str))


def words(site: Installation) -> None:
    """50,000 words with 20 ratings each."""
    ratings, path = norming(50_000, 20, 5_000)[0], site.home.with_name("ratings.csv")
    ratings["text"] = "word " + ratings["item"].astype(str)
    ratings[["text"]].drop_duplicates().to_csv(path, index=False)
    timed(site, "Create", "study", "create", "words", "--task", "rating", "--items", path)
    ratings[["participant", "text", "rating"]].to_csv(path, index=False)
    timed(site, "Import", "study", "import", "words", path)
    timed(site, "Analyse", "study", "results", "words", "--json")


def l_rex(site: Installation) -> None:
    """A file in L-Rex's format: 48 people, nine experiments and two sets of fillers."""
    sizes = [(2, 12), (2, 12), (3, 12), (4, 16), (4, 16), (4, 24), (6, 12), (8, 24), (2, 8)]
    parts = [
        simulated(layout(LATIN_SQUARE, 48, items, cells), [0, 1, 2] * 3, SEVEN, Crowd(), seed)
        for seed, (cells, items) in enumerate([*sizes, (1, 16), (1, 16)])
    ]
    table = pd.concat(parts, keys=[f"set {n}" for n in range(11)], names=["materials"])
    table = table.reset_index(0).rename(columns={"rating": "rating1"})
    table = table.assign(is_test_trial="no", content="A\n" + table["item"].astype(str))
    table.to_csv(path := site.home.with_name("l-rex.csv"), sep=";", index=False)
    timed(site, f"Import {len(table):,}", "study", "import", "l-rex", path, "--task", "rating")
    timed(site, "Analyse", "study", "results", "l-rex", "--json")
    print(site.run("study", "results", "l-rex")["messages"])


def storing(site: Installation) -> None:
    """The CPU time of an answer, with its share of joining, beside that in forced choice."""
    texts = pd.DataFrame({"text": [f"text {n}" for n in range(2_000)]})
    create(site, "pairs", texts.rename(columns={"text": "phrase"}), "forced-choice")
    create(site, "lists", cube(96), "rating")
    create(site, "words", texts, "rating")
    site.env["PHRASELAB_URL"] = "http://testserver"
    print(site.python(STORING))


def live(site: Installation) -> None:
    """The seconds from the last answer of a 2x2x2 study to its result, on a running server."""
    create(site, "cube", cube(96), "rating", "--factors", "A,B,C", "--participants", 104)
    ratings = simulated(layout(LATIN_SQUARE, 104, 96, 8), [0, 1] * 4, SEVEN, Crowd(), 1)
    api = httpx.Client(base_url=f"{site.start().url}/api/v1/", timeout=60)
    for _, theirs in ratings.groupby("participant"):
        reply = api.post("studies/cube/join/", json={"consent": True}).json()
        api.headers["Authorization"] = f"Bearer {reply['token']}"
        while trial := reply["trial"]:
            point = theirs["rating"].iloc[int(trial["source"].split()[1]) // 8] - 1
            reply = api.post("answers/", json={"trial": trial["id"], "choice": [int(point)]}).json()
    time.sleep(15)
    wait_for(lambda: site.python(LAST_REFIT).startswith(f"{len(ratings)} "))
    print("Judgments, and seconds after the last:", site.python(LAST_REFIT))


if __name__ == "__main__":
    parts = {"norming": words, "l_rex": l_rex, "storing": storing, "live": live}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder, "home")) as installation,
    ):
        installation.run("study", "list")
        parts[parser.parse_args().part](installation)
