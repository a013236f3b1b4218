"""Time and memory of `corpus add` and `space build` as the same text is repeated.

Repeated text adds tokens but no new words. `--full` goes to ten times, about 700 million tokens,
and needs 12 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measured(home: str, *arguments: str) -> tuple[dict, float, float]:
    """The command's result, its seconds, and the peak of all its processes' resident GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "server", *arguments, "--json"],
        env=os.environ | {"PHRASELAB_HOME": home},
        stdout=subprocess.PIPE,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    assert process.returncode == 0
    return json.loads(process.stdout.read()), time.perf_counter() - start, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    rows = []
    for times in (1, 10) if options.full else (1, 2):
        with tempfile.TemporaryDirectory() as home:
            measured(home, "corpus", "list")  # makes the database
            paths = [str(options.data / "corpus")] * times
            added, adding, adding_peak = measured(home, "corpus", "add", "big", *paths)
            _, building, building_peak = measured(home, "space", "build", "big")
        rate = 1e8 * (adding + building) / added["tokens"]
        rows.append(
            f"| {added['tokens'] / 1e6:,.0f}M | {adding:.1f} | {adding_peak:.1f} "
            f"| {building:.1f} | {building_peak:.1f} | {rate:.1f} |"
        )
    print("| tokens | `corpus add`, s | peak GB | `space build`, s | peak GB | s per 100M tokens |")
    print("|---|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
