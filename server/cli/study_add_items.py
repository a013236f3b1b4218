from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from experiments.editing import log_outcome
from experiments.studies import find_study
from experiments.uploads import read_items
from server.cli._reading import add_table_arguments, table_options

HELP = "Add phrases, pairs or candidate sets to a study, also while it collects."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("file", type=Path, metavar="FILE", help="as for `study create --items`")
    parser.add_argument("--column", help="the phrase column's name or number, if not the first")
    add_table_arguments(parser)


def run(options: Namespace) -> dict[str, Any]:
    study = find_study(options.slug)
    upload, table = read_items(study.task, options.file, options.column, **table_options(options))
    outcome = log_outcome(study, None, upload.store(study, table, ""))
    return {"added": outcome.count, "notes": [*table.notes, *outcome.notes]}
