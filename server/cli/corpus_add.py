from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from corpora.work import add_from_paths
from jobs.run import Run, terminal_run
from phraselab.errors import InputError
from phraselab.parallel import spread_over_cores
from server.cli._reading import add_reading_arguments, reading_settings

HELP = "Read, tag and store a corpus; run it again to resume"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    add_reading_arguments(parser)
    parser.add_argument("--workers", type=int, metavar="N", help="by default, one for each core")


def run(options: Namespace) -> dict[str, Any]:
    if options.workers is not None and options.workers < 1:
        raise InputError("--workers must be 1 or more.")
    corpus = add_from_paths(
        Run(terminal_run().progress, partial(spread_over_cores, workers=options.workers)),
        name=options.name,
        paths=options.paths,
        settings=reading_settings(options),
    )
    counts = {"name": corpus.name, "tokens": corpus.tokens, "sentences": corpus.sentences}
    return counts | {"formats": corpus.summary["formats"], "notes": corpus.summary["notes"]}


def describe(result: dict[str, Any]) -> str:
    added = "Added {name}: {tokens:,} tokens in {sentences:,} sentences.".format(**result)
    return "\n".join([added, *result["notes"]])
