from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from exchange.archive.restoring import restore_study
from jobs.run import terminal_run

HELP = "Make a study from an archive"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="what `study archive` wrote")
    parser.add_argument("--slug", default="", help="another short name than the study's own")


def run(options: Namespace) -> dict[str, Any]:
    study = restore_study(path=options.file, slug=options.slug, run=terminal_run())
    return {"slug": study.slug, "state": study.state, "judgments": study.answers.count()}
