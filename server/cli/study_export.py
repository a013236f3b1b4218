import logging
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from exchange.export.package import export_study
from exchange.stored import PACKAGE_FORMATS
from experiments.models import Study
from experiments.studies import find_study
from jobs.presence import workers_present
from jobs.run import Run, terminal_run
from modeling.freshness import answer_count, is_current

HELP = "Write a study's publishable data package"
REFIT_UP_TO = 20_000  # answers; beyond that the analysis would take far longer than the export


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--format", choices=PACKAGE_FORMATS, default="csv", help="default: csv")
    parser.add_argument(
        "--refit",
        action=BooleanOptionalAction,
        help=f"update the analysis first; by default up to {REFIT_UP_TO:,} answers, "
        "unless a running server keeps it fresh",
    )


def run(options: Namespace) -> dict[str, Any]:
    study, work = find_study(options.slug), terminal_run()
    if _is_worth_refitting(study) if options.refit is None else options.refit:
        _refit(work.within(0, 0.8), study)
        work = work.within(0.8, 1)
    summary = export_study(
        study=study, folder=options.out, extension=options.format, progress=work.progress
    )
    if summary["notes"]:
        summary["notes"].append("--refit updates them first.")
    return summary


def _is_worth_refitting(study: Study) -> bool:
    answers = answer_count(study)
    kept_fresh = workers_present() and study.results.exists()
    has_work = answers > 0 or study.corpus is not None
    return has_work and answers <= REFIT_UP_TO and not kept_fresh and not is_current(study)


def _refit(work: Run, study: Study) -> None:
    try:
        from modeling.work import current_result

        current_result(work, study)
    except Exception as error:  # the answers must be able to leave whatever the analysis does
        logging.getLogger(__name__).warning("The analysis could not be updated: %s", error)
