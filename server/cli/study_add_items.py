"""`study add-items`: add items to a study, also while it collects."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from experiments.changes import log_outcome
from experiments.design.uploads import read_items
from experiments.lifecycle.studies import find_study
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters


@command()
@argument("slug")
@argument("file", type=Path, help="as for `study create --items`")
@option("--column", help="in a plain list, the column's name or number, if not the first")
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    upload, table = read_items(study.task, options.file, options.column, **table_options(options))
    outcome = log_outcome(study, None, upload.store(study, table, ""))
    return {"added": outcome.count, "notes": [*table.notes, *outcome.notes]}
