from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from jobs.run import terminal_run
from server.backup import restore

HELP = "Fill an empty installation from a backup"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="what `backup` wrote")


def run(options: Namespace) -> dict[str, Any]:
    return restore(path=options.file, progress=terminal_run().progress)
