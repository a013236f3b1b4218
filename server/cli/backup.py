from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from jobs.run import terminal_run
from server.backup import back_up

HELP = "Save the whole installation to one file, even while it runs"


def add_arguments(parser: ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("file", nargs="?", type=Path, help="the zip file to write")
    target.add_argument("--out", type=Path, metavar="FILE", help="the same")


def run(options: Namespace) -> dict[str, Any]:
    return back_up(path=options.file or options.out, progress=terminal_run().progress)
