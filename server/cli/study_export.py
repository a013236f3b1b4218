"""The command `study export`."""

from pathlib import Path
from typing import Any

from click import Choice, argument, command, option

from exchange.export.package import export_study
from exchange.export.refitting import REFIT_UP_TO, refit_first
from exchange.stored import PACKAGE_FORMATS
from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--out", type=Path, required=True, metavar="DIR")
@option("--format", type=Choice(PACKAGE_FORMATS), default="csv", help="default: csv")
@option(
    "--refit/--no-refit",
    default=None,
    help=f"update the analysis first; by default up to {REFIT_UP_TO:,} answers, "
    "unless the study is open and its server keeps it fresh",
)
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    work = refit_first(terminal_run(), study, options.refit)
    summary = export_study(
        study=study, folder=options.out, extension=options.format, progress=work.progress
    )
    if summary["notes"]:
        summary["notes"].append("--refit updates them first.")
    return summary
