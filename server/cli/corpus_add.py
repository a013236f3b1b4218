"""`corpus add`: read, tag and store a corpus; run it again to resume."""

from functools import partial
from typing import Any

from click import argument, command, option

from corpora.ingesting import add_from_paths
from jobs.run import Run, terminal_run
from phraselab.errors import InputError
from phraselab.parallel import spread_over_cores
from server.cli._options import CommandLine
from server.cli._reading import reading_parameters, reading_settings


@command()
@argument("name")
@reading_parameters
@option("--workers", type=int, metavar="N", help="by default, one for each core")
def run(options: CommandLine) -> dict[str, Any]:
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
