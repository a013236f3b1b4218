"""`space evaluate`: compare a corpus's space with human similarity ratings or categories."""

from pathlib import Path
from typing import Any

from click import argument, command

from corpora.models import Corpus
from corpora.spaces.computing import evaluate_file
from jobs.run import terminal_run
from server.cli._corpus import on_corpus
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters


@command()
@argument("corpus")
@argument(
    "file",
    type=Path,
    help="two words or phrases and a rating on each row, or a word and its category",
)
@table_parameters
@on_corpus
def run(options: CommandLine, corpus: Corpus) -> dict[str, Any]:
    return evaluate_file(terminal_run(), corpus, options.file, **table_options(options))


def describe(result: dict[str, Any]) -> str:
    statistic = "purity" if result["kind"] == "categories" else "Spearman"
    lines = []
    for figure in result["figures"]:
        label = ", ".join(filter(None, [figure["group"], figure["label"]]))
        value = "not defined" if figure["value"] is None else f"{figure['value']:.3f}"
        lines.append(
            f"{label}: {statistic} {value} on {figure['covered']:,} of {figure['total']:,}"
        )
    return "\n".join(lines + result["notes"])
