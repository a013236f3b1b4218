from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from common.charts import render
from experiments.studies import find_study
from jobs.run import terminal_run
from modeling.report import write_report
from modeling.work import current_result

HELP = "Write a study's methods, figures and tables as one HTML file"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")


def run(options: Namespace) -> dict[str, Any]:
    study = find_study(options.slug)
    result = current_result(terminal_run(), study)
    options.out.write_text(write_report(study, render), encoding="utf-8")
    return {"report": options.out, "judgments": result.judgments}
