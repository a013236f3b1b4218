"""Import, export, archive and backup of a large forced-choice study, beside pandas.

The answers are random, in a throwaway installation. As in the balanced design, each pair is
answered once and each phrase is in ten pairs; every phrase has all 23 predictors. During each
export, and while the same file is imported into a second study and undone, ten annotators answer
over loopback. `--full` adds xlsx, the archive and the backup.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil

from harness.installation import Installation
from harness.servers import wait_for
from phraselab.tables import write_table

PREPARE = """
import random
from experiments.storage.bulk import as_json
from experiments.models import Item, Stimulus, Study
from modeling.stimuli import update_stimuli
from phraselab.semantics.measures import PREDICTORS, WHOLE_NUMBERS
def predictors():
    return {n: random.randrange(99) if n in WHOLE_NUMBERS else random.random() for n in PREDICTORS}
ids = Stimulus.objects.values_list("pk", flat=True)
update_stimuli(["predictors"], [(as_json(predictors()), pk) for pk in ids])
Item.objects.filter(shuffle__lt=0.05).update(target=100)
Study.objects.update(state="open")
"""
PANDAS_EXPORT = """
import json, os, warnings, pandas as pd
from django.db import connection
warnings.simplefilter("ignore")
connection.ensure_connection()
def read(query):
    return pd.read_sql(query, connection.connection)
def parsed(column):
    return [json.loads(cell) if isinstance(cell, str) else cell for cell in column]
out = os.environ["PHRASELAB_HOME"] + "/pandas-"
items = read("SELECT id, options, kind, retired, target, answered FROM experiments_item")
items[["left", "right"]] = parsed(items.pop("options"))
people = read("SELECT id, pseudonym, excluded FROM judgments_annotator")
answers = read("SELECT * FROM judgments_answer ORDER BY id")
answers = answers.join(items.set_index("id")[["left", "right"]], on="item_id")
answers = answers.join(people.set_index("id"), on="annotator_id")
chose_right = [choice[0] == 1 for choice in parsed(answers.pop("choice"))]
answers["chosen"] = answers["right"].where(chose_right, answers["left"])
phrases = read("SELECT text, modifier, head, predictors FROM experiments_stimulus")
phrases = phrases.rename(columns={"modifier": "adjective", "head": "noun"})
phrases = phrases.join(pd.DataFrame(parsed(phrases.pop("predictors"))))
for name, table in dict(answers=answers, items=items, people=people, phrases=phrases).items():
    table.to_csv(out + name + ".csv", index=False)
