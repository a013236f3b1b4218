"""`backup`: save the whole installation to one file, even while it runs."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from jobs.run import terminal_run
from phraselab.errors import InputError
from server.backup import back_up
from server.cli._options import CommandLine


@command()
@argument("file", required=False, type=Path, help="the zip file to write")
@option("--out", type=Path, metavar="FILE", help="the same")
def run(options: CommandLine) -> dict[str, Any]:
    if bool(options.file) == bool(options.out):
        raise InputError("Name the file to write once: as FILE, or with --out.")
    return back_up(path=options.file or options.out, progress=terminal_run().progress)
