"""The command `study undo-import`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from exchange.imports.undoing import undo_import
from experiments.studies import find_study
from jobs.run import terminal_run

HELP = "Remove the answers that an import added"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("number", type=int, help="as `study imports` lists it")


def run(options: Namespace) -> dict[str, Any]:
    return undo_import(study=find_study(options.slug), number=options.number, run=terminal_run())
