"""Every public command as a script calls it: the first call, a small input and a large one.

Each cell is one whole process. The first call starts from an empty home and compiles its numba
kernels into an empty cache, as after installation; the other two find that cache filled.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from benchmarks.files import judgments
from harness.installation import Installation
from phraselab.tables import read_table, write_table

ANSWER_COLUMNS = ["annotator", "left", "right", "chosen", "response_ms", "answered_at"]
SMALL_CHARACTERS = 100_000

Steps = Iterator[tuple[str, list[object]]]


def write_inputs(data: Path, folder: Path, *, large: bool) -> None:
    folder.mkdir()
    with xopen(next((data / "corpus").glob("openstax-*")), encoding="utf-8") as file:
        text = file.read(-1 if large else SMALL_CHARACTERS)
    (folder / "corpus.txt").write_text(text, encoding="utf-8")
    counts = read_table(data / "human" / "an-choices.csv").head(2_000 if large else 50)
    shown, chosen = counts.numbers("shown"), counts.numbers("chosen")
    scores = [wins / times for wins, times in zip(chosen, shown, strict=True)]
    rows = zip(counts.text(0), shown, chosen, scores, strict=True)
    write_table(folder / "phrases.csv", ["phrase", "shown", "chosen", "score"], rows)
    sentences = [line for line in text.replace("\n", " ").split(". ") if 30 < len(line) < 200]
    chance = random.Random(1)
    pairs = (chance.sample(sentences, 2) for _ in range(200 if large else 10))
    write_table(folder / "pairs.csv", ["left", "right"], pairs)
    write_table(folder / "answers.csv", ANSWER_COLUMNS, judgments(10_000 if large else 200))


def steps(data: Path, folder: Path, *, large: bool) -> Steps:
    phrases, out = folder / "phrases.csv", ["--out", folder / "out.csv"]
    similarity = data / "human" / ("men.tsv" if large else "rg-65.tsv")
    choices = data / "mixed" / f"choices-{'10k' if large else '2k'}.csv.xz"
    formula = "chose_right ~ alen_l + alen_r + (1|annotator) + (1|adj_l) + (1|noun_l)"
    task = ["--task", "forced-choice"]
    yield "corpus add", ["c", folder / "corpus.txt"]
    yield "space build", ["c"]
    yield "space evaluate", ["c", similarity]
    yield "phrases generate", ["c", "--count", 2_000 if large else 50, *out]
    yield "phrases score", ["c", phrases, *out]
    yield "phrases score --train", [phrases, "c", phrases, *out]
    yield "phrases pool", [phrases, *out]
    yield "phrases pool --corpus", ["c", phrases, *out]
    yield "sentences compare", ["c", folder / "pairs.csv", *out]
    yield "sentences generate", ["c", *out]
    yield "study create", ["new", *task, "--items", phrases, "--corpus", "c", "--open"]
    yield "study import", ["done", folder / "answers.csv", *task]
    yield "study results", ["done"]
    yield "study export", ["done", "--out", folder / "package"]
    yield "study list", []
    yield "fit", [choices, "--formula", formula]


def time_commands(data: Path, folder: Path, *, large: bool) -> dict[str, float]:
    write_inputs(data, folder, large=large)
    seconds = {}
    with Installation(folder / "home", NUMBA_CACHE_DIR=str(folder.parent / "numba")) as site:
        for command, arguments in steps(data, folder, large=large):
            start = time.perf_counter()
            site.run(*command.split(), *arguments)
            seconds[f"`{command}`"] = time.perf_counter() - start
        start = time.perf_counter()
        site.start()
        seconds["`serve --no-demo`, until healthy"] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as name:
        runs = [
            time_commands(data, Path(name, size), large=size == "large")
            for size in ("first", "small", "large")
        ]
    print("| seconds | first call, small | small | large |\n|---|---|---|---|")
    for command in runs[0]:
        print(f"| {command} | {' | '.join(f'{run[command]:.1f}' for run in runs)} |")


if __name__ == "__main__":
    main()
