"""The command `study undo-import`."""

from typing import Any

from click import argument, command

from exchange.imports.undoing import undo_import
from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from server.cli._options import CommandLine


@command()
@argument("slug")
@argument("number", type=int, help="as `study imports` lists it")
def run(options: CommandLine) -> dict[str, Any]:
    return undo_import(study=find_study(options.slug), number=options.number, run=terminal_run())
