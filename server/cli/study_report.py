"""`study report`: write a study's methods, figures and tables as one HTML file."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from common.charts import render
from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from modeling.own_models.fitting import fit_stale_models
from modeling.refitting import current_result
from modeling.report import write_report
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--out", type=Path, required=True, metavar="FILE")
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    result = current_result(terminal_run(), study)
    fit_stale_models(terminal_run(), study)
    options.out.write_text(write_report(study, render), encoding="utf-8")
    return {"report": options.out, "judgments": result.judgments}
