"""The command `study export`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from exchange.export.package import export_study
from exchange.export.refitting import REFIT_UP_TO, refit_first
from exchange.stored import PACKAGE_FORMATS
from experiments.studies import find_study
from jobs.run import terminal_run

HELP = "Write a study's publishable data package"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--format", choices=PACKAGE_FORMATS, default="csv", help="default: csv")
    parser.add_argument(
        "--refit",
        action=BooleanOptionalAction,
        help=f"update the analysis first; by default up to {REFIT_UP_TO:,} answers, "
        "unless the study is open and its server keeps it fresh",
    )


def run(options: Namespace) -> dict[str, Any]:
    study = find_study(options.slug)
    work = refit_first(terminal_run(), study, options.refit)
    summary = export_study(
        study=study, folder=options.out, extension=options.format, progress=work.progress
    )
    if summary["notes"]:
        summary["notes"].append("--refit updates them first.")
    return summary