from phraselab.semantics.measures import BASELINE, MEASURES
phrases = phrases.drop_duplicates("text").set_index("text")
left, right = (phrases.reindex(answers[side]).reset_index(drop=True) for side in ("left", "right"))
tested = [*BASELINE, *MEASURES]
pd.concat(
    [
        answers[["left", "right", "pseudonym", "item_id", "number", "response_ms"]],
        pd.Series(chose_right, dtype=int),
        left[["adjective", "noun"]],
        right[["adjective", "noun"]],
        right[tested] - left[tested],
    ],
    axis=1,
).to_csv(out + "analysis.csv", index=False)
"""
READERS = {
    "read the file": "from phraselab.tables import read_table; read_table({!r})",
    "pandas: read the file": "import pandas; pandas.read_csv({!r}, dtype=str, na_filter=False)",
}


def judgments(count: int) -> Iterator[tuple]:
    chance, start = random.Random(1), datetime(2024, 1, 1, tzinfo=UTC)
    phrases = [f"adjective{n % 700} noun{n // 700}" for n in range(count // 5)]
    pairs = [(n // 5, (n // 5 + 1 + 701 * (n % 5)) % len(phrases)) for n in range(count)]
    chance.shuffle(pairs)
    for n, pair in enumerate(pairs):
        left, right = (phrases[side] for side in pair)
        at = start + timedelta(seconds=n * 0.37)
        answer = (left, right, chance.choice([left, right]), chance.randrange(700, 5000), at)
        yield f"worker{n // 500}", *answer


def measure(label: str, command: list[str], env: dict[str, str]) -> None:
    start, peak, cpu = time.perf_counter(), 0, 0.0
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.03)
    assert process.returncode == 0, label
    print(
        f"| {label} | {time.perf_counter() - start:.1f} | {cpu:.1f} | {peak / 1e6:.0f} |",
        flush=True,
    )


@contextmanager
def collecting(site: Installation, waits: list[float]) -> Iterator[None]:
    """Ten annotators, each answering five times a second until the block ends."""
    finished = threading.Event()

    def annotate() -> None:
        with httpx.Client(base_url=f"{site.url}/api/v1", timeout=60) as client:
            reply = client.post("/studies/big/join/", json={"consent": True}).json()
            client.headers["Authorization"] = f"Bearer {reply['token']}"
            while reply["trial"] and not finished.wait(0.2):
                answer = {"trial": reply["trial"]["id"], "choice": [0]}
                response = client.post("/answers/", json=answer).raise_for_status()
                waits.append(response.elapsed.total_seconds())
                reply = response.json()

    web = subprocess.Popen(
        site.command("web", "--port", site.port), env=site.env, stdout=subprocess.DEVNULL
    )
    crowd = [threading.Thread(target=annotate) for _ in range(10)]
    try:
        wait_for(lambda: is_listening(site), what="the web server")
        for annotator in crowd:
            annotator.start()
        yield
    finally:
        finished.set()
        for annotator in filter(threading.Thread.is_alive, crowd):
            annotator.join()
        web.terminate()
        web.wait()


def is_listening(site: Installation) -> bool:
    with suppress(httpx.TransportError):
        return bool(httpx.get(f"{site.url}/health/"))
    return False


def report(waits: list[float]) -> None:
    print(f"| {len(waits):,} answers stored meanwhile: the slowest | {max(waits):.2f} | | |")
    waits.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not needed")
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--only-imports", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Installation(Path(name, "home")) as site:
        folder, waits = Path(name), []

        def command(label: str, *arguments: object, on: Installation = site) -> None:
            measure(label, on.command(*arguments), on.env)

        file = folder / "judgments.csv"
        columns = ["annotator", "left", "right", "chosen", "response_ms", "answered_at"]
        write_table(file, columns, judgments(options.answers))
        small = folder / "small.csv"
        small.write_text("annotator,left,right,chosen\nfirst,a,b,a\n")
        site.run("study", "list")  # makes the database
        database = "PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite"
        print(
            f"| {options.answers:,} answers, {database} | s | CPU s | peak MB |\n|---|---|---|---|"
        )
        for label, code in READERS.items():
            measure(label, [sys.executable, "-c", code.format(str(file))], site.env)
        command("import", "study", "import", "big", file, "--task", "forced-choice")
        site.python(PREPARE)
        site.run("study", "import", "second", small, "--task", "forced-choice")
        with collecting(site, waits):
            command("import during collection", "study", "import", "second", file)
            command("undo it", "study", "undo-import", "second", 2)
        report(waits)
        if options.only_imports:
            return
        with collecting(site, waits):
            for extension in ["csv", "parquet", "jsonl", *["xlsx"] * options.full]:
                out = ("--out", folder / extension, "--format", extension, "--no-refit")
                command(f"export as {extension}", "study", "export", "big", *out)
            command("pandas: the same tables as csv", "shell", "--no-imports", "-c", PANDAS_EXPORT)
            if options.full:
                command("archive", "study", "archive", "big", "--out", folder / "big.zip")
                command("backup", "backup", folder / "backup.zip")
        report(waits)
        if options.full:
            with Installation(folder / "second") as second:
                command("restore the backup", "restore", folder / "backup.zip", on=second)
            command("restore the archive", "study", "restore", folder / "big.zip", "--slug", "copy")
        exported = json.loads((folder / "csv" / "provenance.json").read_bytes())["counts"]
        assert exported["judgments"] >= options.answers


if __name__ == "__main__":
    main()
