"""`restore`: fill an empty installation from a backup."""

from pathlib import Path
from typing import Any

from click import argument, command

from jobs.run import terminal_run
from server.backup import restore
from server.cli._options import CommandLine


@command()
@argument("file", type=Path, help="what `backup` wrote")
def run(options: CommandLine) -> dict[str, Any]:
    return restore(path=options.file, progress=terminal_run().progress)
