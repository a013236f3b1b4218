"""Files to stored corpus: beside TextBlob per sentence, and with one and two Celery workers."""

import argparse
import lzma
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from phraselab.corpus.ingest import ingest
from phraselab.corpus.settings import IngestSettings
from phraselab.parallel import spread_over_cores

PEER_SAMPLE = 20  # TextBlob reads one line in this many, unless --whole-peer


def textblob_seconds(corpus: Path, step: int) -> float:
    """Decompressing, splitting, tagging and numbering; its sentence and word splits are regexes."""
    from textblob.en import parser

    sentences, words = re.compile(r"(?<=[.!?])\s+").split, re.compile(r"\w+|[^\w\s]").findall
    parser.find_tags(["load"])
    ids: dict[tuple[str, str], int] = {}
    seconds = 0.0
    for path in sorted(corpus.iterdir()):
        start = time.perf_counter()
        lines = lzma.decompress(path.read_bytes()).decode().splitlines()
        read = time.perf_counter()
        for line in lines[::step]:
            for sentence in sentences(line):
                for word, tag in parser.find_tags(words(sentence)):
                    ids.setdefault((word.lower(), tag), len(ids))
        seconds += read - start + (time.perf_counter() - read) * step
    return seconds


def job(run: Any, *, path: str, folder: str, settings: dict) -> dict[str, Any]:
    start = time.perf_counter()
    store = ingest([path], folder, IngestSettings(**settings), run.progress, run.spread)
    return {"seconds": time.perf_counter() - start, "tokens": store.tokens}


@contextmanager
def services(workers: int) -> Iterator[None]:
    commands = (["scheduler"], ["worker", "--processes", str(workers)])
    running = [
        subprocess.Popen([sys.executable, "-m", "server", *words], stdout=sys.stderr)
        for words in commands
    ]
    try:
        yield
    finally:
        for process in running:
            process.terminate()
            process.wait()


def through_celery(path: Path, folder: Path, **settings: Any) -> float:
    from benchmarks.ingest import job  # by the name under which a worker finds it
    from jobs.calls import Call
    from jobs.queue import enqueue

    arguments = {"path": str(path), "folder": str(folder), "settings": settings}
    queued = enqueue(Call(job, **arguments), title="Ingest")
    while queued.live:
        time.sleep(0.5)
        queued.refresh_from_db()
    assert queued.result, queued.error
    return queued.result["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--whole-peer", action="store_true", help="run TextBlob on every line")
    options = parser.parse_args()
    corpus = options.data.absolute() / "corpus"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(PHRASELAB_HOME=f"{name}/home", DJANGO_SETTINGS_MODULE="server.settings")
        os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
        subprocess.run([sys.executable, "-m", "server", "corpus", "list"], capture_output=True)
        import django

        django.setup()
        step = 1 if options.whole_peer else PEER_SAMPLE
        peer = "TextBlob per sentence" + (f" (1 line in {step}, scaled up)" if step > 1 else "")
        seconds = {peer: textblob_seconds(corpus, step)}
        for workers in (1, 2):
            spread, start = partial(spread_over_cores, workers=workers), time.perf_counter()
            tokens = ingest([corpus], scratch / f"local-{workers}", spread=spread).tokens
            seconds[f"Phraselab, processes: {workers}"] = time.perf_counter() - start
        for workers in (1, 2):
            with services(workers):
                # A running server's workers have imported their libraries already.
                through_celery(corpus / "openstax-00.txt.xz", scratch / "warm", shard_bytes=100_000)
                taken = through_celery(corpus, scratch / f"celery-{workers}")
            seconds[f"Phraselab, Celery workers: {workers}"] = taken

    print(f"| reading and tagging {tokens:,} tokens | seconds | against TextBlob | against one |")
    print("|---|---|---|---|")
    for label, taken in seconds.items():
        gain = f"{seconds[label[:-1] + '1'] / taken:.2f}x" if label.endswith("2") else ""
        print(f"| {label} | {taken:.1f} | {seconds[peer] / taken:.1f}x | {gain} |")


if __name__ == "__main__":
    main()
