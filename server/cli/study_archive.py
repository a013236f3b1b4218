from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from exchange.archive.writing import archive_study
from experiments.studies import find_study
from jobs.run import terminal_run

HELP = "Save a whole study to one file, for another installation"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a zip file")


def run(options: Namespace) -> dict[str, Any]:
    study = find_study(options.slug)
    return archive_study(study=study, path=options.out, progress=terminal_run().progress)
