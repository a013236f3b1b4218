"""`study archive`: save a whole study to one file, for another installation."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from exchange.archive.writing import archive_study
from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--out", type=Path, required=True, metavar="FILE", help="a zip file")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    return archive_study(study=study, path=options.out, progress=terminal_run().progress)
